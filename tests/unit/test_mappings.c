/* Selectors, the sections that map metrics, and the rows that those make of a page. */
#include "core/metrics/rows.h"
#include "tests/unit/pages.h"

static char *matchers_of(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JtSelector) selector = jt_selector_of_matchers(text, &error);
    if (!selector)
        return g_strdup(error->message);
    GString *query = g_string_new(NULL);
    jt_selector_append_matchers(selector, query);
    return g_string_free(query, FALSE);
}

TEST(a_selector_reads_as_people_type_it)
{
    static const char *const forms[] = {"{job=\"shop\",env!~\"a|b\"}", "job=shop,env!~a|b",
                                        " { job = 'shop' , env !~ `a|b` , } "};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_text(matchers_of(forms[i]), "job=\"shop\",env!~\"a|b\",");
    assert_text(matchers_of("a=\"x\\\"} or {y\\n\\\\\""), "a=\"x\\\"} or {y\\n\\\\\",");
    assert_text(matchers_of("a=~\"web\\.1\""), "a=~\"web\\\\.1\",");
}

TEST(a_bad_selector_says_where)
{
    static const char *const cases[][2] = {
        {"{job=shop", "closing }"},
        {"job=\"shop", "closing \""},
        {"job=a b", "a comma between labels, at 'b'"},
        {"job==a", "a comma"},
        {"{=a}", "expected label="},
        {"job=~*", "not a regular expression"},
        {"job=~\"a)|(b\"", "not a regular"},
        {"{a=b} or up", "nothing after"},
        {"a=\xff", "not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = matchers_of(cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
}

TEST(a_selector_matches_whole_values_and_a_missing_label_is_empty)
{
    const JtLabel labels[] = {{"job", "shop-1"}};
    const JtMetric metric = {.name = "up", .labels = labels, .label_count = 1};
    static const struct {
        const char *text;
        bool matches;
    } cases[] = {
        {"job=shop-1", true}, {"job=shop", false}, {"job=~shop", false}, {"job=~shop.*", true},
        {"job!~a|b", true},   {"env=\"\"", true},  {"env!=\"\"", false}, {"job=shop-1,env=a", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JtSelector) selector = jt_selector_of_matchers(cases[i].text, NULL);
        assert_int_equal(jt_selector_matches(selector, &metric), cases[i].matches);
    }
}

TEST(a_bad_section_names_the_cause)
{
    static const char *const cases[][2] = {
        {"[ring]\nused = a", "needs a name"},
        {"[ring a]\nsize = a", "it has capacity, used, free, written, lost, kind, unless, label and enabled"},
        {"[saver a]\nused = a", "[saver] has no 'used'"},
        {"[ring a]\ncapacity = 5", "[ring a] needs `used`"},
        {"[saver a]\nskipped = a", "needs `wakeups` or `writes`"},
        {"[ring a]\nused = 5", "only a capacity can be a number"},
        {"[ring a]\nused = rate(a[5m])", "a figure is one metric"},
        {"[ring a]\nused = a + b", "a figure is one metric"},
        {"[ring a]\nused = a / 0", "a figure is one metric"},
        {"[ring a]\nused = {a=b}", "has to stand before"},
        {"[ring a]\nused =", "expected the name of a metric"},
        {"[ring a]\nused = x of a", "not of a label"},
        {"[ring a]\nused = a\nkind = stack", "queue or overwrite"},
        {"[ring a]\nused = a\nlabel = my-queue", "not the name of a label"},
        {"[process a]\nversion = a", "LABEL of METRIC"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JtMappings) mappings = jt_mappings_new();
        g_autoptr(GError) error = NULL;
        assert_false(add_sections(mappings, cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

TEST(a_section_replaces_or_removes_the_built_in_one_of_its_name)
{
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    assert_true(jt_mappings_want(mappings, "executor_queued_tasks"));
    assert_true(add_sections(mappings, "[ring executor]\nused = mine\n[ring hikari]\nenabled = no", NULL));
    assert_true(jt_mappings_want(mappings, "mine"));
    assert_false(jt_mappings_want(mappings, "executor_queued_tasks"));
    assert_false(jt_mappings_want(mappings, "hikaricp_connections_active"));
    assert_true(jt_mappings_want(mappings, "jdbc_connections_active"));
}

/* The rows of the first section, each as "labels:used/capacity/lost". */
static char *rows_of(const char *sections, const char *text)
{
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    assert_true(add_sections(mappings, sections, NULL));
    g_autoptr(JtMetricPage) page = page_of(text);
    g_autoptr(GArray) rows = jt_mapping_rows(jt_mappings_list(mappings)->pdata[0], page, NULL);
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        const JtMappedRow *row = &g_array_index(rows, JtMappedRow, i);
        g_string_append_printf(all, "[%s:%g/%g/%g]", row->label_values, row->values[JT_FIELD_USED],
                               row->values[JT_FIELD_CAPACITY], row->values[JT_FIELD_LOST]);
    }
    return g_string_free(all, FALSE);
}

#define RING "[ring q]\nused = u\ncapacity = c\nlost = l\n"

TEST(each_value_of_the_label_is_a_row_and_other_labels_are_added_up)
{
    const char *page = "u{q=\"a\"} 1\nu{q=\"b\"} 2\nc{q=\"b\"} 20\nc{q=\"a\"} 10\nc{q=\"idle\"} 5\n"
                       "l{q=\"a\",why=\"full\"} 3\nl{why=\"late\",q=\"a\"} 4\n";
    assert_text(rows_of(RING "label = q", page), "[b:2/20/nan][a:1/10/7]");
    assert_text(rows_of(RING, page), "[b:2/20/nan][a:1/10/7]");
}

TEST(one_capacity_can_serve_every_row)
{
    assert_text(rows_of(RING, "u{q=\"a\"} 1\nu{q=\"b\"} 2\nc 8\n"), "[a:1/8/nan][b:2/8/nan]");
    assert_text(rows_of("[ring q]\nused = u * 2\ncapacity = 64", "u 1\n"), "[:2/64/nan]");
}

TEST(a_total_of_all_rows_does_not_merge_them)
{
    assert_text(rows_of(RING, "u{q=\"a\"} 1\nu{q=\"b\"} 2\nl 5\n"), "[a:1/nan/nan][b:2/nan/nan][:nan/nan/5]");
}

TEST(job_tells_rows_apart_only_where_it_differs)
{
    assert_text(rows_of(RING, "u{job=\"a\"} 1\nu{job=\"b\"} 2\n"), "[a:1/nan/nan][b:2/nan/nan]");
    assert_text(rows_of(RING, "u{job=\"a\",q=\"x\"} 1\nl{job=\"a\"} 2\n"), "[x:1/nan/nan][:nan/nan/2]");
}

TEST(values_that_are_no_figures_are_unknown)
{
    assert_text(rows_of(RING, "u NaN\nc -1\nl +Inf\n"), "[:nan/nan/nan]");
    assert_text(rows_of(RING "label = q", "u{q=\"a\",s=\"1\"} 1\nu{q=\"a\",s=\"2\"} NaN\n"), "[a:nan/nan/nan]");
}

TEST(one_shard_without_a_bound_leaves_their_sum_without_one)
{
    assert_text(rows_of(RING "label = q", "u{q=\"a\"} 95\nc{q=\"a\",s=\"1\"} 100\nc{q=\"a\",s=\"2\"} -1\n"),
                "[a:95/nan/nan]");
}

TEST(values_that_run_together_are_still_two_rows)
{
    assert_text(rows_of(RING, "u{x=\"a b\",y=\"c\"} 1\nu{x=\"a\",y=\"b c\"} 2\n"),
                "[a b c:1/nan/nan][a b c:2/nan/nan]");
}

TEST(rows_past_the_limit_are_left_out_and_that_is_told)
{
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    assert_true(add_sections(mappings, RING, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i <= JT_MOST_MAPPED_ROWS; i++)
        g_string_append_printf(text, "u{q=\"%d\"} 1\n", i);
    g_autoptr(JtMetricPage) page = page_of(text->str);
    bool left_out = false;
    g_autoptr(GArray) rows = jt_mapping_rows(jt_mappings_list(mappings)->pdata[0], page, &left_out);
    assert_int_equal(rows->len, JT_MOST_MAPPED_ROWS);
    assert_true(left_out);
}

RUN(T(a_selector_reads_as_people_type_it), T(a_bad_selector_says_where),
    T(a_selector_matches_whole_values_and_a_missing_label_is_empty), T(a_bad_section_names_the_cause),
    T(a_section_replaces_or_removes_the_built_in_one_of_its_name),
    T(each_value_of_the_label_is_a_row_and_other_labels_are_added_up), T(one_capacity_can_serve_every_row),
    T(a_total_of_all_rows_does_not_merge_them), T(job_tells_rows_apart_only_where_it_differs),
    T(values_that_are_no_figures_are_unknown), T(one_shard_without_a_bound_leaves_their_sum_without_one),
    T(values_that_run_together_are_still_two_rows), T(rows_past_the_limit_are_left_out_and_that_is_told))
