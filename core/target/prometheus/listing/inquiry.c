#include "core/target/prometheus/listing/inquiry.h"

bool jt_inquiry_ask(JtInquiry *inquiry, const char *query, JtTakeSeries take, void *data, GError **error)
{
    JtResultSink sink = {.take = take, .data = data, .partial = &inquiry->partial};
    return jt_prometheus_query(inquiry->prometheus, query, inquiry->deadline, &sink, error);
}

const char *jt_inquiry_keep(JtInquiry *inquiry, const char *text)
{
    return g_string_chunk_insert_const(inquiry->texts, text);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const JtLabel *)left)->name, ((const JtLabel *)right)->name);
}

JtMetric jt_inquiry_keep_metric(JtInquiry *inquiry, const JtMetric *metric)
{
    JtLabel *labels = g_new(JtLabel, metric->label_count + 1);
    for (guint i = 0; i < metric->label_count; i++) {
        labels[i].name = jt_inquiry_keep(inquiry, metric->labels[i].name);
        labels[i].value = jt_inquiry_keep(inquiry, metric->labels[i].value);
    }
    qsort(labels, metric->label_count, sizeof *labels, compare_names);
    JtMetric copy = *metric;
    copy.name = jt_inquiry_keep(inquiry, metric->name);
    copy.labels = labels;
    return copy;
}
