#include "core/target/prometheus/listing/readings.h"

#include <math.h>
#include <string.h>

static void clear_reading(void *data)
{
    g_free((void *)((JtSeriesReading *)data)->metric.labels);
}

GArray *jt_readings_new(void)
{
    GArray *readings = g_array_new(FALSE, FALSE, sizeof(JtSeriesReading));
    g_array_set_clear_func(readings, clear_reading);
    return readings;
}

static int compare_series(const JtMetric *one, const JtMetric *other)
{
    int order = strcmp(one->name, other->name);
    for (guint i = 0; order == 0 && i < MIN(one->label_count, other->label_count); i++) {
        order = strcmp(one->labels[i].name, other->labels[i].name);
        if (order == 0)
            order = strcmp(one->labels[i].value, other->labels[i].value);
    }
    return order ? order : (int)one->label_count - (int)other->label_count;
}

static int compare_readings(const void *left, const void *right)
{
    const JtSeriesReading *one = left;
    const JtSeriesReading *other = right;
    int order = compare_series(&one->metric, &other->metric);
    return order ? order : (int)one->role - (int)other->role;
}

static void add_value(JtMetricPage *page, JtMetric metric, double value)
{
    metric.value = value;
    if (!isnan(value))
        jt_metric_page_add(page, &metric);
}

JtPagePair jt_readings_make_pages(GArray *readings)
{
    JtPagePair pages = {.now = jt_metric_page_new(), .earlier = jt_metric_page_new()};
    g_array_sort(readings, compare_readings);
    for (guint i = 0; i < readings->len; i++) {
        const JtSeriesReading *reading = &g_array_index(readings, JtSeriesReading, i);
        const JtSeriesReading *next = i + 1 < readings->len ? reading + 1 : NULL;
        double value = reading->metric.value;
        double rise = reading->role == JT_GAUGE ? 0 : NAN;
        if (reading->role == JT_COUNTER_RATE)
            continue;
        if (reading->role == JT_BARE_RATE) {
            value *= JT_PAGES_APART_SECONDS;
            rise = value;
        } else if (next && next->role == JT_COUNTER_RATE && compare_series(&reading->metric, &next->metric) == 0) {
            rise = next->metric.value * JT_PAGES_APART_SECONDS;
        }
        if (isnan(rise)) /* on only one of the pages, it would seem to have risen from 0 */
            continue;
        add_value(pages.now, reading->metric, value);
        /* A counter that has only just begun to rise was not below zero before. */
        add_value(pages.earlier, reading->metric, rise > 0 && rise > value ? 0 : value - rise);
    }
    return pages;
}
