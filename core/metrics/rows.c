#include "core/metrics/rows.h"

#include "core/metrics/picks.h"

#include <math.h>
#include <string.h>

static GArray *pick_all(const JtMapping *mapping, const JtMetricPage *page)
{
    GArray *picks = jt_picks_new();
    for (int field = 0; field < JT_FIELDS; field++)
        jt_picks_add(picks, mapping, field, page);
    return picks;
}

/* Prometheus adds these to every series of a target. A page may use such a name for a purpose of its own. */
static bool is_of_target(const GArray *picks, const char *name)
{
    if (!g_str_equal(name, "job") && !g_str_equal(name, "instance"))
        return false;
    const char *value = jt_metric_label(g_array_index(picks, JtPick, 0).metric, name);
    for (guint i = 1; i < picks->len; i++)
        if (!g_str_equal(jt_metric_label(g_array_index(picks, JtPick, i).metric, name), value))
            return false;
    return true;
}

/* The series that decide which labels tell rows apart. A capacity may be one for all rows, and a series without
 * labels of its own their total. */
static GArray *find_deciding(const GArray *picks)
{
    const JtMetric *any = g_array_index(picks, JtPick, 0).metric;
    guint target_labels = 0;
    for (guint i = 0; i < any->label_count; i++)
        target_labels += is_of_target(picks, any->labels[i].name);
    GArray *deciding = jt_picks_new();
    for (guint i = 0; i < picks->len; i++) {
        const JtPick *pick = &g_array_index(picks, JtPick, i);
        if (pick->field != JT_FIELD_CAPACITY && pick->metric->label_count > target_labels)
            g_array_append_val(deciding, *pick);
    }
    return deciding;
}

static bool all_have(const GArray *picks, const char *name)
{
    for (guint i = 0; i < picks->len; i++)
        if (!*jt_metric_label(g_array_index(picks, JtPick, i).metric, name))
            return false;
    return true;
}

/* The first of the mapping's labels that no series has, or NULL. */
static const char *find_missing_label(const JtMapping *mapping, const GArray *picks)
{
    for (char **label = mapping->labels; label && *label; label++) {
        guint having = 0;
        for (guint i = 0; i < picks->len; i++)
            having += *jt_metric_label(g_array_index(picks, JtPick, i).metric, *label) != '\0';
        if (having == 0)
            return *label;
    }
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The names of the labels that tell rows apart, which are borrowed. There must be a pick. */
static GPtrArray *choose_labels(const JtMapping *mapping, const GArray *picks)
{
    GPtrArray *labels = g_ptr_array_new();
    /* A label that is misspelt must not add up all rows, since the sum would hide one that is full. */
    if (mapping->labels && !find_missing_label(mapping, picks)) {
        for (char **label = mapping->labels; *label; label++)
            g_ptr_array_add(labels, *label);
        return labels;
    }
    g_autoptr(GArray) deciding = find_deciding(picks);
    const JtMetric *any = deciding->len ? g_array_index(deciding, JtPick, 0).metric : NULL;
    for (guint i = 0; any && i < any->label_count; i++) {
        const char *name = any->labels[i].name;
        if (all_have(deciding, name) && !is_of_target(picks, name))
            g_ptr_array_add(labels, (void *)name);
    }
    g_ptr_array_sort(labels, compare_names);
    return labels;
}

/* No two sets of values give one key. */
static void write_key(GString *key, const JtMetric *metric, const GPtrArray *labels)
{
    g_string_truncate(key, 0);
    for (guint i = 0; i < labels->len; i++) {
        for (const char *at = jt_metric_label(metric, labels->pdata[i]); *at; at++) {
            if (*at == ',' || *at == '\\')
                g_string_append_c(key, '\\');
            g_string_append_c(key, *at);
        }
        g_string_append_c(key, ',');
    }
}

static char *join_values(const JtMetric *metric, const GPtrArray *labels)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < labels->len; i++) {
        const char *value = jt_metric_label(metric, labels->pdata[i]);
        if (*value && text->len)
            g_string_append_c(text, ' ');
        g_string_append(text, value);
    }
    return g_utf8_make_valid(text->str, -1);
}

static bool has_any_label(const JtMetric *metric, const GPtrArray *labels)
{
    for (guint i = 0; i < labels->len; i++)
        if (*jt_metric_label(metric, labels->pdata[i]))
            return true;
    return false;
}

