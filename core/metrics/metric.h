/* One series of Prometheus's data model, with its value, and the way that readers hand such series over. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    const char *value; /* untrusted, and without escapes */
} JtLabel;

typedef struct {
    const char *name;
    const JtLabel *labels; /* each name once, in any order */
    guint label_count;
    double value; /* it may be NAN or infinite */
} JtMetric;

typedef struct {
    /* Optional. False passes over each series of that name. */
    bool (*wants)(const char *name, void *data);
    /* The metric lasts only for the call. */
    void (*take)(const JtMetric *metric, void *data);
    void *data;
} JtMetricSink;

/* "" for a label that it lacks, since Prometheus makes no difference between those. */
static inline const char *jt_metric_label(const JtMetric *metric, const char *name)
{
    for (guint i = 0; i < metric->label_count; i++)
        if (g_str_equal(metric->labels[i].name, name))
            return metric->labels[i].value;
    return "";
}
