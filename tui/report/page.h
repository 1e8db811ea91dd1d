/* A report as a list of blocks, in no format yet. Each text in it is one printable line of bounded length, but may come
 * from a target. A sentence can quote commands in backticks (prose.h), and a name cannot. */
#pragma once

#include "core/model/snapshot.h"
#include "tui/report/flame.h"

#define JT_LONGEST_PAGE_TEXT 4096

typedef enum {
    JT_BLOCK_TARGET,  /* `text` is its name; the blocks up to the next one are about it */
    JT_BLOCK_VERDICT, /* `text` is the sentence */
    JT_BLOCK_HEADING, /* `text` is jittop's own */
    JT_BLOCK_ITEM,    /* `text` is a sentence in a list */
    JT_BLOCK_REMARK,  /* `text` is a sentence in small print */
    JT_BLOCK_FACTS,
    JT_BLOCK_GRID,
    JT_BLOCK_FINDING, /* `text` is the name of its subject */
    JT_BLOCK_CHART,   /* `text` is its title */
    JT_BLOCK_FLAME,
} JtBlockKind;

typedef struct {
    char *label; /* jittop's own */
    char *value; /* a sentence */
} JtFact;

typedef enum { JT_CELLS_WORDS, JT_CELLS_FIGURES, JT_CELLS_NAMES, JT_CELLS_VERDICTS } JtCells;

typedef struct {
    const char *title;
    JtCells cells;
} JtGridColumn;

typedef struct {
    GArray *columns; /* of JtGridColumn */
    GPtrArray *rows; /* of GStrv */
    GArray *bars;    /* of double: for each row the share that its first figure stands for, or NAN */
} JtGrid;

typedef struct {
    const char *severity; /* critical, warning or note */
    bool resolved;
    char *rule;
    char *evidence, *advice; /* sentences, or NULL */
} JtFinding;

typedef struct {
    double time;
    double value; /* NAN breaks the line */
} JtPlot;

typedef enum { JT_LINE_WHOLE, JT_LINE_JIT, JT_LINE_LIMIT } JtLineRole;

typedef struct {
    const char *label;
    JtLineRole role;
    GArray *plots; /* of JtPlot, oldest first */
} JtChartLine;

typedef struct {
    double time;
    JtSeverity severity;
    char *label;
} JtChartMark;

typedef enum { JT_SINCE_1970, JT_SINCE_START } JtChartClock;

/* Times are seconds. */
typedef struct {
    JtUnit unit;
    JtChartClock clock;
    double start, end;
    GArray *lines; /* of JtChartLine */
    GArray *marks; /* of JtChartMark */
} JtChart;

typedef struct {
    JtBlockKind kind;
    char *text;
    union {
        JtDiagnosis diagnosis;
        GArray *facts; /* of JtFact */
        JtGrid grid;
        JtFinding finding;
        JtChart chart;
        JtFlame *flame;
    };
} JtBlock;

typedef struct {
    char *subject;     /* what the report is about, for a window's title; or NULL */
    GPtrArray *blocks; /* of JtBlock */
} JtPage;

JtPage *jt_page_new(void);
void jt_page_free(JtPage *page);

/* Any text as a page holds it. NULL for NULL. */
char *jt_page_text(const char *text);

/* Appends an empty block, which the page owns. `text` may be NULL. */
JtBlock *jt_page_add(JtPage *page, JtBlockKind kind, const char *text);
void jt_page_printf(JtPage *page, JtBlockKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds to the facts that the page ends with, or begins a list of them. */
void jt_page_add_fact(JtPage *page, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

JtGrid *jt_page_add_grid(JtPage *page, const JtGridColumn *columns, guint count);
/* One cell for each column. A NULL cell is unknown. */
void jt_grid_add_row(JtGrid *grid, const char *const *cells, double bar);

static inline const JtGridColumn *jt_grid_column(const JtGrid *grid, guint index)
{
    return &g_array_index(grid->columns, JtGridColumn, index);
}

/* The plots of a new line, which the chart owns. */
GArray *jt_chart_add_line(JtChart *chart, const char *label, JtLineRole role);

/* Seconds since 1970 in UTC, by a format of g_date_time_format. */
JtFigure jt_format_utc(double seconds, const char *format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPage, jt_page_free)
