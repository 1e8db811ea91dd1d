/* What fills the lines that the overview's findings leave: glances at threads, memory and trends, and then the top rows
 * of the target's best panes. A click on any of them goes to its pane. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* Fills the rest of the pen's box at most. */
void jt_draw_glances(const JtFocus *focus, const JtKeys *keys, JtPen *pen, GArray *spots);
