/* Reads metrics from the standard input, and prints as JSON what jittop finds there, to compare with Prometheus.
 * A value is a string, since JSON has no NaN. */
#include "core/metrics/exposition.h"

#include <jansson.h>
#include <locale.h>
#include <stdio.h>

static void add_series(const JtMetric *metric, void *all)
{
    json_t *labels = json_pack("{ss}", "__name__", metric->name);
    for (guint i = 0; i < metric->label_count; i++)
        json_object_set_new(labels, metric->labels[i].name, json_string(metric->labels[i].value));
    char value[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(value, sizeof value, metric->value);
    json_array_append_new(all, json_pack("[os]", labels, value));
}

int main(void)
{
    if (!setlocale(LC_ALL, ""))
        return 2;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int byte = getchar(); byte != EOF; byte = getchar())
        g_string_append_c(text, (char)byte);

    json_t *all = json_array();
    JtExposition found = jt_exposition_read(text->str, text->len, &(JtMetricSink){.take = add_series, .data = all});
    json_t *document = json_pack("{so si ss?}", "series", all, "bad_lines", found.bad_lines, "fault", found.fault);
    int status = json_dumpf(document, stdout, 0);
    json_decref(document);
    return status != 0;
}
