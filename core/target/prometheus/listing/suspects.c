#include "core/target/prometheus/listing/suspects.h"

#include "core/collect/alerts.h"

/* The figures move between this query and the next. */
#define NEARLY (1 - JT_ALERT_MARGIN)

typedef struct {
    const JtMapping *mapping;
    const JtScope *scope;
    GPtrArray *signs; /* expressions whose series are the rows under suspicion */
} Case;

/* A figure of each of the mapping's rows, or NULL if it has no such term. */
static char *figure(const Case *about, JtField field, JtReadingKind kind)
{
    const JtTerm *term = about->mapping->terms[field];
    char factor[G_ASCII_DTOSTR_BUF_SIZE];
    if (!term)
        return NULL;
    g_ascii_dtostr(factor, sizeof factor, term->factor);
    if (!term->selector)
        return g_strdup(kind == JT_READ_VALUE ? factor : "0");

    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func(g_free);
    jt_term_add_selectors(term, about->scope->matchers, selectors);
    g_autofree char *series = jt_promql_read(selectors, kind);
    if (about->mapping->labels) {
        g_autoptr(GPtrArray) labels = g_ptr_array_new();
        for (char **label = about->mapping->labels; *label; label++)
            g_ptr_array_add(labels, *label);
        g_autofree char *sum = jt_promql_sum(series, about->scope, labels);
        return g_strdup_printf("(%s * %s)", sum, factor);
    }
    GString *text = g_string_new("(sum without(");
    for (guint i = 0; jt_selector_label(term->selector, i); i++)
        g_string_append_printf(text, "%s,", jt_selector_label(term->selector, i));
    g_string_append_printf(text, ")(%s) * %s)", series, factor);
    return g_string_free(text, FALSE);
}

static bool has_series(const Case *about, JtField field)
{
    return about->mapping->terms[field] && about->mapping->terms[field]->selector;
}

/* A row whose series do not pair up with those of its bound stays under suspicion. */
static void suspect_over(const Case *about, const char *value, const char *bound, double factor)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(number, sizeof number, factor);
    g_ptr_array_add(about->signs, g_strdup_printf("(%s > 0 unless %s / %s <= %s)", value, value, bound, number));
}

static void suspect_all(const Case *about)
{
    for (JtField field = 0; field < JT_FIELDS; field++)
        if (has_series(about, field))
            g_ptr_array_add(about->signs, figure(about, field, JT_READ_VALUE));
}

static char *capacity_of(const Case *about)
{
    g_autofree char *used = figure(about, JT_FIELD_USED, JT_READ_VALUE);
    g_autofree char *room = figure(about, JT_FIELD_FREE, JT_READ_VALUE);
    if (about->mapping->terms[JT_FIELD_CAPACITY] || !used || !room)
        return figure(about, JT_FIELD_CAPACITY, JT_READ_VALUE);
    return g_strdup_printf("(%s + %s)", used, room);
}

static void suspect_full(const Case *about, double level)
{
    g_autofree char *capacity = capacity_of(about);
    if (has_series(about, JT_FIELD_USED) && capacity) {
        g_autofree char *used = figure(about, JT_FIELD_USED, JT_READ_VALUE);
        suspect_over(about, used, capacity, NEARLY * level);
    } else if (has_series(about, JT_FIELD_FREE) && capacity) {
        g_autofree char *room = figure(about, JT_FIELD_FREE, JT_READ_VALUE);
        g_autofree char *used = g_strdup_printf("(%s - %s)", capacity, room);
        suspect_over(about, used, capacity, NEARLY * level);
    }
    if (has_series(about, JT_FIELD_LOST)) {
        g_autofree char *losing = figure(about, JT_FIELD_LOST, JT_READ_RATE);
        g_ptr_array_add(about->signs, g_strdup_printf("(%s > 0)", losing));
    }
}

static void suspect_lapping(const Case *about, double seconds)
{
    g_autofree char *capacity = capacity_of(about);
    if (!capacity || !has_series(about, JT_FIELD_WRITTEN))
        return;
    g_autofree char *writing = figure(about, JT_FIELD_WRITTEN, JT_READ_RATE);
    suspect_over(about, writing, capacity, NEARLY / seconds);
}

