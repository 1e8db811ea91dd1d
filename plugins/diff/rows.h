/* The rows of the diff pane while it is made, one for each stable name. */
#pragma once

#include "core/model/table.h"

typedef struct {
    JtTable *table;
    GHashTable *by_name;
} JtDiffRows;

void jt_diff_rows_init(JtDiffRows *rows);
void jt_diff_rows_clear(JtDiffRows *rows);

/* Adds the row if it is not there yet. The first takes any name of a method, and the second its stable one. */
JtRow *jt_diff_row(JtDiffRows *rows, const char *method);
JtRow *jt_diff_row_named(JtDiffRows *rows, const char *name);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtDiffRows, jt_diff_rows_clear)
