#include "core/target/prometheus/rebuilt.h"

#include "core/model/metric_name.h"
#include "core/model/text.h"

typedef struct {
    const JtMetricPage *page;
    const JtMetric *own; /* a series with no label but the JVM's and Prometheus's; or NULL */
    const char *id;
} Scrape;

static const JtMetric *first_series(const JtMetricPage *page, const char *name)
{
    const GArray *family = jt_metric_page_find(page, name);
    return family ? &g_array_index(family, JtMetric, 0) : NULL;
}

/* Where Prometheus has a label of the same name, as `instance`, it renames the row's. NULL if the row has none. */
static const char *row_label(const Scrape *scrape, const JtMetric *metric, const char *name)
{
    bool is_taken = scrape->own && *jt_metric_label(scrape->own, name);
    g_autofree char *renamed = g_strconcat("exported_", name, NULL);
    const char *value = jt_metric_label(metric, is_taken ? renamed : name);
    return *value ? value : NULL;
}

static double pane_figure(const Scrape *scrape, const char *name, const JtSchema *schema)
{
    const GArray *family = jt_metric_page_find(scrape->page, name);
    for (guint i = 0; family && i < family->len; i++) {
        const JtMetric *metric = &g_array_index(family, JtMetric, i);
        if (g_strcmp0(row_label(scrape, metric, "pane"), schema->id) == 0)
            return metric->value;
    }
    return NAN;
}

/* The key has the JVM's id, since some panes show the rows of all targets together. */
static char *row_key(const Scrape *scrape, const JtSchema *schema, const JtMetric *metric)
{
    GString *key = g_string_new(scrape->id);
    for (int column = 0; column < schema->width; column++) {
        if (!jt_column_is_label(schema, column))
            continue;
        const char *text = row_label(scrape, metric, schema->columns[column].id);
        g_string_append_printf(key, " %s", text ? text : "-");
    }
    return g_string_free(key, FALSE);
}

/* NULL for a series that names no row. */
static JtRow *find_or_add_row(const Scrape *scrape, JtTable *table, GHashTable *by_key, const JtMetric *metric)
{
    const JtSchema *schema = table->schema;
    if (!row_label(scrape, metric, schema->columns[schema->name].id))
        return NULL;
    g_autofree char *key = row_key(scrape, schema, metric);
    JtRow *row = g_hash_table_lookup(by_key, key);
    if (row)
        return row;
    row = jt_table_add(table, key);
    g_hash_table_insert(by_key, g_steal_pointer(&key), row);
    for (int column = 0; column < schema->width; column++)
        if (jt_column_is_label(schema, column))
            jt_row_set_text(row, column, row_label(scrape, metric, schema->columns[column].id));
    return row;
}

static void add_rows(const Scrape *scrape, JtTable *table)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int column = 0; column < table->schema->width; column++) {
        g_autofree char *name = jt_column_metric_name(table->schema, column);
        const GArray *family = name ? jt_metric_page_find(scrape->page, name) : NULL;
        for (guint i = 0; family && i < family->len; i++) {
            const JtMetric *metric = &g_array_index(family, JtMetric, i);
            JtRow *row = find_or_add_row(scrape, table, by_key, metric);
            if (row && isfinite(metric->value))
                jt_row_set(row, column, metric->value);
        }
    }
}

/* NULL if the series say nothing of the pane. */
static JtTable *rebuild_pane(const Scrape *scrape, const JtSchema *schema)
{
    if (pane_figure(scrape, "jittop_pane_up", schema) == 0) {
        JtTable *unread = jt_table_new_without_data(schema, NULL, "its server could not read this pane");
        unread->failed = true;
        return unread;
    }
    g_autoptr(JtTable) table = jt_table_new(schema);
    add_rows(scrape, table);
    double rows = pane_figure(scrape, "jittop_pane_rows", schema);
    if (table->rows->len == 0 && rows != 0)
        return NULL;
    if (rows > table->rows->len)
        table->partial = g_strdup_printf("only the top %u of %s rows", table->rows->len, jt_format(JT_ID, rows).text);
    return g_steal_pointer(&table);
}

/* Its series have no labels of the row's. */
static JtTable *rebuild_targets(const Scrape *scrape, const JtRow *listed)
{
    g_autoptr(JtRow) row = jt_row_copy(listed);
    for (int column = 0; column < row->schema->width; column++) {
        g_autofree char *name = jt_column_metric_name(row->schema, column);
        if (!name)
            continue;
        const JtMetric *metric = first_series(scrape->page, name);
        jt_row_set(row, column, metric && isfinite(metric->value) ? metric->value : NAN);
    }
    JtTable *table = jt_table_new(row->schema);
    jt_table_share(table, row);
    return table;
}

static const JtSchema *pane_of_rule(const JtPlugin *const *plugins, const char *id)
{
    for (; *plugins; plugins++)
        for (const JtRule *rule = (*plugins)->rules; rule && rule->id; rule++)
            if (g_str_equal(rule->id, id))
                return (*plugins)->schema;
    return NULL;
}

/* So that a finding leads to its figures. */
static void link_alert(JtAlert *alert, const JtSnapshot *snapshot, const JtPlugin *const *plugins)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, pane_of_rule(plugins, alert->rule));
    for (guint i = 0; i < jt_table_length(pane); i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (g_strcmp0(jt_row_name(row), alert->subject) == 0) {
            jt_set_text(&alert->pane, pane->schema->id);
            jt_set_text(&alert->row, row->key);
            return;
        }
    }
}

JtSnapshot *jt_rebuild_snapshot(const JtMetricPage *page, const JtSnapshot *listed, const JtPlugin *const *plugins)
{
    Scrape scrape = {.page = page, .own = first_series(page, "jittop_target_up"), .id = listed->identity.id};
    JtSnapshot *snapshot = jt_snapshot_copy(listed);
    const JtRow *described = jt_snapshot_first_row(listed, plugins[0]->schema);
    if (described)
        jt_snapshot_put_pane(snapshot, rebuild_targets(&scrape, described));
    for (int i = 1; plugins[i]; i++) {
        const JtSchema *schema = plugins[i]->schema;
        bool has_metrics = jt_plugin_is(plugins[i], JT_CONTINUOUS) && !schema->fleeting;
        JtTable *pane = has_metrics ? rebuild_pane(&scrape, schema) : NULL;
        if (pane)
            jt_snapshot_put_pane(snapshot, pane);
    }
    for (guint i = 0; i < snapshot->alerts->len; i++)
        link_alert(snapshot->alerts->pdata[i], snapshot, plugins);
    return snapshot;
}
