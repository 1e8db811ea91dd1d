#include "tests/fuzz/metrics.h"

#include "core/metrics/exposition.h"
#include "core/metrics/selector.h"
#include "core/runtime/page_source.h"
#include "core/store/config.h"
#include "core/target/prometheus/api.h"
#include "tests/fuzz/rig.h"

#include <math.h>
#include <string.h>

#define MOST_PARTS 6
#define MATCHERS_OF_A_QUERY "^(?:[a-zA-Z_]\\w*+(?:=~|!~|!=|=)\"(?:[^\"\\\\\\n]++|\\\\.)*+\",)*+$"

static void check_metric(const JtMetric *metric)
{
    g_assert(g_utf8_validate(metric->name, -1, NULL));
    for (guint i = 0; i < metric->label_count; i++) {
        const JtLabel *label = &metric->labels[i];
        g_assert(g_utf8_validate(label->name, -1, NULL));
        g_assert(g_utf8_validate(label->value, -1, NULL));
        /* An earlier label of the same name would be found first. */
        g_assert(jt_metric_label(metric, label->name) == label->value);
    }
}

static void append_quoted(GString *page, const char *text)
{
    g_string_append_c(page, '"');
    for (const char *at = text; *at; at++) {
        if (strchr("\\\"\n", *at))
            g_string_append_c(page, '\\');
        g_string_append_c(page, *at == '\n' ? 'n' : *at);
    }
    g_string_append_c(page, '"');
}

static void write_series(const JtMetric *metric, void *page)
{
    check_metric(metric);
    g_string_append_c(page, '{');
    append_quoted(page, metric->name);
    for (guint i = 0; i < metric->label_count; i++) {
        g_string_append_c(page, ',');
        append_quoted(page, metric->labels[i].name);
        g_string_append_c(page, '=');
        append_quoted(page, metric->labels[i].value);
    }
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(page, "} %s\n", g_ascii_dtostr(value, sizeof value, metric->value));
}

static bool has_odd_length(const char *name, G_GNUC_UNUSED void *data)
{
    return strlen(name) % 2 == 1;
}

static JtExposition rewrite(const char *bytes, size_t length, bool (*wants)(const char *, void *), GString *page)
{
    g_autofree char *copy = g_memdup2(bytes, length + 1);
    return jt_exposition_read(copy, length, &(JtMetricSink){wants, write_series, page});
}

void fuzz_exposition(const char *bytes, size_t length)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    JtExposition found = rewrite(bytes, length, NULL, whole);
    g_assert((found.bad_lines > 0) == (found.fault != NULL));

    g_autoptr(GString) again = g_string_new(NULL);
    g_assert(rewrite(whole->str, whole->len, NULL, again).series == found.series);
    g_assert(g_string_equal(again, whole));

    g_autoptr(GString) some = g_string_new(NULL);
    JtExposition filtered = rewrite(bytes, length, has_odd_length, some);
    g_assert(filtered.series == found.series && filtered.bad_lines == found.bad_lines);

    /* A cut text gives the series that the whole starts with. The cut may spare a line the fault that followed it. */
    g_autoptr(GString) half = g_string_new_len(bytes, (gssize)length / 2);
    g_autoptr(GString) start = g_string_new(NULL);
    rewrite(half->str, half->len, NULL, start);
    g_assert(found.bad_lines > 0 || g_str_has_prefix(whole->str, start->str));
}

static void keep_series(const JtMetric *metric, void *page)
{
    jt_metric_page_add(page, metric);
}

static JtMetricPage *read_page(char *text)
{
    JtMetricPage *page = jt_metric_page_new();
    jt_exposition_read(text, strlen(text), &(JtMetricSink){.take = keep_series, .data = page});
    return page;
}

static bool refuse_key(G_GNUC_UNUSED const char *section, G_GNUC_UNUSED const char *name,
                       G_GNUC_UNUSED const char *value, G_GNUC_UNUSED void *data, GError **error)
{
    return jt_fail(error, JT_ERROR_USAGE, "there is no console");
}

static bool configure(JtSettings *settings, const char *text)
{
    g_auto(JtFd) fd = file_of(text, strlen(text));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    return jt_config_load(settings, path, refuse_key, NULL, NULL);
}

static JtPageSource *new_source(JtMetricPage *page, const JtMappings *mappings)
{
    JtIdentity identity = {.id = g_strdup("http://127.0.0.1/metrics")};
    jt_page_identify(page, mappings, &identity);
    if (!identity.name)
        identity.name = g_strdup("fuzz");
    JtPageSource *source = jt_page_source_new(&identity, JT_METRICS, page);
    jt_identity_clear(&identity);
    return source;
}

void fuzz_metrics_target(const char *bytes, G_GNUC_UNUSED size_t length)
{
    g_auto(GStrv) parts = g_strsplit(bytes, "NEXT", MOST_PARTS);
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    if (g_strv_length(parts) < 2 || !configure(settings, parts[0]))
        return;
    const JtMappings *mappings = settings->policy.mappings;
    JtPageSource *source = new_source(read_page(parts[1]), mappings);
    g_autoptr(JtTarget) target = jt_target_of_source(&source->source, settings);
    jt_page_is_of_use(source->page, mappings);
    jt_page_has_many_processes(source->page, mappings);
    g_assert(!jt_page_is_of_another_run(source->page, source->page, mappings));
    sample_and_show(target, 1);
    for (int i = 2; parts[i]; i++) {
        jt_page_source_put(source, read_page(parts[i]));
        sample_and_show(target, i);
    }
}

/* No value may break out of its quotes in a query. */
static void check_selector(const JtSelector *selector, const char *bytes)
{
    g_autofree char *value = g_utf8_make_valid(bytes, -1);
    const JtLabel labels[] = {{"job", "shop"}, {"id", value}};
    jt_selector_matches(selector, &(JtMetric){.name = "up", .labels = labels, .label_count = G_N_ELEMENTS(labels)});

    g_autoptr(GString) query = g_string_new(NULL);
    jt_selector_append_matchers(selector, query);
    g_assert(g_regex_match_simple(MATCHERS_OF_A_QUERY, query->str, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0));
}

void fuzz_selector(const char *bytes, size_t length)
{
    const char *cursor = bytes;
    g_autoptr(JtSelector) selector = jt_selector_read(&cursor, NULL);
    g_assert(cursor >= bytes && cursor <= bytes + length);
    if (selector)
        check_selector(selector, bytes);
    g_autoptr(JtSelector) matchers = jt_selector_of_matchers(bytes, NULL);
    if (matchers)
        check_selector(matchers, bytes);
}

static void check_sample(const JtMetric *metric, double time, G_GNUC_UNUSED void *data)
{
    check_metric(metric);
    g_assert(isfinite(time));
}

void fuzz_query_result(const char *bytes, size_t length)
{
    g_autofree char *partial = NULL;
    g_autoptr(GError) error = NULL;
    JtResultSink sink = {.take = check_sample, .partial = &partial};
    bool is_read = jt_prometheus_read_result(bytes, length, &sink, &error);
    g_assert(is_read == (error == NULL));
}
