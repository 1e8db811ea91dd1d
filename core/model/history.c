#include "core/model/history.h"

#include <string.h>

/* A series is 1 KB, so a pane with very many rows has trends only for its first ones. */
#define MAX_ROWS_A_PANE 1024

struct JtHistory {
    GHashTable *series;
};

static GHashTable *new_series_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static char *series_key(const JtRow *row, int column)
{
    return g_strjoin("\n", row->schema->id, row->schema->columns[column].id, row->key, NULL);
}

JtHistory *jt_history_new(void)
{
    JtHistory *history = g_new(JtHistory, 1);
    history->series = new_series_table();
    return history;
}

void jt_history_free(JtHistory *history)
{
    g_hash_table_unref(history->series);
    g_free(history);
}

void jt_series_append(JtSeries *series, double value)
{
    if (series->length == JT_HISTORY_LENGTH) {
        series->length--;
        memmove(series->values, series->values + 1, series->length * sizeof *series->values);
    }
    series->values[series->length++] = value;
}

static void carry_column(GHashTable *from, GHashTable *to, const JtTable *pane, int column)
{
    for (guint i = 0; i < MIN(jt_table_length(pane), MAX_ROWS_A_PANE); i++) {
        const JtRow *row = jt_table_row(pane, i);
        char *key = series_key(row, column);
        g_autofree void *old_key = NULL;
        void *series = NULL;
        if (!g_hash_table_steal_extended(from, key, &old_key, &series))
            series = g_new0(JtSeries, 1);
        jt_series_append(series, pane->state == JT_PANE_OK ? row->cells[column].number : NAN);
        g_hash_table_replace(to, key, series);
    }
}

void jt_history_add(JtHistory *history, const GPtrArray *panes)
{
    g_autoptr(GHashTable) old = history->series;
    history->series = new_series_table();
    for (guint i = 0; i < panes->len; i++) {
        const JtTable *pane = panes->pdata[i];
        for (int column = 0; column < pane->schema->width; column++)
            if (pane->schema->columns[column].trend)
                carry_column(old, history->series, pane, column);
    }
}

const JtSeries *jt_history_series(const JtHistory *history, const JtRow *row, int column)
{
    static const JtSeries empty;
    if (!history)
        return &empty;
    g_autofree char *key = series_key(row, column);
    const JtSeries *series = g_hash_table_lookup(history->series, key);
    return series ? series : &empty;
}
