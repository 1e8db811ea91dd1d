/* Lays out the screen, and has each part drawn. */
#pragma once

#include "tui/console/screen.h"

/* Adds to `spots` where clicks mean something. */
JtDrawn jt_draw_screen(const JtScreen *screen, JtCanvas *canvas, GArray *spots);
