#include "core/target/prometheus/listing/fetch.h"

#include "core/model/text.h"
#include "core/target/prometheus/listing/labels.h"

/* An aggregate has no name, so this label says which family and which kind of reading it is of. */
#define PART_LABEL "jittop_part"

/* What is wanted of the series of one name. */
typedef struct {
    const char *name;
    GPtrArray *selectors[JT_READING_KINDS];
    GPtrArray *labels; /* those that some mapping reads */
    bool keeps_labels; /* all of them, since they name its rows */
    bool has_matchers;
    bool is_counter;
    bool gives_start;
} Family;

typedef struct {
    JtInquiry *inquiry;
    const JtScope *scope;
    GPtrArray *families;
    GHashTable *places;
    GString *key;
    GArray *labels; /* of the series at hand */
} Fetching;

static void free_family(void *data)
{
    Family *family = data;
    for (int kind = 0; kind < JT_READING_KINDS; kind++)
        g_ptr_array_unref(family->selectors[kind]);
    g_ptr_array_unref(family->labels);
    g_free(family);
}

static Family *find_family(const GPtrArray *families, const char *name)
{
    for (guint i = 0; i < families->len; i++)
        if (g_str_equal(((const Family *)families->pdata[i])->name, name))
            return families->pdata[i];
    return NULL;
}

static Family *family_named(GPtrArray *families, const char *name)
{
    Family *family = find_family(families, name);
    if (family)
        return family;
    family = g_new0(Family, 1);
    family->name = name;
    for (int kind = 0; kind < JT_READING_KINDS; kind++)
        family->selectors[kind] = g_ptr_array_new_with_free_func(g_free);
    family->labels = g_ptr_array_new();
    g_ptr_array_add(families, family);
    return family;
}

static bool is_wanted(JtFetch fetch, const JtMapping *mapping, JtField field)
{
    if (field == JT_FIELD_JVM) /* that is known by now */
        return false;
    if (fetch == JT_FETCH_IDENTITY)
        return mapping->kind == JT_MAPS_PROCESS && field <= JT_FIELD_STARTED;
    return fetch == JT_FETCH_ALL || mapping->kind == JT_MAPS_PROCESS || mapping->kind == JT_MAPS_CODE_HEAP;
}

static bool is_counter(JtField field)
{
    return field == JT_FIELD_CPU_TIME || field == JT_FIELD_COMPILE_TIME || field >= JT_FIELD_WRITTEN;
}

static void plan_term(const Fetching *fetching, JtFetch fetch, const JtMapping *mapping, JtField field)
{
    const JtTerm *term = mapping->terms[field];
    const char *matchers = fetching->scope->matchers;
    Family *family = family_named(fetching->families, jt_selector_name(term->selector));
    jt_term_add_labels(mapping, term, family->labels);
    family->keeps_labels |= mapping->kind != JT_MAPS_PROCESS && !mapping->labels;
    family->has_matchers |= jt_selector_label(term->selector, 0) != NULL;
    family->gives_start |= field == JT_FIELD_STARTED;
    if (is_counter(field)) {
        family->is_counter = true;
        JtReadingKind rate = mapping->kind == JT_MAPS_SAVER ? JT_READ_SLOW_RATE : JT_READ_RATE;
        jt_term_add_selectors(term, matchers, family->selectors[rate]);
    }
    /* The list shows no total of a process's counters. */
    if (is_counter(field) && mapping->kind == JT_MAPS_PROCESS)
        return;
    JtReadingKind value = fetch == JT_FETCH_IDENTITY ? JT_READ_LAST_VALUE : JT_READ_VALUE;
    jt_term_add_selectors(term, matchers, family->selectors[value]);
}

static void plan(const Fetching *fetching, JtFetch fetch)
{
    const GPtrArray *mappings = jt_mappings_list(fetching->inquiry->settings->policy.mappings);
    for (guint i = 0; i < mappings->len; i++) {
        const JtMapping *mapping = mappings->pdata[i];
        for (JtField field = 0; field < JT_FIELDS; field++)
            if (mapping->terms[field] && mapping->terms[field]->selector && is_wanted(fetch, mapping, field))
                plan_term(fetching, fetch, mapping, field);
    }
}

static char *write_part(const Fetching *fetching, guint index, JtReadingKind kind)
{
    const Family *family = fetching->families->pdata[index];
    g_autofree char *series = jt_promql_read(family->selectors[kind], kind);
    g_autofree char *sum = family->keeps_labels ? NULL : jt_promql_sum(series, fetching->scope, family->labels);
    return g_strdup_printf("label_replace(%s,\"" PART_LABEL "\",\"%u\",\"\",\"\")", sum ? sum : series,
                           index * JT_READING_KINDS + kind);
}

static bool is_rate(JtReadingKind kind)
{
    return kind == JT_READ_RATE || kind == JT_READ_SLOW_RATE;
}

/* Whether its values can be had by its name alone. */
static bool is_plain(const Family *family)
{
    return family->selectors[JT_READ_VALUE]->len > 0 && !family->has_matchers && !family->keeps_labels;
}

