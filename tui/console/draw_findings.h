/* The overview's rows, each of several lines: a mark and the subject, then the evidence and the advice. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

typedef struct {
    int least; /* for the selected one's subject and advice */
    int whole; /* for all of it */
} JtFindingLines;

/* The overview must have a selected row. */
JtFindingLines jt_measure_selected_finding(const JtFocus *focus, const JtKeys *keys, const JtPen *pen);
/* Fills the rest of the pen's box at most. If not all fit whole, those that are not selected are cut short. */
JtRowWindow jt_draw_findings(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots);
