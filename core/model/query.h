/* Choosing and ordering a table's rows. */
#pragma once

#include "core/model/filter.h"
#include "core/model/sorting.h"

typedef struct {
    const char *filter; /* or NULL */
    const char *sort;   /* a column, or NULL for the pane's default */
    bool reverse;
    int top; /* 0 for all */
} JtQuery;

/* The rows of a table, sorted. `before` holds those of an earlier table, still alive and in the same order: the rows
 * that the two share are not sorted a second time. */
GPtrArray *jt_rows_sort_again(const GPtrArray *before, const JtTable *table, int column, bool reverse);

/* The rows that the filter keeps, in the table's order. They are borrowed from the table. */
GPtrArray *jt_rows_filter(const JtTable *table, const JtFilter *filter);

/* Checks a query against the panes that it will run on: its filter and its sort must each fit at least one. */
bool jt_query_check(const JtQuery *query, const GPtrArray *schemas, GError **error);

/* The chosen rows, borrowed from the table. A filter that does not fit this pane keeps none,
 * and a sort that does not fit it leaves the default order. */
GPtrArray *jt_query_run(const JtQuery *query, const JtTable *table);
