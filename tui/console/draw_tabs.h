/* The row of tabs. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* The panes that are shown, as many of the target's others as fit, and the key to the list of all. */
void jt_draw_tabs(const JtFocus *focus, const JtKeys *keys, JtPen *pen, GArray *spots);

/* What the console calls a pane. */
const char *jt_tab_label(const JtPlugin *plugin);
