/* The detail view: the selected row in a few sentences, its known cells, the plugin's own drawing, the row's child
 * tables, and what the other panes know of its method. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

void jt_draw_detail(const JtFocus *focus, const JtKeys *keys, JtPen *pen);