/* One selector takes them all, which spares Prometheus the work of joining them. NULL if there is none. */
static char *write_plain_query(const Fetching *fetching)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_ptr_array_add(labels, (void *)"__name__");
    for (guint i = 0; i < fetching->families->len; i++) {
        const Family *family = fetching->families->pdata[i];
        if (!is_plain(family))
            continue;
        g_string_append_printf(names, "%s%s", names->len ? "|" : "", family->name);
        for (guint k = 0; k < family->labels->len; k++)
            jt_labels_add_once(labels, family->labels->pdata[k]);
    }
    if (names->len == 0)
        return NULL;
    g_autofree char *series = g_strdup_printf("{__name__=~\"%s\",%s}", names->str, fetching->scope->matchers);
    return jt_promql_sum(series, fetching->scope, labels);
}

static bool needs_part(const Family *family, JtReadingKind kind)
{
    if (kind == JT_READ_VALUE && is_plain(family))
        return false;
    /* A ring and a saver may share a counter, which has only one rate. */
    if (kind == JT_READ_SLOW_RATE && family->selectors[JT_READ_RATE]->len > 0)
        return false;
    return family->selectors[kind]->len > 0;
}

typedef enum { OF_VALUES, OF_RATES } Half;

/* NULL if that half has no part. */
static char *write_joined_query(const Fetching *fetching, Half half)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < fetching->families->len; i++)
        for (JtReadingKind kind = 0; kind < JT_READING_KINDS; kind++)
            if (is_rate(kind) == (half == OF_RATES) && needs_part(fetching->families->pdata[i], kind))
                g_ptr_array_add(parts, write_part(fetching, i, kind));
    return parts->len ? jt_promql_union(parts) : NULL;
}

static bool reads_label(const Family *family, const char *name)
{
    return g_ptr_array_find_with_equal_func(family->labels, name, g_str_equal, NULL);
}

/* Undoes what the scrape has done to the page's labels, as far as that can be told. */
static JtMetric restore_labels(const Fetching *fetching, const Family *family, const JtMetric *metric,
                               const JtMetric *common)
{
    g_array_set_size(fetching->labels, 0);
    for (guint i = 0; i < metric->label_count; i++) {
        JtLabel label = metric->labels[i];
        bool is_common = g_str_equal(jt_metric_label(common, label.name), label.value);
        bool is_displaced = jt_own_label(metric, label.name) != label.value;
        if (g_str_has_prefix(label.name, JT_EXPORTED))
            label.name += strlen(JT_EXPORTED);
        if (!is_displaced && !g_str_equal(label.name, PART_LABEL) && (!is_common || reads_label(family, label.name)))
            g_array_append_val(fetching->labels, label);
    }
    return (JtMetric){
        .name = family->name,
        .labels = (const JtLabel *)fetching->labels->data,
        .label_count = fetching->labels->len,
        .value = metric->value,
    };
}

static void add_reading(const Fetching *fetching, const Family *family, JtReadingKind kind, const JtMetric *metric)
{
    const char *key = jt_labels_key(fetching->key, metric, fetching->scope->labels);
    JtFetched *place = g_hash_table_lookup(fetching->places, key);
    if (!place)
        return;
    JtMetric restored = restore_labels(fetching, family, metric, place->series);
    JtSeriesReading reading = {.metric = jt_inquiry_keep_metric(fetching->inquiry, &restored), .role = JT_GAUGE};
    if (is_rate(kind))
        reading.role = family->selectors[JT_READ_VALUE]->len ? JT_COUNTER_RATE : JT_BARE_RATE;
    else if (family->is_counter)
        reading.role = JT_COUNTER;
    g_array_append_val(place->readings, reading);
    if (family->gives_start)
        place->start = fmax(place->start, metric->value);
}

static void take_plain(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    const Fetching *fetching = data;
    const Family *family = find_family(fetching->families, metric->name);
    if (family)
        add_reading(fetching, family, JT_READ_VALUE, metric);
}

static void take_part(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    const Fetching *fetching = data;
    double part = jt_leading_number(jt_metric_label(metric, PART_LABEL));
    if (!(part < fetching->families->len * JT_READING_KINDS))
        return;
    const Family *family = fetching->families->pdata[(guint)part / JT_READING_KINDS];
    add_reading(fetching, family, (guint)part % JT_READING_KINDS, metric);
}

static bool fetch_plain(void *data, GError **error)
{
    Fetching *fetching = data;
    g_autofree char *query = write_plain_query(fetching);
    return !query || jt_inquiry_ask(fetching->inquiry, query, take_plain, fetching, error);
}

static bool fetch_half(Fetching *fetching, Half half, GError **error)
{
    g_autofree char *query = write_joined_query(fetching, half);
    return !query || jt_inquiry_ask(fetching->inquiry, query, take_part, fetching, error);
}

static bool fetch_values(void *data, GError **error)
{
    return fetch_half(data, OF_VALUES, error);
}

static bool fetch_rates(void *data, GError **error)
{
    return fetch_half(data, OF_RATES, error);
}

bool jt_fetch_readings(JtInquiry *inquiry, JtFetch fetch, const JtScope *scope, GHashTable *places, GError **error)
{
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(free_family);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(JtLabel));
    Fetching fetching = {
        .inquiry = inquiry, .scope = scope, .families = families, .places = places, .key = key, .labels = labels};
    plan(&fetching, fetch);
    JtInquiryTask tasks[] = {
        {.run = fetch_plain, .data = &fetching},
        {.run = fetch_values, .data = &fetching},
        {.run = fetch_rates, .data = &fetching},
    };
    return jt_inquiry_run_together(inquiry, tasks, G_N_ELEMENTS(tasks), error);
}
