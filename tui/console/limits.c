#include "tui/console/limits.h"

#define KEY_PREFIX "threshold "

static char *key_of(const JtThreshold *threshold)
{
    return g_strconcat(KEY_PREFIX, threshold->schema->id, ".", threshold->schema->columns[threshold->column].id, NULL);
}

static bool same_thresholds(const GArray *left, const GArray *right)
{
    if (left->len != right->len)
        return false;
    for (guint i = 0; i < left->len; i++) {
        const JtThreshold *a = &g_array_index(left, JtThreshold, i);
        const JtThreshold *b = &g_array_index(right, JtThreshold, i);
        if (a->schema != b->schema || a->column != b->column || a->below != b->below || a->level != b->level)
            return false;
    }
    return true;
}

const JtTable *jt_limits_table(JtLimitsTable *limits, const JtSettings *settings, const JtPlugin *plugin,
                               const JtTable *own)
{
    g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, NULL);
    if (thresholds->len == 0)
        return own;
    if (limits->table && limits->own == own && same_thresholds(limits->thresholds, thresholds))
        return limits->table;
    jt_limits_table_clear(limits);
    limits->own = own ? jt_table_ref(own) : NULL;
    limits->thresholds = g_array_ref(thresholds);
    limits->table = jt_table_new(plugin->schema);
    for (guint i = 0; i < jt_table_length(own); i++)
        jt_table_share(limits->table, jt_table_row(own, i));
    if (own && own->state != JT_PANE_OK)
        limits->table->partial =
            g_strconcat(own->schema->id, " are ", jt_pane_state_name(own->state), ": ", own->reason, NULL);
    for (guint i = 0; i < thresholds->len; i++) {
        const JtThreshold *threshold = &g_array_index(thresholds, JtThreshold, i);
        g_autofree char *key = key_of(threshold);
        const char *name = key + sizeof KEY_PREFIX - 1;
        JtUnit unit = threshold->schema->columns[threshold->column].unit;
        JtRow *row = jt_table_add(limits->table, key);
        plugin->editing.describe_threshold(row, name, threshold->below, unit, threshold->level);
    }
    return limits->table;
}

void jt_limits_table_clear(JtLimitsTable *limits)
{
    g_clear_pointer(&limits->own, jt_table_unref);
    g_clear_pointer(&limits->thresholds, g_array_unref);
    g_clear_pointer(&limits->table, jt_table_unref);
}

bool jt_limits_threshold_of(const JtSettings *settings, const JtRow *row, JtThreshold *threshold)
{
    if (!row || !g_str_has_prefix(row->key, KEY_PREFIX))
        return false;
    g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, NULL);
    for (guint i = 0; i < thresholds->len; i++) {
        *threshold = g_array_index(thresholds, JtThreshold, i);
        g_autofree char *key = key_of(threshold);
        if (g_str_equal(key, row->key))
            return true;
    }
    return false;
}
