#include "core/model/query.h"

/* Both are sorted. */
static GPtrArray *merge_rows(const GPtrArray *left, const GPtrArray *right, int column, bool reverse)
{
    GPtrArray *rows = g_ptr_array_sized_new(left->len + right->len);
    guint taken = 0;
    for (guint i = 0; i < left->len; i++) {
        while (taken < right->len && jt_row_comes_before(right->pdata[taken], left->pdata[i], column, reverse))
            g_ptr_array_add(rows, right->pdata[taken++]);
        g_ptr_array_add(rows, left->pdata[i]);
    }
    while (taken < right->len)
        g_ptr_array_add(rows, right->pdata[taken++]);
    return rows;
}

GPtrArray *jt_rows_sort_again(const GPtrArray *before, const JtTable *table, int column, bool reverse)
{
    if (column == JT_UNSORTED)
        return jt_rows_filter(table, NULL);
    g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->rows->len; i++)
        g_hash_table_add(unplaced, table->rows->pdata[i]);
    g_autoptr(GPtrArray) kept = g_ptr_array_sized_new(before->len);
    for (guint i = 0; i < before->len; i++)
        if (g_hash_table_remove(unplaced, before->pdata[i]))
            g_ptr_array_add(kept, before->pdata[i]);
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < table->rows->len; i++)
        if (g_hash_table_contains(unplaced, table->rows->pdata[i]))
            g_ptr_array_add(fresh, table->rows->pdata[i]);
    jt_rows_sort(fresh, column, reverse);
    return merge_rows(kept, fresh, column, reverse);
}

GPtrArray *jt_rows_filter(const JtTable *table, const JtFilter *filter)
{
    GPtrArray *rows = g_ptr_array_sized_new(table->rows->len);
    for (guint i = 0; i < table->rows->len; i++)
        if (!filter || jt_filter_keeps(filter, jt_table_row(table, i)))
            g_ptr_array_add(rows, table->rows->pdata[i]);
    return rows;
}

static bool check_filter(const char *expression, const GPtrArray *schemas, GError **error)
{
    g_autoptr(GError) best = NULL;
    for (guint i = 0; i < schemas->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(JtFilter) filter = jt_filter_new(schemas->pdata[i], expression, &cause);
        if (filter)
            return true;
        /* A pane that has the column knows best what is wrong. */
        if (!best || (jt_error_is(best, JT_ERROR_NOT_FOUND) && !jt_error_is(cause, JT_ERROR_NOT_FOUND))) {
            g_clear_error(&best);
            best = g_steal_pointer(&cause);
        }
    }
    return !best || jt_fail(error, JT_ERROR_USAGE, "wrong filter: %s", best->message);
}

bool jt_query_check(const JtQuery *query, const GPtrArray *schemas, GError **error)
{
    if (query->top < 0)
        return jt_fail(error, JT_ERROR_USAGE, "the number of top rows cannot be negative");
    if (!check_filter(query->filter, schemas, error))
        return false;
    if (!query->sort)
        return true;
    for (guint i = 0; i < schemas->len; i++)
        if (jt_schema_find(schemas->pdata[i], query->sort) >= 0)
            return true;
    if (schemas->len == 1)
        return jt_schema_require(schemas->pdata[0], query->sort, error) >= 0;
    return jt_fail(error, JT_ERROR_USAGE, "no pane has a column '%s' to sort by; name one pane to see its columns",
                   query->sort);
}

GPtrArray *jt_query_run(const JtQuery *query, const JtTable *table)
{
    const JtSchema *schema = table->schema;
    g_autoptr(JtFilter) filter = jt_filter_new(schema, query->filter, NULL);
    GPtrArray *rows = filter ? jt_rows_filter(table, filter) : g_ptr_array_new();
    int column = query->sort ? jt_schema_find(schema, query->sort) : -1;
    if (column >= 0)
        jt_rows_sort(rows, column, query->reverse);
    else
        jt_rows_sort(rows, schema->sort, query->reverse != schema->reverse);
    if (query->top > 0 && rows->len > (guint)query->top)
        g_ptr_array_set_size(rows, query->top);
    return rows;
}