static void clear_row(void *data)
{
    JtMappedRow *row = data;
    g_free(row->key);
    g_free(row->label_values);
}

/* A capacity alone makes no row: a family can have that for things that it does not measure. */
static void add_row(GArray *rows, const JtSums *sums, const GPtrArray *labels, double shared_capacity)
{
    JtMappedRow row = {0};
    bool is_measured = false;
    for (int field = 0; field < JT_FIELDS; field++) {
        row.values[field] = jt_sums_value(sums, field);
        row.most_series = MAX(row.most_series, sums->counts[field]);
        is_measured |= field != JT_FIELD_CAPACITY && sums->counts[field] > 0;
    }
    if (!is_measured)
        return;
    if (sums->counts[JT_FIELD_CAPACITY] == 0)
        row.values[JT_FIELD_CAPACITY] = shared_capacity;
    g_autoptr(GString) key = g_string_new(NULL);
    write_key(key, sums->first, labels);
    row.key = g_strdup(key->str);
    row.label_values = join_values(sums->first, labels);
    g_array_append_val(rows, row);
}

/* A number, or one series that has none of the rows' labels. */
static double find_shared_capacity(const JtMapping *mapping, const GArray *picks, const GPtrArray *labels)
{
    const JtTerm *term = mapping->terms[JT_FIELD_CAPACITY];
    if (term && !term->selector)
        return term->factor;
    JtSums shared = {0};
    for (guint i = 0; i < picks->len; i++) {
        const JtPick *pick = &g_array_index(picks, JtPick, i);
        if (pick->field == JT_FIELD_CAPACITY && !has_any_label(pick->metric, labels))
            jt_sums_add(&shared, pick);
    }
    return shared.counts[JT_FIELD_CAPACITY] == 1 ? jt_sums_value(&shared, JT_FIELD_CAPACITY) : NAN;
}

/* Of JtSums, in the order of their first series. */
static GPtrArray *add_up(const GArray *picks, const GPtrArray *labels, bool *left_out)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < picks->len; i++) {
        const JtPick *pick = &g_array_index(picks, JtPick, i);
        write_key(key, pick->metric, labels);
        JtSums *sums = g_hash_table_lookup(by_key, key->str);
        if (!sums && all->len == JT_MOST_MAPPED_ROWS) {
            *left_out = true;
            continue;
        }
        if (!sums) {
            sums = g_new0(JtSums, 1);
            sums->first = pick->metric;
            g_ptr_array_add(all, sums);
            g_hash_table_insert(by_key, g_strdup(key->str), sums);
        }
        jt_sums_add(sums, pick);
    }
    return all;
}

GArray *jt_mapping_rows(const JtMapping *mapping, const JtMetricPage *page, bool *left_out)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(JtMappedRow));
    g_array_set_clear_func(rows, clear_row);
    g_autoptr(GArray) picks = pick_all(mapping, page);
    if (picks->len == 0)
        return rows;
    g_autoptr(GPtrArray) labels = choose_labels(mapping, picks);
    bool were_too_many = false;
    g_autoptr(GPtrArray) all = add_up(picks, labels, &were_too_many);
    if (left_out && were_too_many)
        *left_out = true;

    double shared_capacity = find_shared_capacity(mapping, picks, labels);
    for (guint i = 0; i < all->len; i++)
        add_row(rows, all->pdata[i], labels, shared_capacity);
    return rows;
}

static bool has_field(const GArray *picks, JtField field)
{
    for (guint i = 0; i < picks->len; i++)
        if (g_array_index(picks, JtPick, i).field == field)
            return true;
    return false;
}

char *jt_mapping_find_lack(const JtMapping *mapping, const JtMetricPage *page)
{
    static const JtField gauges[] = {JT_FIELD_USED, JT_FIELD_CAPACITY, JT_FIELD_FREE};
    g_autoptr(GArray) picks = pick_all(mapping, page);
    if (picks->len == 0)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++) {
        const JtTerm *term = mapping->terms[gauges[i]];
        if (term && term->selector && !has_field(picks, gauges[i]))
            return g_strdup_printf("the section for '%s' selects no series of %s", mapping->name,
                                   jt_selector_name(term->selector));
    }
    const char *label = find_missing_label(mapping, picks);
    if (label)
        return g_strdup_printf("the section for '%s' names the label %s, which its metrics lack", mapping->name, label);
    return NULL;
}
