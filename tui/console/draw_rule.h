/* The line that heads a part of the screen. */
#pragma once

#include "core/model/canvas.h"

/* A line across the pen's box, with a label. */
void jt_draw_rule(JtPen *pen, const char *label);
