/* The detail view: every column of the selected row, the plugin's own drawing, the row's child tables, and what the
 * other panes know of its method. */
#pragma once

#include "tui/console/focus.h"

void jt_draw_detail(const JtFocus *focus, JtPen *pen);
