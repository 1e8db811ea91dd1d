#include "tui/console/view.h"

#include "core/model/text.h"

#define PREFETCH_ROWS 8U

void jt_view_init(JtView *view, const JtSchema *schema)
{
    *view = (JtView){
        .schema = schema,
        .sort = schema->sort,
        .reverse = schema->reverse,
        .rows = g_ptr_array_new(),
        .sorted = g_ptr_array_new(),
    };
}

void jt_view_clear(JtView *view)
{
    g_free(view->filter_text);
    g_free(view->pinned);
    g_clear_error(&view->filter_error);
    g_clear_pointer(&view->filter, jt_filter_free);
    g_clear_pointer(&view->table, jt_table_unref);
    g_ptr_array_unref(view->rows);
    g_ptr_array_unref(view->sorted);
}

/* Sorted rows lie all over memory, and waiting for each in turn would take longer than filtering it. */
G_ALWAYS_INLINE static inline void fetch_ahead(const JtView *view, const GPtrArray *rows, guint index)
{
    if (index + 2 * PREFETCH_ROWS >= rows->len)
        return;
    const JtRow *far = rows->pdata[index + 2 * PREFETCH_ROWS];
    const JtRow *near = rows->pdata[index + PREFETCH_ROWS];
    __builtin_prefetch(far);
    __builtin_prefetch(&far->cells[view->schema->width / 2]);
    __builtin_prefetch(&far->cells[view->schema->name]);
    __builtin_prefetch(near->key);
    __builtin_prefetch(near->cells[view->schema->name].text);
}

static void add_kept_rows(JtView *view)
{
    for (guint i = 0; i < view->sorted->len; i++) {
        JtRow *row = view->sorted->pdata[i];
        fetch_ahead(view, view->sorted, i);
        if (!view->filter || jt_filter_keeps(view->filter, row))
            g_ptr_array_add(view->rows, row);
    }
}

/* `likely` is a row that may have the pinned key, or NULL. Finding it takes no look into the others. */
static int find_pinned(const JtView *view, const JtRow *likely)
{
    guint index = 0;
    if (likely && g_str_equal(likely->key, view->pinned) && g_ptr_array_find(view->rows, likely, &index))
        return (int)index;
    for (; index < view->rows->len; index++) {
        const JtRow *row = view->rows->pdata[index];
        fetch_ahead(view, view->rows, index);
        if (g_str_equal(row->key, view->pinned))
            return (int)index;
    }
    return view->selected;
}

/* The rows that were shown must still be alive. */
static void refilter(JtView *view)
{
    const JtRow *selected = jt_view_row(view);
    g_ptr_array_set_size(view->rows, 0);
    if (!view->filter_text)
        g_ptr_array_extend(view->rows, view->sorted, NULL, NULL);
    else
        add_kept_rows(view);
    if (view->pinned)
        jt_view_select(view, find_pinned(view, selected));
    else
        view->selected = 0;
}

static void resort(JtView *view)
{
    g_ptr_array_unref(view->sorted);
    view->sorted = view->table ? jt_rows_filter(view->table, NULL) : g_ptr_array_new();
    jt_rows_sort(view->sorted, view->sort, view->reverse);
    refilter(view);
}

void jt_view_set_table(JtView *view, const JtTable *table)
{
    if (table == view->table)
        return;
    JtTable *earlier = view->table; /* it keeps the rows of `before` alive */
    g_autoptr(GPtrArray) before = view->sorted;
    view->table = table ? jt_table_ref(table) : NULL;
    view->sorted = table ? jt_rows_sort_again(before, table, view->sort, view->reverse) : g_ptr_array_new();
    refilter(view);
    g_clear_pointer(&earlier, jt_table_unref);
}

void jt_view_set_filter(JtView *view, const char *text)
{
    jt_set_text(&view->filter_text, text && *text ? text : NULL);
    g_clear_error(&view->filter_error);
    JtFilter *filter = jt_filter_new(view->schema, view->filter_text, &view->filter_error);
    if (!filter)
        return;
    g_clear_pointer(&view->filter, jt_filter_free);
    view->filter = filter;
    refilter(view);
}

void jt_view_sort_by(JtView *view, int column)
{
    view->reverse = column == view->sort && !view->reverse;
    view->sort = column;
    view->sort_is_chosen = true;
    jt_view_select(view, view->selected);
    resort(view);
}

void jt_view_prefer_sort(JtView *view, int column)
{
    if (view->sort_is_chosen || view->sort == column)
        return;
    view->sort = column;
    view->reverse = false;
    resort(view);
}

void jt_view_shift_sort(JtView *view, int direction)
{
    const JtSchema *schema = view->schema;
    int column = view->sort;
    if (column == JT_UNSORTED && direction < 0)
        column = 0; /* so that it begins with the last */
    do
        column = (column + direction + schema->width) % schema->width;
    while (!schema->columns[column].keep && !jt_unit_is_quantity(schema->columns[column].unit));
    jt_view_sort_by(view, column);
}

void jt_view_select(JtView *view, int index)
{
    view->selected = MAX(0, MIN(index, (int)view->rows->len - 1));
    if (view->rows->len)
        jt_set_text(&view->pinned, jt_view_row(view)->key);
}

void jt_view_select_key(JtView *view, const char *key)
{
    for (guint i = 0; i < view->rows->len; i++) {
        const JtRow *row = view->rows->pdata[i];
        if (g_str_equal(row->key, key))
            jt_view_select(view, (int)i);
    }
}

void jt_view_follow_top(JtView *view)
{
    view->selected = 0;
    g_clear_pointer(&view->pinned, g_free);
}

const JtRow *jt_view_row(const JtView *view)
{
    return view->rows->len ? view->rows->pdata[view->selected] : NULL;
}

int jt_view_scroll_to_fit(const JtView *view, int height)
{
    int scroll = MIN(view->scroll, (int)view->rows->len - height);
    scroll = MAX(scroll, view->selected - height + 1);
    scroll = MIN(scroll, view->selected);
    return MAX(0, scroll);
}
