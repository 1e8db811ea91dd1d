/* The tabs of the panes. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* Shortens the labels until they fit. Returns the lines that they take. */
int jt_draw_tabs(const JtFocus *focus, const JtKeys *keys, int most_lines, JtPen *pen, GArray *spots);
