/* Draws any table: a heading, and rows with their bars and signs. */
#pragma once

#include "core/collect/thresholds.h"
#include "tui/console/layout.h"

typedef struct {
    const JtSchema *schema;
    const GPtrArray *rows;
    int first, count; /* the rows to draw */
    int selected;     /* or -1 */
    int sort;
    bool reverse;
    bool focused;
    bool stale;
    bool of_fleet;            /* it is `targets`, with the JVMs of a Prometheus */
    const GArray *thresholds; /* or NULL */
} JtTableLook;

/* Returns where it put the columns. */
JtColumns jt_draw_table(JtPen *pen, const JtTableLook *look);
