/* The page that lists every pane: its key, what it answers, and what the target would need to fill it. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* Begins at the line `scroll`, or as near to it as shows the selected pane. Returns that line. */
int jt_draw_pane_list(const JtFocus *focus, const JtKeys *keys, int scroll, JtPen *pen, GArray *spots);
