#include "core/metrics/page.h"

#define TEXT_BLOCK 4096

struct JtMetricPage {
    GHashTable *by_name; /* of GArray */
    GStringChunk *texts;
    guint kept, dropped;
};

static void clear_metric(void *data)
{
    const JtMetric *metric = data;
    g_free((void *)metric->labels);
}

JtMetricPage *jt_metric_page_new(void)
{
    JtMetricPage *page = g_new0(JtMetricPage, 1);
    page->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    page->texts = g_string_chunk_new(TEXT_BLOCK);
    return page;
}

void jt_metric_page_free(JtMetricPage *page)
{
    g_hash_table_unref(page->by_name);
    g_string_chunk_free(page->texts);
    g_free(page);
}

static const char *keep_text(JtMetricPage *page, const char *text)
{
    return g_string_chunk_insert(page->texts, text);
}

void jt_metric_page_add(JtMetricPage *page, const JtMetric *metric)
{
    if (page->kept == JT_MOST_KEPT_SERIES) {
        page->dropped++;
        return;
    }
    JtLabel *labels = g_new(JtLabel, metric->label_count);
    for (guint i = 0; i < metric->label_count; i++) {
        labels[i].name = keep_text(page, metric->labels[i].name);
        labels[i].value = keep_text(page, metric->labels[i].value);
    }
    JtMetric copy = *metric;
    copy.name = keep_text(page, metric->name);
    copy.labels = labels;

    GArray *family = g_hash_table_lookup(page->by_name, copy.name);
    if (!family) {
        family = g_array_new(FALSE, FALSE, sizeof(JtMetric));
        g_array_set_clear_func(family, clear_metric);
        g_hash_table_insert(page->by_name, (void *)copy.name, family);
    }
    g_array_append_val(family, copy);
    page->kept++;
}

const GArray *jt_metric_page_find(const JtMetricPage *page, const char *name)
{
    return g_hash_table_lookup(page->by_name, name);
}

guint jt_metric_page_dropped(const JtMetricPage *page)
{
    return page->dropped;
}
