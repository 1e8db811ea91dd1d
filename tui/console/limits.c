#include "tui/console/limits.h"

#define KEY_PREFIX "threshold "

static char *key_of(const JtThreshold *threshold)
{
    return g_strconcat(KEY_PREFIX, threshold->schema->id, ".", threshold->schema->columns[threshold->column].id, NULL);
}

const JtTable *jt_limits_table(JtLimitsTable *limits, const JtSettings *settings, const JtPlugin *plugin,
                               const JtTable *own)
{
    g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, NULL);
    if (thresholds->len == 0)
        return own;
    if (limits->table && limits->own == own)
        return limits->table;
    jt_limits_table_clear(limits);
    limits->own = own ? jt_table_ref(own) : NULL;
    limits->table = jt_table_new(plugin->schema);
    for (guint i = 0; i < jt_table_length(own); i++)
        jt_table_share(limits->table, jt_table_row(own, i));
    if (own && own->state != JT_PANE_OK)
        limits->table->partial =
            g_strconcat(own->schema->id, " are ", jt_pane_state_name(own->state), ": ", own->reason, NULL);
    for (guint i = 0; i < thresholds->len; i++) {
        const JtThreshold *threshold = &g_array_index(thresholds, JtThreshold, i);
        g_autofree char *key = key_of(threshold);
        plugin->describe_threshold(jt_table_add(limits->table, key), key + sizeof KEY_PREFIX - 1, threshold->below,
                                   threshold->schema->columns[threshold->column].unit, threshold->level);
    }
    return limits->table;
}

void jt_limits_table_clear(JtLimitsTable *limits)
{
    g_clear_pointer(&limits->own, jt_table_unref);
    g_clear_pointer(&limits->table, jt_table_unref);
}

bool jt_limits_threshold_of(const JtSettings *settings, const JtRow *row, JtThreshold *threshold)
{
    g_autoptr(GArray) thresholds =
        row && g_str_has_prefix(row->key, KEY_PREFIX) ? jt_thresholds_list(settings->thresholds, NULL) : NULL;
    for (guint i = 0; thresholds && i < thresholds->len; i++) {
        *threshold = g_array_index(thresholds, JtThreshold, i);
        g_autofree char *key = key_of(threshold);
        if (g_str_equal(key, row->key))
            return true;
    }
    return false;
}
