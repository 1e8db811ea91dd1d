/* The page that lists every pane: first those that the target may fill, then the others. */
#pragma once

#include "tui/console/tabs.h"

JtPaneList jt_pane_list(const JtFocus *focus);
/* Moves the page's selection. Up is negative. */
void jt_pane_list_move(JtFocus *focus, int rows);
