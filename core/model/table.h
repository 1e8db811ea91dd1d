/* Columns, rows and tables. A row or table is filled by its maker and never changes once it is shared,
 * so threads pass them by reference and a plugin can reuse a row from sample to sample. */
#pragma once

#include "core/model/style.h"
#include "core/model/units.h"

#include <math.h>

typedef enum {
    JT_EXACT,
    JT_ESTIMATED,
    JT_ESTIMATED_IF_FLAGGED, /* in rows whose `flagged_by` column is true */
} JtPrecision;

/* A value of a text column that deserves a colour. */
typedef struct {
    const char *text;
    JtStyle style;
} JtWord;

/* What a column means to code that works on any pane. A pane has each role once at most. */
typedef enum {
    JT_NO_ROLE,
    JT_ROLE_METHOD,   /* the method that a ceiling set on the row would bind */
    JT_ROLE_COMPILER, /* that compiles it */
    JT_ROLE_LIMIT,    /* the limits in force on it, in words */
    JT_ROLE_PEAK,     /* the memory from which a ceiling is suggested */
    JT_ROLE_KNOB,     /* the name of the knob that governs the row */
    JT_ROLE_NEEDED,   /* the value that this knob would need */
    JT_ROLE_NOTE,     /* printed after the row */
} JtColumnRole;

/* One declaration drives a column's display, sorting, filtering, thresholds, output and help. */
typedef struct JtColumn {
    const char *id;
    const char *title;
    JtUnit unit;
    int keep;        /* 1 to 9: the higher, the longer it stays on a narrowing screen. 0: only in the detail view */
    bool bar;        /* drawn with a bar: of the whole for a share, else of the largest value */
    bool trend;      /* its recent values are kept for sparklines */
    bool optional;   /* few sources fill it, so it is shown only where some row has a value */
    bool low_is_bad; /* a threshold on it is a floor, unless it says otherwise */
    bool ranked;     /* it sorts in the order of its `words`, and not by the alphabet */
    int added;       /* how many releases its pane had without it. CSV puts it after the older columns, which keep their
                        places */
    JtPrecision precision;
    JtColumnRole role;
    /* These point at other columns of the same array. */
    const struct JtColumn *flagged_by;
    const struct JtColumn *limit;   /* its value is marked on the bar */
    const struct JtColumn *then_by; /* it orders the rows that tie in this one, and so on down the chain */
    const struct JtColumn *unit_by; /* it names this one's unit, where that differs by row */
    const struct JtColumn *kind_by; /* for a share that is bad when high only in rows where that is `alarming_kind` */
    const char *alarming_kind;
    const JtWord *words; /* ends with an empty entry */
    bool label;          /* with the name, it tells a row's metrics from another's */
    const char *metric;  /* its metric's name after the pane's, if not from its id: a counter's ends in _total */
    const char *help;
    /* For the detail view, which leaves out unknown cells. Without a caption it shows the id and the help. */
    const char *caption; /* a few plain words; for a flag, the sentence that is said when it is set */
    bool unlisted;       /* left out, since another cell, the pane's gist or its drawing says the same */
} JtColumn;

#define JT_ESTIMATED_IF(flag) .precision = JT_ESTIMATED_IF_FLAGGED, .flagged_by = &(flag)

typedef struct JtSchema {
    const char *id;
    const char *help;
    const JtColumn *columns;
    int width;     /* the number of columns */
    int name;      /* the text column that names a row; on screen it comes last and takes the spare room */
    int sort;      /* the default sort column, or JT_UNSORTED */
    bool reverse;  /* of the default sort */
    bool fleeting; /* its rows come and go too fast to be metrics */
    const struct JtSchema *const *details; /* those of its rows' child tables; ends with NULL */
} JtSchema;

#define JT_UNSORTED (-1)
#define JT_DETAILS(...)                                                                                                \
    .details = (const JtSchema *const[])                                                                               \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }
#define JT_COLUMNS(array) .columns = (array), .width = G_N_ELEMENTS(array)

/* The column's unit says which member holds. Unknown is NAN or NULL. */
typedef union {
    double number;
    char *text; /* valid UTF-8, but not safe for a terminal */
} JtValue;

