/* Where a click means something. Drawing makes a list of these, and the next click is looked up in it. */
#pragma once

#include "core/model/canvas.h"

typedef enum { JT_SPOT_ACTION, JT_SPOT_ROWS, JT_SPOT_FINDING, JT_SPOT_HEADING, JT_SPOT_TIMELINE } JtSpotKind;

typedef struct {
    JtRect box;
    JtSpotKind kind;
    int action; /* of JT_SPOT_ACTION */
    int half;   /* of rows, findings and headings: which of two panes */
    int column; /* of JT_SPOT_HEADING */
    int row;    /* of JT_SPOT_FINDING: its index in the view */
} JtSpot;

/* An empty list of JtSpot. */
GArray *jt_spots_new(void);
/* Adds the pen's line, from `from` to where the pen is, unless it is clipped. Of the spot's own box only the height
 * counts, which is one line by default. `spots` may be NULL, for a drawing that only measures. */
void jt_spots_add(GArray *spots, const JtPen *pen, int from, JtSpot spot);
/* The first that covers a cell, or NULL. */
const JtSpot *jt_spots_find(const GArray *spots, int x, int y);
