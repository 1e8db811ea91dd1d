#include "core/target/prometheus/listing/naming.h"

#include "core/target/prometheus/listing/entry.h"
#include "core/target/prometheus/listing/labels.h"

static const char *const target_labels[] = {"job", "instance", NULL};

char *jt_labels_within_page(const JtMappings *mappings)
{
    static const char *const usual[] = {"area",
                                        "id",
                                        "pool",
                                        "jvm_memory_type",
                                        "jvm_memory_pool_name",
                                        "otel_scope_name",
                                        "otel_scope_version",
                                        "vendor",
                                        "runtime",
                                        "version"};
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        g_ptr_array_add(labels, (void *)usual[i]);
    const GPtrArray *list = jt_mappings_list(mappings);
    for (guint i = 0; i < list->len; i++) {
        const JtMapping *mapping = list->pdata[i];
        for (char **label = mapping->labels; mapping->kind == JT_MAPS_CODE_HEAP && label && *label; label++)
            jt_labels_add_once(labels, *label);
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < labels->len; i++)
        g_string_append_printf(text, "%s," JT_EXPORTED "%s,", (char *)labels->pdata[i], (char *)labels->pdata[i]);
    return g_string_free(text, FALSE);
}

static void add_differences(GHashTable *telling, const JtMetric *one, const JtMetric *other)
{
    for (guint i = 0; i < one->label_count; i++)
        if (!g_str_equal(one->labels[i].value, jt_metric_label(other, one->labels[i].name)))
            g_hash_table_add(telling, (void *)one->labels[i].name);
}

GPtrArray *jt_telling_labels(const GArray *sightings)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) telling = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < sightings->len; i++) {
        const JtMetric *series = &g_array_index(sightings, JtSighting, i).series;
        const JtMetric *first = g_hash_table_lookup(firsts, jt_labels_key(key, series, target_labels));
        if (first) {
            add_differences(telling, first, series);
            add_differences(telling, series, first);
        } else {
            g_hash_table_insert(firsts, g_strdup(key->str), (void *)series);
        }
    }
    GPtrArray *labels = g_ptr_array_new();
    for (const char *const *label = target_labels; *label; label++)
        g_ptr_array_add(labels, (void *)*label);
    g_autoptr(GList) others = g_list_sort(g_hash_table_get_keys(telling), (GCompareFunc)strcmp);
    for (const GList *each = others; each; each = each->next)
        g_ptr_array_add(labels, each->data);
    g_ptr_array_add(labels, NULL);
    return labels;
}

/* Such labels say who has scraped a process, and by which way. */
static bool names_scrape(const char *label)
{
    static const char *const labels[] = {"job",     "service", "endpoint", "prometheus", "prometheus_replica",
                                         "replica", NULL};
    return g_strv_contains(labels, label);
}

char *jt_service_id(const JtMetric *series, double start)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    bool knows_run = start > 0 && *jt_metric_label(series, "instance");
    g_autoptr(GString) unique = g_string_new(knows_run ? g_ascii_dtostr(number, sizeof number, start) : NULL);
    for (guint i = 0; i < series->label_count; i++)
        if (!knows_run || !names_scrape(series->labels[i].name))
            g_string_append_printf(unique, "\xff%s\xff%s", series->labels[i].name, series->labels[i].value);
    return jt_identity_digest(unique->str);
}

char *jt_service_host(const JtMetric *series, const char *const *telling_labels)
{
    static const char *const shown_elsewhere[] = {
        "instance", JT_EXPORTED "instance", JT_EXPORTED "job", "namespace", "pod", "container", NULL};
    g_autoptr(GString) host = g_string_new(jt_own_label(series, "instance"));
    for (const char *const *label = telling_labels; *label; label++) {
        const char *value = jt_metric_label(series, *label);
        if (*value && !names_scrape(*label) && !g_strv_contains(shown_elsewhere, *label))
            g_string_append_printf(host, "%s%s=%s", host->len ? " " : "", *label, value);
    }
    return jt_label_text(host->str);
}
