/* Chooses the step that gives a cell its next value in the fewest bytes. No choice loses anything. */
#pragma once

#include "core/store/row_steps.h"

#define JT_FEW_VALUES 8

/* One cell of every row of a table. It starts as zeros. */
typedef struct {
    JtCellTrack track;
    bool is_text;
    bool repeats; /* its large values tend to come again */
    JtScale scale;
    int costs[JT_ROW_KINDS][JT_BASES]; /* a running mean of the bits that each base would have left to write */
    double few[JT_FEW_VALUES];         /* its first values */
    int distinct;                      /* how many those are, or 1 more once there have been others */
    GHashTable *listed;                /* a value -> 1 more than its place in the cell's list; or NULL */
} JtCellWriter;

/* A row on its way to its next state, as the reader will have it. */
typedef struct JtRowDraft {
    JtRowKind kind;
    double *cells;
    const double *old_cells; /* what they were before the first step; NULL in a child's row */
    guint width;
    JtCellWriter *writers;           /* one for each cell */
    const struct JtRowDraft *parent; /* or NULL */
    GArray *steps;                   /* of JtStep */
    GString *values;
} JtRowDraft;

void jt_cell_writer_clear(JtCellWriter *writer);
/* Adds no step if the cell has that value already. */
void jt_draft_set(JtRowDraft *draft, guint cell, double value);
/* With a step that the caller knows to give that value. */
void jt_draft_set_by(JtRowDraft *draft, JtStep step, double value);
void jt_draft_add_step(JtRowDraft *draft, JtStep step);
