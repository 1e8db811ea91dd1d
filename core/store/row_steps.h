/* What the writer and the reader of a row must agree on. docs/recording-format.md has the layout.
 *
 * A row is an array of doubles, its *cells*: the key, the columns, and the head of each child table. A row is written
 * as the *steps* that lead to it from what it was. Most rows take the same steps as some other, so a list of steps, a
 * *shape*, is written once and then named by its number. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

#define JT_MOST_STORED_COLUMNS 256
#define JT_MOST_STORED_CHILDREN 16
#define JT_MOST_CELLS (JT_FIRST_COLUMN_CELL + JT_MOST_STORED_COLUMNS + JT_MOST_STORED_CHILDREN * JT_HEAD_CELLS)
/* A longer shape gets no number, which bounds the work that one byte can ask of a reader. */
#define JT_LONGEST_NUMBERED_SHAPE 128
/* So does this: no step moves or adds up more rows of a child table. */
#define JT_MOST_ROWS_IN_A_STEP 128
/* Rows are recalled by this many texts. */
#define JT_MOST_RECALLED (1 << 17)

enum { JT_KEY_CELL, JT_FIRST_COLUMN_CELL };
enum { JT_HEAD_STATE, JT_HEAD_REASON, JT_HEAD_PARTIAL, JT_HEAD_CELLS };

/* Each kind of row has its own numbers for shapes, so that they stay small. */
typedef enum { JT_ROW_CHANGED, JT_ROW_ADDED, JT_ROW_KINDS } JtRowKind;

/* The values of these enums are in files. */
typedef enum {
    JT_STEP_FROM_ZERO,
    JT_STEP_FROM_OLD,
    JT_STEP_FROM_LATEST,
    JT_STEP_FROM_TREND,
    JT_STEP_UNKNOWN,
    JT_STEP_DOUBLE,
    JT_STEP_NEW_TEXT,
    JT_STEP_TWIN,
    JT_STEP_PARENT,
    JT_STEP_OLD_PARENT,
    JT_STEP_ENLIST,
    JT_STEP_LISTED,
    JT_STEP_RECALL,
    JT_STEP_DROP_ROWS,
    JT_STEP_ADD_ROW,
    JT_STEP_SUM,
    JT_STEP_KINDS,
} JtStepKind;

#define JT_BASES (JT_STEP_FROM_TREND + 1)

typedef enum {
    JT_SCALE_PAGES,
    JT_SCALE_WORDS,
    JT_SCALE_ONES,
    JT_SCALE_HUNDREDTHS,
    JT_SCALE_THOUSANDTHS,
    JT_SCALE_MILLIONTHS,
    JT_SCALE_NEGATIVE,
    JT_SCALES,
} JtScale;

typedef struct {
    JtStepKind kind;
    guint place;    /* a cell, or a child table */
    guint argument; /* a scale, another cell, or a number of rows */
    guint64 amount; /* 0 if it is among the values, else 1 more than it; or a row or cell of a child table */
} JtStep;

/* What the steps for one cell have done, in whichever row. */
typedef struct {
    double latest; /* the value that the last of them gave */
    double trend;  /* how far the last of them moved a known value */
} JtCellTrack;

static inline void jt_track_set(JtCellTrack *track, double *cell, double value)
{
    if (!isnan(value)) {
        track->latest = value;
        if (!isnan(*cell))
            track->trend = value - *cell;
    }
    *cell = value;
}

/* The value that an amount is added to. */
static inline double jt_track_base(const JtCellTrack *track, double old, JtStepKind kind)
{
    switch (kind) {
    case JT_STEP_FROM_OLD:
        return old;
    case JT_STEP_FROM_LATEST:
        return track->latest;
    case JT_STEP_FROM_TREND:
        return old + track->trend;
    default:
        return 0;
    }
}

/* A unit is `times` over `parts`, so that a decimal fraction comes back as the very same double. */
static const struct {
    double times, parts;
} jt_scales[JT_SCALES] = {
    [JT_SCALE_PAGES] = {4096, 1},     [JT_SCALE_WORDS] = {8, 1},          [JT_SCALE_ONES] = {1, 1},
    [JT_SCALE_HUNDREDTHS] = {1, 100}, [JT_SCALE_THOUSANDTHS] = {1, 1000}, [JT_SCALE_MILLIONTHS] = {1, 1e6},
    [JT_SCALE_NEGATIVE] = {-1, 1},
};

/* The nearest whole number of units; 0 for a value that is unknown or too large. */
static inline gint64 jt_scale_to_units(JtScale scale, double value)
{
    double units = value * jt_scales[scale].parts / jt_scales[scale].times;
    return fabs(units) < 0x1p53 ? llrint(units) : 0;
}

static inline double jt_scale_from_units(JtScale scale, gint64 units)
{
    return (double)units * jt_scales[scale].times / jt_scales[scale].parts;
}

/* The cell for the text that a pane had at this place, from 0. A cell of 0 or more stands for its own digits. */
static inline double jt_text_cell(guint place)
{
    return -1.0 - place;
}

/* G_MAXUINT if the cell names none of a pane's texts. */
static inline guint jt_text_place(double cell)
{
    return cell <= -1 && cell > -(double)G_MAXUINT ? (guint)(-1 - cell) : G_MAXUINT;
}

static inline void jt_cells_clear(double *cells, guint count)
{
    for (guint i = 0; i < count; i++)
        cells[i] = NAN;
}
