#include "core/target/prometheus/listing/sightings.h"

#include "core/target/prometheus/listing/labels.h"

/* A JVM stays in the list so long after its last sample; longer while its scrape fails. */
#define REMEMBERED "[10m]"
#define REMEMBERED_WHILE_DOWN "[1h]"
/* Prometheus advises against scraping less often than every two minutes. */
#define LATE_SECONDS 150

/* What the query of scrapes gives beside the 0 and 1 of `up`. */
#define REMOVED (-1)

static const char *const target_labels[] = {"job", "instance", NULL};

typedef struct {
    JtInquiry *inquiry;
    const GPtrArray *markers;
    const char *own_labels;
    GArray *sightings;
    GHashTable *scrapes; /* by job and instance: a GArray of the JtMetrics of `up` */
    GHashTable *failing; /* the instances of those that are 0 */
    GString *key;
} Search;

static void clear_series(void *data)
{
    g_free((void *)((JtMetric *)data)->labels);
}

static void clear_sighting(void *data)
{
    clear_series(&((JtSighting *)data)->series);
}

/* One series for each JVM. `call` is the name of a function or "", and `range` is "" or a duration in brackets. */
static char *over_markers(const Search *search, const char *call, const char *matchers, const char *range)
{
    GString *query = g_string_new("(");
    for (guint i = 0; i < search->markers->len; i++) {
        const char *marker = search->markers->pdata[i];
        g_string_append_printf(query, "%smax without(%s)(%s(%.*s%s%s}%s))", i ? " or " : "", search->own_labels, call,
                               (int)strlen(marker) - 1, marker, search->inquiry->matchers, matchers, range);
    }
    return g_string_free(g_string_append_c(query, ')'), FALSE);
}

static void take_sighting(const JtMetric *metric, double time, void *data)
{
    Search *search = data;
    JtSighting sighting = {.series = jt_inquiry_keep_metric(search->inquiry, metric)};
    sighting.sampled = metric->value > 0 ? metric->value : NAN;
    sighting.age = time - sighting.sampled;
    g_array_append_val(search->sightings, sighting);
}

/* A JVM without a current sample has 0 in place of that sample's time. */
static bool find_recent(Search *search, GError **error)
{
    g_autofree char *current = over_markers(search, "timestamp", "", "");
    g_autofree char *lately = over_markers(search, "count_over_time", "", REMEMBERED);
    g_autofree char *query = g_strdup_printf("%s or 0 * %s", current, lately);
    return jt_inquiry_ask(search->inquiry, query, take_sighting, search, error);
}

/* Those that fail, and those of the JVMs that are missed. The user's matchers may name labels that `up` lacks. */
static char *scrapes_query(const Search *search)
{
    g_autoptr(GHashTable) missed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < search->sightings->len; i++) {
        const JtSighting *sighting = &g_array_index(search->sightings, JtSighting, i);
        if (!(sighting->age <= LATE_SECONDS))
            g_hash_table_add(missed, (void *)jt_metric_label(&sighting->series, "instance"));
    }
    GString *query = g_string_new(NULL);
    g_string_printf(query, "up{%s} == 0", search->inquiry->matchers);
    if (*search->inquiry->matchers) {
        g_autofree char *current = over_markers(search, "", "", "");
        g_string_append_printf(query, " or up == 0 and on(job, instance) %s", current);
    }
    if (g_hash_table_size(missed) > 0) {
        g_autofree char *matcher = jt_any_value_matcher("instance", missed);
        g_string_append_printf(query, " or up{%s} or 0 * count_over_time(up{%s}" REMEMBERED ") + %d", matcher, matcher,
                               REMOVED);
    }
    return g_string_free(query, FALSE);
}

static void take_scrape(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    Search *search = data;
    const char *key = jt_labels_key(search->key, metric, target_labels);
    GArray *alike = g_hash_table_lookup(search->scrapes, key);
    if (!alike) {
        alike = g_array_new(FALSE, FALSE, sizeof(JtMetric));
        g_array_set_clear_func(alike, clear_series);
        g_hash_table_insert(search->scrapes, g_strdup(key), alike);
    }
    JtMetric scrape = jt_inquiry_keep_metric(search->inquiry, metric);
    g_array_append_val(alike, scrape);
    if (scrape.value == 0)
        g_hash_table_add(search->failing, (void *)jt_metric_label(&scrape, "instance"));
}

/* 1, 0, REMOVED, or NAN if nothing is known of its scrape. */
static double find_up(const Search *search, const JtMetric *series)
{
    const char *key = jt_labels_key(search->key, series, target_labels);
    const GArray *alike = g_hash_table_lookup(search->scrapes, key);
    double up = NAN;
    for (guint i = 0; alike && i < alike->len; i++) {
        const JtMetric *scrape = &g_array_index(alike, JtMetric, i);
        if (jt_labels_agree(scrape, series))
            up = fmax(up, scrape->value);
    }
    return up;
}

static JtPresence judge_presence(const JtSighting *sighting, double up)
{
    if (up == 0)
        return JT_DOWN;
    if (sighting->age <= LATE_SECONDS)
        return JT_PRESENT;
    bool is_withdrawn = isnan(sighting->sampled) && !isnan(up);
    return is_withdrawn ? JT_ENDED : JT_LATE;
}

static void take_long_down(const JtMetric *metric, double time, void *data)
{
    if (find_up(data, metric) == 0)
        take_sighting(metric, time, data);
}

/* An hour of all JVMs' samples would be much to read, so this looks only behind the scrapes that fail. */
static bool find_long_down(Search *search, GError **error)
{
    if (g_hash_table_size(search->failing) == 0)
        return true;
    g_autofree char *matcher = jt_any_value_matcher("instance", search->failing);
    g_autofree char *long_ago = over_markers(search, "count_over_time", matcher, REMEMBERED_WHILE_DOWN);
    g_autofree char *lately = over_markers(search, "count_over_time", matcher, REMEMBERED);
    g_autofree char *query = g_strdup_printf("0 * %s unless %s", long_ago, lately);
    return jt_inquiry_ask(search->inquiry, query, take_long_down, search, error);
}

GArray *jt_find_sightings(JtInquiry *inquiry, const GPtrArray *markers, const char *own_labels, GError **error)
{
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(JtSighting));
    g_array_set_clear_func(sightings, clear_sighting);
    g_autoptr(GHashTable) scrapes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) failing = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new(NULL);
    Search search = {
        .inquiry = inquiry,
        .markers = markers,
        .own_labels = own_labels,
        .sightings = sightings,
        .scrapes = scrapes,
        .failing = failing,
        .key = key,
    };
    if (!find_recent(&search, error))
        return NULL;
    g_autofree char *query = scrapes_query(&search);
    if (!jt_inquiry_ask(inquiry, query, take_scrape, &search, error) || !find_long_down(&search, error))
        return NULL;
    for (guint i = 0; i < sightings->len; i++) {
        JtSighting *sighting = &g_array_index(sightings, JtSighting, i);
        sighting->presence = judge_presence(sighting, find_up(&search, &sighting->series));
    }
    return g_steal_pointer(&sightings);
}
