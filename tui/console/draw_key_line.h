/* The last line of the screen: the keys that matter most just now, as many as fit. */
#pragma once

#include "tui/console/screen.h"

void jt_draw_key_line(const JtScreen *screen, JtPen *pen, GArray *spots);