typedef struct {
    const JtSchema *schema;
    char *key;
    GPtrArray *children; /* of JtTable, or NULL */
    JtValue cells[];
} JtRow;

typedef enum { JT_PANE_OK, JT_PANE_STALE, JT_PANE_UNAVAILABLE } JtPaneState;

typedef struct {
    const JtSchema *schema;
    JtPaneState state;
    bool failed;       /* not ok because a read failed, rather than because the target has no such data */
    bool switched_off; /* unavailable until its action for exact figures is run */
    char *reason;      /* why it is not ok; when ok and empty, what would fill it */
    char *partial;     /* what the source leaves out */
    GPtrArray *rows;
} JtTable;

/* For what a user types or a file holds: the column with this id or title, in any letter case, or -1. */
int jt_schema_find(const JtSchema *schema, const char *name);

/* The same, with an error that lists the columns. */
int jt_schema_require(const JtSchema *schema, const char *name, GError **error);

/* The column with this role, or -1. */
int jt_schema_role(const JtSchema *schema, JtColumnRole role);

static inline bool jt_schema_names_methods(const JtSchema *schema)
{
    return schema->columns[schema->name].unit == JT_METHOD;
}

/* A row of unknowns. The key must be unique in its table and stable from sample to sample. */
JtRow *jt_row_new(const JtSchema *schema, const char *key);
/* A copy that can be changed, with the same children. */
JtRow *jt_row_copy(const JtRow *row);
JtRow *jt_row_ref(const JtRow *row);
void jt_row_unref(JtRow *row);
void jt_row_set(JtRow *row, int column, double number);
void jt_row_set_text(JtRow *row, int column, const char *text);
/* Takes over the reference to `child`. */
void jt_row_add_child(JtRow *row, JtTable *child);

bool jt_row_is_null(const JtRow *row, int column);
bool jt_row_is_estimate(const JtRow *row, int column);
JtUnit jt_row_unit(const JtRow *row, int column);
const char *jt_row_name(const JtRow *row);

/* A NULL row, and the column -1, read as unknown. */
double jt_row_number(const JtRow *row, int column);
const char *jt_row_text(const JtRow *row, int column);

/* The same by role, for a row of any pane. */
double jt_role_number(const JtRow *row, JtColumnRole role);
const char *jt_role_text(const JtRow *row, JtColumnRole role);

/* The cell of a column that another one points at. */
static inline JtValue jt_row_cell(const JtRow *row, const JtColumn *column)
{
    return row->cells[column - row->schema->columns];
}

/* NULL if it has none. */
const JtTable *jt_row_child(const JtRow *row, const JtSchema *schema);

/* A cell as people read it: "-" when unknown, "~" before an estimate. `scratch` holds it if it is a number. */
const char *jt_row_display(const JtRow *row, int column, JtFigure *scratch);

JtTable *jt_table_new(const JtSchema *schema);
JtTable *jt_table_ref(const JtTable *table);
void jt_table_unref(JtTable *table);
/* Appends a new row, which the table owns. */
JtRow *jt_table_add(JtTable *table, const char *key);
/* Appends a reference to a finished row. */
void jt_table_share(JtTable *table, const JtRow *row);
/* The rows of `previous` marked stale or, with none to keep, an unavailable table. */
JtTable *jt_table_new_without_data(const JtSchema *schema, const JtTable *previous, const char *reason);

/* The same rows, with more said of what they leave out. */
JtTable *jt_table_new_with_note(const JtTable *table, const char *note);

/* A table in the same state, with that finished row as its only one. */
JtTable *jt_table_new_with_row(const JtTable *table, const JtRow *row);

/* These two accept a NULL table. */
const JtRow *jt_table_find(const JtTable *table, const char *key);

static inline guint jt_table_length(const JtTable *table)
{
    return table ? table->rows->len : 0;
}

static inline const JtRow *jt_table_row(const JtTable *table, guint index)
{
    return table->rows->pdata[index];
}

/* Of the rows that have a value in that column of numbers. NAN if none has, or the table is NULL. */
double jt_table_sum(const JtTable *table, int column);

const char *jt_pane_state_name(JtPaneState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRow, jt_row_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTable, jt_table_unref)
