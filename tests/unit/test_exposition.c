#include "core/metrics/exposition.h"
#include "core/metrics/series_line.h"
#include "tests/unit/unit.h"

typedef struct {
    JtExposition found;
    char *series; /* a line each, as `name|label=value|1.5` */
} Reading;

static void clear_reading(Reading *reading)
{
    g_free(reading->series);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

static void describe(const JtMetric *metric, void *text)
{
    g_string_append(text, metric->name);
    for (guint i = 0; i < metric->label_count; i++)
        g_string_append_printf(text, "|%s=%s", metric->labels[i].name, metric->labels[i].value);
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "|%s\n", g_ascii_formatd(value, sizeof value, "%.15g", metric->value));
}

static Reading read_bytes(const char *bytes, size_t length, bool (*wants)(const char *, void *))
{
    g_autofree char *copy = g_malloc0(length + 1);
    memcpy(copy, bytes, length);
    GString *series = g_string_new(NULL);
    JtExposition found = jt_exposition_read(copy, length, &(JtMetricSink){wants, describe, series});
    return (Reading){found, g_string_free(series, FALSE)};
}

static Reading read_text(const char *text)
{
    return read_bytes(text, strlen(text), NULL);
}

static void assert_reads(const char *text, const char *series)
{
    g_auto(Reading) reading = read_text(text);
    if (reading.found.bad_lines > 0)
        fail_msg("'%s' is refused: %s", text, reading.found.fault);
    assert_string_equal(reading.series, series);
}

/* The lines around it must still be read. */
static void assert_bad_line(const char *line, const char *fault)
{
    g_autofree char *text = g_strdup_printf("before 1\n%s\nafter 2\n", line);
    g_auto(Reading) reading = read_text(text);
    assert_string_equal(reading.series, "before|1\nafter|2\n");
    assert_int_equal(reading.found.series, 2);
    assert_int_equal(reading.found.bad_lines, 1);
    assert_int_equal(reading.found.first_bad_line, 2);
    assert_contains(reading.found.fault, fault);
}

static bool is_page(const char *text)
{
    g_auto(Reading) reading = read_text(text);
    return jt_exposition_is_page(&reading.found);
}

TEST(labels_as_clients_write_them)
{
    assert_reads("a:b_c{x=\"1\",y=\"\"} 1\n", "a:b_c|x=1|y=|1\n");
    assert_reads("a{x=\"1\",} 1\n", "a|x=1|1\n");
    assert_reads("a{} 1\nb{ } 2\n", "a|1\nb|2\n");
    assert_reads(" \ta {\tx = \"1\" , y\t=\" 2 \" }\t 3 \t\n", "a|x=1|y= 2 |3\n");
    assert_reads("a{x=\"1\"}2\n", "a|x=1|2\n");
    assert_reads("a{x=\"} 5 # {,=\"} 1\n", "a|x=} 5 # {,=|1\n");
    assert_reads("a{id=\"CodeHeap 'größe' 😀\"} 1\n", "a|id=CodeHeap 'größe' 😀|1\n");
}

TEST(escapes_are_undone_once)
{
    assert_reads("a{x=\"1\\n2\\\"3\\\\\"} 1\n", "a|x=1\n2\"3\\|1\n");
    assert_reads("a{x=\"\\\\n\"} 1\n", "a|x=\\n|1\n");
    assert_reads("a{x=\"C:\\temp\"} 1\n", "a|x=C:\\temp|1\n");
}

TEST(names_in_quotes)
{
    assert_reads("{\"a.b\",c=\"d\"} 1\n", "a.b|c=d|1\n");
    assert_reads("{c=\"d\", \"a \\\"é\\\"\" } 1\n", "a \"é\"|c=d|1\n");
    assert_reads("a{\"label.name\"=\"x\"} 1\n", "a|label.name=x|1\n");
    assert_bad_line("{c=\"d\"} 1", "no metric's name");
    assert_bad_line("{\"\"} 1", "empty");
    assert_bad_line("a{\"\"=\"x\"} 1", "empty");
    assert_bad_line("a{\"b\"} 1", "no = follows");
    assert_bad_line("{\"a\",\"b\"} 1", "no = follows");
}

