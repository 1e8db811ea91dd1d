#include "core/target/prometheus/listing/service_jvms.h"

#include "core/target/prometheus/listing/entry.h"
#include "core/target/prometheus/listing/judge.h"
#include "core/target/prometheus/listing/labels.h"
#include "core/target/prometheus/listing/naming.h"
#include "core/target/prometheus/listing/suspects.h"

#define TOO_MANY_SUSPECTS                                                                                              \
    "not judged: a queue or a saver of its is near a level, as in over " G_STRINGIFY(                                  \
        JT_MOST_SUSPECTS) " JVMs. Open it, or narrow the list with a selector"

typedef struct {
    JtInquiry *inquiry;
    JtScope scope;
    GPtrArray *jvms; /* of JtServiceJvm */
    /* Each of these tables has JtServiceJvms, by the key of the scope's labels. */
    GHashTable *present, *absent, *suspects;
    GString *key;
} Services;

static void free_jvm(void *data)
{
    JtServiceJvm *jvm = data;
    g_array_unref(jvm->fetched.readings);
    g_free(jvm->id);
    g_free(jvm->host);
    g_free(jvm);
}

static GPtrArray *list_markers(const JtInquiry *inquiry)
{
    GPtrArray *markers = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *mappings = jt_mappings_list(inquiry->settings->policy.mappings);
    for (guint i = 0; i < mappings->len; i++) {
        const JtTerm *term = ((const JtMapping *)mappings->pdata[i])->terms[JT_FIELD_JVM];
        if (term && term->selector)
            jt_term_add_selectors(term, "", markers);
    }
    return markers;
}

static void add_jvm(Services *services, const JtSighting *sighting)
{
    JtServiceJvm *jvm = g_new0(JtServiceJvm, 1);
    jvm->fetched = (JtFetched){.series = &sighting->series, .readings = jt_readings_new(), .start = NAN};
    jvm->sighting = sighting;
    g_ptr_array_add(services->jvms, jvm);
    const char *key = jt_labels_key(services->key, &sighting->series, services->scope.labels);
    GHashTable *table = sighting->presence == JT_PRESENT ? services->present : services->absent;
    g_hash_table_insert(table, (void *)jt_inquiry_keep(services->inquiry, key), jvm);
}

/* Replaces the readings of the JVMs in a table. Their values of `label` spare Prometheus most other programs' series.
 */
static bool fetch_for(Services *services, JtFetch fetch, GHashTable *jvms, const char *label, GError **error)
{
    if (g_hash_table_size(jvms) == 0)
        return true;
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) all = g_hash_table_get_values(jvms);
    for (const GList *each = all; each; each = each->next) {
        JtServiceJvm *jvm = each->data;
        g_hash_table_add(values, (void *)jt_metric_label(jvm->fetched.series, label));
        g_array_set_size(jvm->fetched.readings, 0);
    }
    g_autofree char *narrowing = jt_any_value_matcher(label, values);
    g_autofree char *matchers = g_strconcat(services->scope.matchers, narrowing, NULL);
    JtScope scope = {.matchers = matchers, .labels = services->scope.labels};
    return jt_fetch_readings(services->inquiry, fetch, &scope, jvms, error);
}

static void take_suspect(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    Services *services = data;
    void *key = NULL;
    void *jvm = NULL;
    if (!g_hash_table_lookup_extended(services->present, jt_labels_key(services->key, metric, services->scope.labels),
                                      &key, &jvm))
        return;
    JtServiceJvm *suspect = jvm;
    if (g_hash_table_size(services->suspects) < JT_MOST_SUSPECTS) {
        suspect->is_suspect = true;
        g_hash_table_insert(services->suspects, key, suspect);
    } else {
        suspect->gap = TOO_MANY_SUSPECTS;
    }
}

static bool find_suspects(void *data, GError **error)
{
    Services *services = data;
    g_autofree char *query = jt_suspects_query(services->inquiry->settings, &services->scope);
    return !query || jt_inquiry_ask(services->inquiry, query, take_suspect, services, error);
}

static bool fetch_processes(void *data, GError **error)
{
    Services *services = data;
    return fetch_for(services, JT_FETCH_PROCESS, services->present, "job", error);
}

static bool fetch_present(Services *services, GError **error)
{
    if (g_hash_table_size(services->present) == 0)
        return true;
    JtInquiryTask tasks[] = {{.run = fetch_processes, .data = services}, {.run = find_suspects, .data = services}};
    return jt_inquiry_run_together(services->inquiry, tasks, G_N_ELEMENTS(tasks), error) &&
           fetch_for(services, JT_FETCH_ALL, services->suspects, "instance", error);
}

/* Of two scrapes of one process. */
static bool is_better(const JtServiceJvm *one, const JtServiceJvm *other)
{
    if (one->sighting->presence != other->sighting->presence)
        return one->sighting->presence < other->sighting->presence;
    if (one->fetched.readings->len != other->fetched.readings->len)
        return one->fetched.readings->len > other->fetched.readings->len;
    return strcmp(jt_metric_label(one->fetched.series, "job"), jt_metric_label(other->fetched.series, "job")) < 0;
}

static void add_entries(const Services *services, GPtrArray *list)
{
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < services->jvms->len; i++) {
        JtServiceJvm *jvm = services->jvms->pdata[i];
        jvm->id = jt_service_id(jvm->fetched.series, jvm->fetched.start);
        const JtServiceJvm *twin = g_hash_table_lookup(best, jvm->id);
        if (!twin || is_better(jvm, twin))
            g_hash_table_insert(best, jvm->id, jvm);
    }
    for (guint i = 0; i < services->jvms->len; i++) {
        JtServiceJvm *jvm = services->jvms->pdata[i];
        if (g_hash_table_lookup(best, jvm->id) != jvm)
            continue;
        jvm->host = jt_service_host(jvm->fetched.series, services->scope.labels);
        JtSnapshot *snapshot = jt_judge_service(services->inquiry, jvm);
        g_ptr_array_add(list, jt_entry_new(services->inquiry, JT_FROM_SERVICE, jvm->fetched.series,
                                           services->scope.labels, snapshot));
        g_array_set_size(jvm->fetched.readings, 0);
    }
}

bool jt_list_service_jvms(JtInquiry *inquiry, GPtrArray *list, GError **error)
{
    g_autoptr(GPtrArray) markers = list_markers(inquiry);
    if (markers->len == 0)
        return true;
    g_autofree char *own_labels = jt_labels_within_page(inquiry->settings->policy.mappings);
    g_autoptr(GArray) sightings = jt_find_sightings(inquiry, markers, own_labels, error);
    if (!sightings)
        return false;

    g_autoptr(GPtrArray) labels = jt_telling_labels(sightings);
    g_autoptr(GPtrArray) jvms = g_ptr_array_new_with_free_func(free_jvm);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) absent = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) suspects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new(NULL);
    Services services = {
        .inquiry = inquiry,
        .scope = {.matchers = inquiry->matchers, .labels = (const char *const *)labels->pdata},
        .jvms = jvms,
        .present = present,
        .absent = absent,
        .suspects = suspects,
        .key = key,
    };
    for (guint i = 0; i < sightings->len; i++)
        add_jvm(&services, &g_array_index(sightings, JtSighting, i));
    if (!fetch_present(&services, error) || !fetch_for(&services, JT_FETCH_IDENTITY, absent, "instance", error))
        return false;
    add_entries(&services, list);
    return true;
}
