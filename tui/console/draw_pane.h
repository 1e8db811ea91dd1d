/* One pane: what is the matter with its data, its table, and a strip about the selected row. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* Scrolls no further than it must to show the selected row. */
JtRowWindow jt_draw_pane(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots);