TEST(values_as_go_reads_them)
{
    assert_reads("a NaN\na nan\n", "a|nan\na|nan\n");
    assert_reads("a +Inf\na Inf\na INFINITY\na -Inf\na -infinity\n", "a|inf\na|inf\na|inf\na|-inf\na|-inf\n");
    assert_reads("a 2.147483647E9\na .5\na 5.\na +1e-2\na -0\na 010\n",
                 "a|2147483647\na|0.5\na|5\na|0.01\na|-0\na|10\n");
    assert_reads("a 1e-999\n", "a|0\n");
    const char *const wrong[] = {"a 1e999", "a 0x10", "a 0x1p2", "a 1_000", "a 1,5", "a -NaN", "a nan(1)", "a infin",
                                 "a 1e",    "a .",    "a -",     "a 1.2.3", "a \v1", "a 1f",   "a ",       "a{}"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_bad_line(wrong[i], "not a number");
}

TEST(timestamps_and_exemplars_leave_the_value_alone)
{
    assert_reads("a 1 1700000000000\na 2 -5\na 3 1700000000.25\n", "a|1\na|2\na|3\n");
    assert_reads("a{x=\"1\"} 1 # {x=\"2\",id=\"\\\" #\"} 0.5\n", "a|x=1|1\n");
    assert_reads("a 1 17.5 # {} NaN 17.25\n", "a|1\n");
    assert_bad_line("a 1 ms", "not a timestamp");
    assert_bad_line("a 1 NaN", "not a timestamp");
    assert_bad_line("a 1 2 3", "more follows");
    assert_bad_line("a 1 # a remark", "not an exemplar");
    assert_bad_line("a 1 # {x=\"1\"}", "exemplar's value");
    assert_bad_line("a 1 # {} 1 2 # {} 3", "more follows");
}

TEST(a_bad_line_is_named_and_passed_over)
{
    assert_bad_line("1a 1", "does not start");
    assert_bad_line("x86-64", "no blank");
    assert_bad_line("a{x=\"1} 1", "not closed");
    assert_bad_line("a{x=\"1\\", "not closed");
    assert_bad_line("a{x=1} 1", "not in quotes");
    assert_bad_line("a{x:y=\"1\"} 1", "no = follows");
    assert_bad_line("a{,} 1", "label's name");
    assert_bad_line("a{x=\"1\" y=\"2\"} 1", "comma");
    assert_bad_line("a{x=\"1\",y=\"2\",x=\"1\"} 1", "two labels");
    assert_bad_line("a{x=\"1\",\"x\"=\"2\"} 1", "two labels");
    assert_bad_line("a{__name__=\"b\"} 1", "reserved");
    assert_bad_line("a{x=\"\xe9\"} 1", "UTF-8");
    assert_bad_line("{\"\xed\xa0\x80\"} 1", "UTF-8");

    g_auto(Reading) reading = read_text("\n# one\na\nb c\n");
    assert_int_equal(reading.found.bad_lines, 2);
    assert_int_equal(reading.found.first_bad_line, 3);
    assert_contains(reading.found.fault, "no blank");
}

TEST(a_nul_byte_spoils_its_own_line_only)
{
    static const char text[] = "a 1\0"
                               "2\n\0\nb{x=\"\0\"} 1\n# \0\nc 3\n";
    g_auto(Reading) reading = read_bytes(text, sizeof text - 1, NULL);
    assert_string_equal(reading.series, "c|3\n");
    assert_int_equal(reading.found.bad_lines, 3);
    assert_contains(reading.found.fault, "NUL");
}

TEST(comments_and_line_ends)
{
    assert_reads("", "");
    assert_reads("\xef\xbb\xbf"
                 "a 1\r\n\r\n  # HELP b \xff\r\nb{x=\"1\"} 2 3\r\n# EOF\r\n",
                 "a|1\nb|x=1|2\n");
    assert_reads("a 1\n# EOF", "a|1\n");
    assert_reads("a 1\n# EOF\nb 2\n", "a|1\nb|2\n");
}

TEST(a_text_cut_anywhere_gives_no_wrong_value)
{
    const char *text = "first 1\r\nlast{x=\"a b\"} 1234.5e2 1700000000 # {id=\"7\"} 99 17\r\n";
    for (size_t length = strlen("first 1\r"); length < strlen(text); length++) {
        g_auto(Reading) reading = read_bytes(text, length, NULL);
        assert_int_equal(reading.found.is_cut, reading.found.bad_lines);
        if (reading.found.is_cut || length <= strlen("first 1\r\n"))
            assert_string_equal(reading.series, "first|1\n");
        else
            assert_string_equal(reading.series, "first|1\nlast|x=a b|123450\n");
    }
    g_auto(Reading) reading = read_text("a 12");
    assert_contains(reading.found.fault, "cut short");
    assert_reads("a 12 1700", "a|12\n");
}

static char *series_with_labels(int count)
{
    GString *line = g_string_new("a{");
    for (int i = 0; i < count; i++)
        g_string_append_printf(line, "label%d=\"\",", i);
    g_string_append(line, "} 1 ");
    return g_string_free(line, FALSE);
}

TEST(labels_are_limited)
{
    g_autofree char *most = series_with_labels(JT_MOST_LABELS);
    g_auto(Reading) reading = read_text(most);
    assert_int_equal(reading.found.series, 1);
    g_autofree char *more = series_with_labels(JT_MOST_LABELS + 1);
    assert_bad_line(more, "more than 256 labels");
}

static bool wants_b(const char *name, G_GNUC_UNUSED void *data)
{
    return g_str_equal(name, "b");
}

TEST(unwanted_series_are_counted_alike)
{
    const char *text = "a 1\na{x=\"1\",x=\"2\"} 1\nb 2\nb{x=\"1\"} 3\nbb 4\nNot found\n{x=\"2\",\"b\"} 5\na 1e999\na 6";
    g_auto(Reading) reading = read_bytes(text, strlen(text), wants_b);
    assert_string_equal(reading.series, "b|2\nb|x=1|3\nb|x=2|5\n");
    assert_int_equal(reading.found.series, 5);
    assert_int_equal(reading.found.bad_lines, 4);
}

TEST(other_texts_are_not_pages)
{
    assert_false(is_page(""));
    assert_false(is_page("OK\n"));
    assert_false(is_page("Error 404\n"));
    assert_false(is_page("Status: 200\nUptime 15\nVersion 2.1\n"));
    assert_false(is_page("max_size: 5\nmin_size: 1\n"));
    assert_false(is_page("error_code 401\nPlease sign in.\n"));
    assert_false(is_page("# TYPE your password\n# HELP is near\n"));
    assert_false(is_page("{\"status\":\"UP\"}\n"));
    assert_false(is_page("{\n  \"queue_size\": 5\n}\n"));
    assert_false(is_page("<html>\n<pre>\n# TYPE a gauge\na{x=\"1\"} 1\n</pre>\n</html>\n"));
}

TEST(small_and_flawed_pages_are_pages)
{
    assert_true(is_page("queue_size 5\n"));
    assert_true(is_page("up{job=\"a\"} 1\n"));
    assert_true(is_page("# TYPE up gauge\nup 1\n"));
    assert_true(is_page("# EOF\n"));
    assert_true(is_page("a_b 1\nbad-name 2\na_c 3\n"));
}

RUN(T(labels_as_clients_write_them), T(escapes_are_undone_once), T(names_in_quotes), T(values_as_go_reads_them),
    T(timestamps_and_exemplars_leave_the_value_alone), T(a_bad_line_is_named_and_passed_over),
    T(a_nul_byte_spoils_its_own_line_only), T(comments_and_line_ends), T(a_text_cut_anywhere_gives_no_wrong_value),
    T(labels_are_limited), T(unwanted_series_are_counted_alike), T(other_texts_are_not_pages),
    T(small_and_flawed_pages_are_pages))
