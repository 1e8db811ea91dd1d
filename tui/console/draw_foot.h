/* The foot of the screen: the dialog or else the news, the timeline and the keys. */
#pragma once

#include "tui/console/screen.h"

/* Returns the cursor's column in the last line, or -1 while nothing is being typed. */
int jt_draw_foot(const JtScreen *screen, JtPen *pen, GArray *spots);
