#include "core/model/query.h"
#include "tests/unit/unit.h"

enum { PEAK, RESULT, METHOD };
static const JtColumn columns[] = {
    {"peak", "PEAK", JT_BYTES, .keep = 1},
    {"result", "RESULT", JT_TEXT, .keep = 1},
    {"method", "METHOD", JT_METHOD, .keep = 1},
};
static const JtSchema schema = {"test", "", JT_COLUMNS(columns), METHOD, .sort = PEAK};

static void add(JtTable *table, const char *key, double peak, const char *result, const char *method)
{
    JtRow *row = jt_table_add(table, key);
    jt_row_set(row, PEAK, peak);
    jt_row_set_text(row, RESULT, result);
    jt_row_set_text(row, METHOD, method);
}

static char *keys(JtQuery query)
{
    g_autoptr(JtTable) table = jt_table_new(&schema);
    add(table, "a", 5 * MIB, "ok", "x.Alpha::<init>");
    add(table, "b", NAN, NULL, "x.beta::run it");
    add(table, "c", 50 * MIB, "oom", "x.Größe::a|b");
    add(table, "d", 20 * MIB, "err", "x.Delta::run");
    g_autoptr(GPtrArray) rows = jt_query_run(&query, table);
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++)
        g_string_append(joined, ((JtRow *)rows->pdata[i])->key);
    return g_string_free(joined, FALSE);
}

TEST(every_form_of_filter)
{
    const char *const cases[][2] = {
        {"", "cdab"},
        {"alpha", "a"},
        {"Beta", ""},
        {"alphas", ""},
        {"a::r", "db"},
        {"größe", "c"},
        {"Delta.run", "d"},
        {"x.delta.RUN", ""},
        {"a.run", "db"},
        {"Größe.a", "c"},
        {"x.", "cdab"},
        {".beta", "b"},
        {"!run", "ca"},
        {"alpha|delta", "da"},
        {"run !delta", "b"},
        {"peak>10M", "cd"},
        {"PEAK<=20m", "da"},
        {"result=OOM", "c"},
        {"result!=ok", "cdb"},
        {"result=oom|err", "cd"},
        {"peak=-", "b"},
        {"\"run it\"", "b"},
        {"\"a|b\"", "c"},
        {"<init>", "a"},
        {"method~run$|^x.A", "da"},
        {"peak>30M|beta", "cb"},
        {"alpha|", "a"},
        {"! |alpha", "a"},
        {"\"peak>1\"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text(keys((JtQuery){.filter = cases[i][0]}), cases[i][1]);
}

TEST(a_wrong_filter_names_the_cause)
{
    const char *const cases[][2] = {
        {"size>1", "it has peak, result"},
        {"peak>big", "such as 20M"},
        {"result>1", "= or ~"},
        {"peak~1", "numbers"},
        {"method~[", "["},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(jt_filter_new(&schema, cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

TEST(null_sorts_last_either_way)
{
    assert_text(keys((JtQuery){.reverse = true}), "adcb");
    assert_text(keys((JtQuery){.sort = "method"}), "abdc");
    assert_text(keys((JtQuery){.sort = "result", .reverse = true}), "cadb");
    assert_text(keys((JtQuery){.top = 2}), "cd");
}

TEST(a_word_and_its_negation_part_the_rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 500; i++) {
        const char *word = PICK(random, "run", "x.", "peak>5M", "peak<=5M", "result=ok", "method~[A-D]", "ö", "zz");
        const char *other = PICK(random, "", "a", "!delta", "peak>1|beta");
        g_autofree char *with = g_strdup_printf("%s %s", other, word);
        g_autofree char *without = g_strdup_printf("!%s %s", word, other);
        g_autofree char *kept = keys((JtQuery){.filter = with});
        g_autofree char *dropped = keys((JtQuery){.filter = without});
        g_autofree char *all = keys((JtQuery){.filter = other});
        assert_int_equal(strlen(kept) + strlen(dropped), strlen(all));
        assert_null(strpbrk(kept, dropped));
    }
}

TEST(sorting_again_gives_the_order_of_a_fresh_sort)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    g_autoptr(JtTable) table = jt_table_new(&schema);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (int round = 0; round < 50; round++) {
        g_autoptr(JtTable) earlier = table;
        g_autoptr(GPtrArray) before = sorted;
        table = jt_table_new(&schema);
        for (guint i = 0; i < earlier->rows->len; i++)
            if (g_rand_int_range(random, 0, 4) > 0)
                jt_table_share(table, jt_table_row(earlier, i));
        for (int i = g_rand_int_range(random, 0, 20); i > 0; i--) {
            double peak = i % 7 ? (double)g_rand_int_range(random, 0, 9) : NAN;
            add(table, jt_format(JT_ID, round * 100 + i).text, peak, "ok", "a.B::c");
        }
        sorted = jt_rows_sort_again(before, table, PEAK, true);
        g_autoptr(GPtrArray) fresh = jt_query_run(&(JtQuery){.reverse = true}, table);
        assert_int_equal(sorted->len, fresh->len);
        for (guint i = 0; i < fresh->len; i++)
            assert_ptr_equal(sorted->pdata[i], fresh->pdata[i]);
    }
}

RUN(T(sorting_again_gives_the_order_of_a_fresh_sort), T(every_form_of_filter), T(a_wrong_filter_names_the_cause),
    T(null_sorts_last_either_way), T(a_word_and_its_negation_part_the_rows))
