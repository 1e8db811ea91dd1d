/* The sort, beside the plainest statement of its order. */
#include "core/model/sorting.h"
#include "tests/unit/unit.h"

#include <float.h>

enum { NUMBER, TEXT, RANKED, WORDED, COUNT, NAME };
static const JtWord words[] = {{"worst"}, {"bad"}, {"Fine"}, {0}};
static const JtColumn columns[] = {
    [NUMBER] = {"number", "NUMBER", JT_BYTES},
    [TEXT] = {"text", "TEXT", JT_TEXT},
    [RANKED] = {"ranked", "RANKED", JT_TEXT, .words = words, .ranked = true, .then_by = &columns[WORDED]},
    [WORDED] = {"worded", "WORDED", JT_TEXT, .words = words, .then_by = &columns[COUNT]},
    [COUNT] = {"count", "COUNT", JT_COUNT, .then_by = &columns[NAME]},
    [NAME] = {"name", "NAME", JT_METHOD, .then_by = &columns[NUMBER]},
};
static const JtSchema schema = {"test", "", JT_COLUMNS(columns), NAME, .sort = NUMBER};

typedef struct {
    int column;
    bool reverse;
} Order;

static int rank_of(const char *text)
{
    int rank = 0;
    while (words[rank].text && g_strcmp0(words[rank].text, text) != 0)
        rank++;
    return rank;
}

static int compare_cells(const JtRow *a, const JtRow *b, Order order)
{
    if (jt_row_is_null(a, order.column) || jt_row_is_null(b, order.column))
        return jt_row_is_null(a, order.column) - jt_row_is_null(b, order.column);
    JtValue x = a->cells[order.column];
    JtValue y = b->cells[order.column];
    int result = 0;
    if (!jt_unit_is_text(columns[order.column].unit))
        result = (x.number < y.number) - (x.number > y.number);
    else if (columns[order.column].ranked && rank_of(x.text) != rank_of(y.text))
        result = rank_of(x.text) - rank_of(y.text);
    else
        result = strcasecmp(x.text, y.text);
    return order.reverse ? -result : result;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const JtRow *a = *(const JtRow *const *)left;
    const JtRow *b = *(const JtRow *const *)right;
    const Order *order = data;
    int result = compare_cells(a, b, *order);
    for (const JtColumn *next = columns[order->column].then_by; next && !result; next = next->then_by) {
        if (next->words)
            result = rank_of(jt_row_cell(a, next).text) - rank_of(jt_row_cell(b, next).text);
        else
            result = compare_cells(a, b, (Order){.column = (int)(next - columns)});
    }
    return result ? result : strcmp(a->key, b->key);
}

#define ANY(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

/* Texts that are equal, differ only in case, begin one another, and end on either side of a multiple of eight. */
static char *awkward_text(GRand *random, const char *beginning)
{
    static const char *const pieces[] = {"a", "A", "_", "[", "Z", "é", "É", "\x01", "\x7f", "1234567", "12345678", "😀"};
    GString *text = g_string_new(g_rand_int_range(random, 0, 50) ? beginning : "");
    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
        g_string_append(text, ANY(random, pieces));
    return g_string_free(text, FALSE);
}

static JtTable *awkward_table(GRand *random, guint length, const char *beginning)
{
    static const double numbers[] = {NAN, 0, -0.0, 1, -1, 1 + DBL_EPSILON, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, -DBL_MIN};
    static const char *const worded[] = {"worst", "bad", "Fine", "fine", "BAD", "other", "", NULL};
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < length; i++) {
        g_autofree char *key = awkward_text(random, beginning);
        g_autofree char *text = awkward_text(random, "");
        g_autofree char *name = awkward_text(random, beginning);
        JtRow *row = jt_table_add(table, key);
        jt_row_set(row, NUMBER, i % 3 ? ANY(random, numbers) : g_rand_double_range(random, -1e9, 1e9));
        jt_row_set(row, COUNT, ANY(random, numbers));
        jt_row_set_text(row, TEXT, i % 5 ? text : NULL);
        jt_row_set_text(row, NAME, i % 11 ? name : NULL);
        jt_row_set_text(row, RANKED, ANY(random, worded));
        jt_row_set_text(row, WORDED, ANY(random, worded));
    }
    return table;
}

static GPtrArray *rows_of(const JtTable *table)
{
    GPtrArray *rows = g_ptr_array_new();
    g_ptr_array_extend(rows, table->rows, NULL, NULL);
    return rows;
}

static void check_order(const JtTable *table, Order order)
{
    g_autoptr(GPtrArray) sorted = rows_of(table);
    g_autoptr(GPtrArray) expected = rows_of(table);
    jt_rows_sort(sorted, order.column, order.reverse);
    g_ptr_array_sort_with_data(expected, compare_rows, &order); /* which is stable */
    for (guint i = 0; i < expected->len; i++)
        assert_ptr_equal(sorted->pdata[i], expected->pdata[i]);
    for (guint i = 1; i < expected->len; i++) {
        void **pair = &expected->pdata[i - 1];
        bool differ = compare_rows(pair, pair + 1, &order) != 0;
        assert_int_equal(jt_row_comes_before(pair[0], pair[1], order.column, order.reverse), differ);
        assert_false(jt_row_comes_before(pair[1], pair[0], order.column, order.reverse));
    }
}

static void check_every_order(GRand *random, guint length, const char *beginning)
{
    g_autoptr(JtTable) table = awkward_table(random, length, beginning);
    for (int column = 0; column < schema.width; column++) {
        check_order(table, (Order){.column = column});
        check_order(table, (Order){.column = column, .reverse = true});
    }
}

TEST(awkward_rows_are_in_the_order_of_a_plain_sort)
{
    static const guint lengths[] = {0, 1, 2, 3, 31, 32, 33, 100, 3000};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        check_every_order(random, lengths[i], "");
        check_every_order(random, lengths[i], "com.acme.Shop::");
    }
}

TEST(so_are_names_that_share_a_very_long_beginning)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autofree char *beginning = g_strnfill(20000, 'x');
    check_every_order(random, 40, beginning);
}

RUN(T(awkward_rows_are_in_the_order_of_a_plain_sort), T(so_are_names_that_share_a_very_long_beginning))
