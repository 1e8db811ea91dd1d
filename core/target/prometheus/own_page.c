#include "core/target/prometheus/own_page.h"

#include "core/target/prometheus/listing/labels.h"
#include "core/target/prometheus/listing/terms.h"

static void keep_shared(GArray *common, const JtMetric *metric)
{
    for (guint i = common->len; i-- > 0;) {
        const JtLabel *label = &g_array_index(common, JtLabel, i);
        if (!g_str_equal(jt_metric_label(metric, label->name), label->value))
            g_array_remove_index_fast(common, i);
    }
}

/* The JtLabels that all series have alike. */
static GArray *find_common_labels(const JtMetricPage *page, const GPtrArray *names)
{
    GArray *common = g_array_new(FALSE, FALSE, sizeof(JtLabel));
    bool is_first = true;
    for (guint i = 0; i < names->len; i++) {
        const GArray *family = jt_metric_page_find(page, names->pdata[i]);
        for (guint k = 0; family && k < family->len; k++) {
            const JtMetric *metric = &g_array_index(family, JtMetric, k);
            if (is_first)
                g_array_append_vals(common, metric->labels, metric->label_count);
            is_first = false;
            keep_shared(common, metric);
        }
    }
    return common;
}

/* The names of the labels that some mapping reads of that metric. */
static GPtrArray *find_read_labels(const JtMappings *mappings, const char *name)
{
    GPtrArray *labels = g_ptr_array_new();
    const GPtrArray *list = jt_mappings_list(mappings);
    for (guint i = 0; i < list->len; i++) {
        const JtMapping *mapping = list->pdata[i];
        for (JtField field = 0; field < JT_FIELDS; field++) {
            const JtTerm *term = mapping->terms[field];
            if (term && term->selector && g_str_equal(jt_selector_name(term->selector), name))
                jt_term_add_labels(mapping, term, labels);
        }
    }
    return labels;
}

static void add_restored(JtMetricPage *page, const JtMetric *metric, const JtMetric *common, GPtrArray *read)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(JtLabel));
    for (guint i = 0; i < metric->label_count; i++) {
        JtLabel label = metric->labels[i];
        bool is_common = *jt_metric_label(common, label.name);
        bool has_displaced_own = jt_own_label(metric, label.name) != label.value;
        if (g_str_has_prefix(label.name, JT_EXPORTED))
            label.name += strlen(JT_EXPORTED);
        bool is_read = g_ptr_array_find_with_equal_func(read, label.name, g_str_equal, NULL);
        if (!has_displaced_own && (!is_common || is_read))
            g_array_append_val(labels, label);
    }
    JtMetric restored = *metric;
    restored.labels = (const JtLabel *)labels->data;
    restored.label_count = labels->len;
    jt_metric_page_add(page, &restored);
}

JtMetricPage *jt_own_page_new(const JtMetricPage *scraped, const JtMappings *mappings)
{
    g_autoptr(GPtrArray) names = jt_mappings_metric_names(mappings);
    g_autoptr(GArray) shared = find_common_labels(scraped, names);
    JtMetric common = {.labels = (const JtLabel *)shared->data, .label_count = shared->len};
    JtMetricPage *page = jt_metric_page_new();
    for (guint i = 0; i < names->len; i++) {
        const GArray *family = jt_metric_page_find(scraped, names->pdata[i]);
        if (!family)
            continue;
        g_autoptr(GPtrArray) read = find_read_labels(mappings, names->pdata[i]);
        for (guint k = 0; k < family->len; k++)
            add_restored(page, &g_array_index(family, JtMetric, k), &common, read);
    }
    return page;
}
