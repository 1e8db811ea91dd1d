/* Text that must keep to a number of lines. */
#pragma once

#include "core/model/canvas.h"

/* A pen as wide as this one that draws nothing, and so only counts lines. */
JtPen jt_trial_pen(const JtPen *pen);
/* A pen for the next `lines` lines of this one's box, or as many as that has, from the column `x` on. */
JtPen jt_inner_pen(const JtPen *pen, int x, int lines);

/* The lines that a paragraph takes if it begins at the column `x`. A NULL text takes none. */
int jt_paragraph_lines(const JtPen *pen, int x, const char *text);
/* A paragraph of so many lines at most, with an ellipsis if it has more. */
void jt_draw_cut_paragraph(JtPen *pen, JtStyle style, const char *text, int most_lines);