static void suspect_churn(const Case *about, double level)
{
    if (!has_series(about, JT_FIELD_WAKEUPS) || !has_series(about, JT_FIELD_WRITES)) {
        suspect_all(about);
        return;
    }
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *waking = figure(about, JT_FIELD_WAKEUPS, JT_READ_SLOW_RATE);
    g_autofree char *writing = figure(about, JT_FIELD_WRITES, JT_READ_SLOW_RATE);
    g_autofree char *bound =
        g_strdup_printf("(%s + %s)", writing, g_ascii_dtostr(number, sizeof number, NEARLY * level));
    suspect_over(about, waking, bound, 1);
}

/* NAN if the rule is switched off. */
static double level_of(const JtSettings *settings, const char *id)
{
    const JtRule *rule = jt_plugins_find_rule(settings->plugins, id);
    return rule ? jt_settings_level(settings, rule) : NAN;
}

typedef struct {
    double full, retention, churn;
    bool all_rings, all_savers; /* a threshold is on a column that no query here works out */
} Levels;

static Levels find_levels(const JtSettings *settings)
{
    Levels levels = {
        .full = level_of(settings, "ring-full"),
        .retention = level_of(settings, "ring-retention"),
        .churn = level_of(settings, "saver-churn"),
    };
    g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, NULL);
    for (guint i = 0; i < thresholds->len; i++) {
        const JtThreshold *threshold = &g_array_index(thresholds, JtThreshold, i);
        const char *column = threshold->schema->columns[threshold->column].id;
        bool is_on_rings = g_str_equal(threshold->schema->id, "rings");
        if (is_on_rings && g_str_equal(column, "occupancy") && !threshold->below)
            levels.full = fmin(levels.full, threshold->level);
        else if (is_on_rings)
            levels.all_rings = true;
        else if (g_str_equal(threshold->schema->id, "savers"))
            levels.all_savers = true;
    }
    return levels;
}

/* Adding up by a label that is misspelt would hide a full queue among the others. */
static void suspect_unlabelled(const Case *about)
{
    const JtMapping *mapping = about->mapping;
    if (mapping->is_built_in || !has_series(about, JT_FIELD_USED))
        return;
    for (char **label = mapping->labels; label && *label; label++) {
        g_autofree char *matchers = g_strdup_printf("%s%s=\"\",", about->scope->matchers, *label);
        JtScope narrower = {.matchers = matchers, .labels = about->scope->labels};
        Case unlabelled = {.mapping = mapping, .scope = &narrower};
        g_ptr_array_add(about->signs, figure(&unlabelled, JT_FIELD_USED, JT_READ_VALUE));
    }
}

static void suspect_ring(const Case *about, const Levels *levels)
{
    if (levels->all_rings) {
        suspect_all(about);
        return;
    }
    suspect_unlabelled(about);
    if (!isnan(levels->full))
        suspect_full(about, levels->full);
    if (about->mapping->overwrites && levels->retention > 0)
        suspect_lapping(about, levels->retention);
}

char *jt_suspects_query(const JtSettings *settings, const JtScope *scope)
{
    const GPtrArray *mappings = jt_mappings_list(settings->policy.mappings);
    Levels levels = find_levels(settings);
    g_autoptr(GPtrArray) signs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < mappings->len; i++) {
        Case about = {.mapping = mappings->pdata[i], .scope = scope, .signs = signs};
        if (about.mapping->kind == JT_MAPS_RING)
            suspect_ring(&about, &levels);
        else if (about.mapping->kind == JT_MAPS_SAVER && levels.all_savers)
            suspect_all(&about);
        else if (about.mapping->kind == JT_MAPS_SAVER && !isnan(levels.churn))
            suspect_churn(&about, levels.churn);
    }
    if (signs->len == 0)
        return NULL;
    g_autofree char *rows = jt_promql_union(signs);
    return jt_promql_sum(rows, scope, NULL);
}
