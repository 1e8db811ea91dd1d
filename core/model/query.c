#include "core/model/query.h"

#include <string.h>

/* The sort value stands beside its row, so that comparing numbers touches no row. */
typedef struct {
    JtValue value;
    JtRow *row;
} Entry;

typedef struct {
    const JtColumn *column;
    int direction;
} Order;

static bool is_null(const JtColumn *column, JtValue value)
{
    return jt_unit_is_text(column->unit) ? !value.text : isnan(value.number);
}

/* Text that is none of the words comes after them. */
static int rank_of(const JtWord *words, const char *text)
{
    int rank = 0;
    while (words[rank].text && g_strcmp0(words[rank].text, text) != 0)
        rank++;
    return rank;
}

static int compare_known(const JtColumn *column, JtValue a, JtValue b)
{
    if (!jt_unit_is_text(column->unit))
        return (a.number < b.number) - (a.number > b.number);
    int by_rank = column->ranked ? rank_of(column->words, a.text) - rank_of(column->words, b.text) : 0;
    return by_rank ? by_rank : strcasecmp(a.text, b.text);
}

static int compare_values(const JtColumn *column, int direction, JtValue a, JtValue b)
{
    bool a_null = is_null(column, a);
    bool b_null = is_null(column, b);
    if (a_null || b_null)
        return a_null - b_null;
    return direction * compare_known(column, a, b);
}

/* Ties are never reversed. A column that has words goes by those alone. */
static int compare_ties(const JtColumn *column, const JtRow *a, const JtRow *b)
{
    for (const JtColumn *next = column->then_by; next; next = next->then_by) {
        JtValue left = jt_row_cell(a, next);
        JtValue right = jt_row_cell(b, next);
        int result = next->words ? rank_of(next->words, left.text) - rank_of(next->words, right.text)
                                 : compare_values(next, 1, left, right);
        if (result)
            return result;
    }
    return strcmp(a->key, b->key);
}

static int compare_entries(const void *left, const void *right, void *data)
{
    const Entry *a = left;
    const Entry *b = right;
    const Order *order = data;
    int result = compare_values(order->column, order->direction, a->value, b->value);
    return result ? result : compare_ties(order->column, a->row, b->row);
}

void jt_rows_sort(GPtrArray *rows, int column, bool reverse)
{
    if (rows->len < 2 || column == JT_UNSORTED)
        return;
    g_autofree Entry *entries = g_new(Entry, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        JtRow *row = rows->pdata[i];
        entries[i] = (Entry){.value = row->cells[column], .row = row};
    }
    Order order = {
        .column = &entries->row->schema->columns[column],
        .direction = reverse ? -1 : 1,
    };
    qsort_r(entries, rows->len, sizeof *entries, compare_entries, &order);
    for (guint i = 0; i < rows->len; i++)
        rows->pdata[i] = entries[i].row;
}

static bool comes_before(JtRow *a, JtRow *b, int column, bool reverse)
{
    Order order = {.column = &a->schema->columns[column], .direction = reverse ? -1 : 1};
    return compare_entries(&(Entry){a->cells[column], a}, &(Entry){b->cells[column], b}, &order) < 0;
}

/* Both are sorted. */
static GPtrArray *merge_rows(const GPtrArray *left, const GPtrArray *right, int column, bool reverse)
{
    GPtrArray *rows = g_ptr_array_sized_new(left->len + right->len);
    guint taken = 0;
    for (guint i = 0; i < left->len; i++) {
        while (taken < right->len && comes_before(right->pdata[taken], left->pdata[i], column, reverse))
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
