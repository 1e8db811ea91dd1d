/* Reads a metrics page, and prints the median seconds that it takes, as JSON: with every series handed over, and as a
 * target does it, which keeps those that the mappings name. Usage: bench_page FILE */
#include "core/metrics/page.h"
#include "core/metrics/exposition.h"
#include "core/metrics/mappings.h"

#include <stdio.h>

#define RUNS 21

typedef struct {
    const JtMappings *mappings;
    JtMetricPage *page;
    guint taken;
} Intake;

typedef struct {
    double seconds;
    guint taken;
} Result;

static void count(G_GNUC_UNUSED const JtMetric *metric, void *data)
{
    Intake *intake = data;
    intake->taken++;
}

static bool is_mapped(const char *name, void *data)
{
    const Intake *intake = data;
    return jt_mappings_want(intake->mappings, name);
}

static void keep(const JtMetric *metric, void *data)
{
    Intake *intake = data;
    jt_metric_page_add(intake->page, metric);
    intake->taken++;
}

static Result read_once(const char *text, size_t length, JtMetricSink sink, const JtMappings *mappings)
{
    g_autofree char *copy = g_memdup2(text, length + 1);
    gint64 start = g_get_monotonic_time();
    Intake intake = {.mappings = mappings, .page = jt_metric_page_new()};
    sink.data = &intake;
    JtExposition found = jt_exposition_read(copy, length, &sink);
    jt_metric_page_free(intake.page);
    if (found.bad_lines > 0)
        g_error("line %u: %s", found.first_bad_line, found.fault);
    return (Result){(double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, intake.taken};
}

static int by_seconds(const void *first, const void *second)
{
    const Result *left = first;
    const Result *right = second;
    return (left->seconds > right->seconds) - (left->seconds < right->seconds);
}

static Result median_run(const char *text, size_t length, JtMetricSink sink, const JtMappings *mappings)
{
    Result results[RUNS];
    for (int i = 0; i < RUNS; i++)
        results[i] = read_once(text, length, sink, mappings);
    qsort(results, RUNS, sizeof results[0], by_seconds);
    return results[RUNS / 2];
}

int main(int argc, char **argv)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    if (argc != 2 || !g_file_get_contents(argv[1], &text, &length, NULL))
        return 2;
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    Result all = median_run(text, length, (JtMetricSink){.take = count}, mappings);
    Result mapped = median_run(text, length, (JtMetricSink){.wants = is_mapped, .take = keep}, mappings);
    printf("{\"all\": [%f, %u], \"mapped\": [%f, %u]}\n", all.seconds, all.taken, mapped.seconds, mapped.taken);
    return 0;
}
