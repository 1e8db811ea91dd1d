/* Takes the steps that row_encode.c wrote. Nothing in them is trusted. */
#pragma once

#include "core/store/frame_bytes.h"
#include "core/store/row_steps.h"

/* The rows of a child table, one after another. */
typedef struct {
    double *cells;
    guint count, capacity;
} JtStoredRows;

typedef struct {
    double *cells;
    JtStoredRows children[];
} JtStoredRow;

/* The pane, or one kind of its child tables. */
typedef struct {
    JtFrameBytes id; /* of a child table */
    guint columns;
    guint width; /* in cells */
    JtCellTrack *tracks;
    GArray **lists; /* for each cell: doubles, or NULL */
} JtSheet;

typedef struct {
    JtSheet top;
    JtSheet children[JT_MOST_STORED_CHILDREN];
    guint child_count;
    GPtrArray *texts;                /* they lie in frames, and may be invalid UTF-8 */
    GPtrArray *shapes[JT_ROW_KINDS]; /* of GArray of JtStep */
    GPtrArray *recalled;             /* by the place of a text: cells, or NULL */
    gint64 *room;                    /* the bytes that a file may still ask for */
    gint64 taken;                    /* from those, by this reader and its rows */
} JtRowReader;

/* The parts of a pane's body that its rows draw on. */
typedef struct {
    JtFrameBytes texts, shapes, values;
} JtRowInput;

/* Reads the layout at the start of a pane's first body. NULL if it is damaged. */
JtRowReader *jt_row_reader_new(JtFrameBytes *in, gint64 *room);
void jt_row_reader_free(JtRowReader *reader);

/* A row of unknowns. */
JtStoredRow *jt_stored_row_new(JtRowReader *reader);
void jt_stored_row_free(JtRowReader *reader, JtStoredRow *row);
/* Takes the next shape's steps. False if they are damaged, or there is no room. */
bool jt_stored_row_change(JtRowReader *reader, JtStoredRow *row, JtRowKind kind, JtRowInput *in);
