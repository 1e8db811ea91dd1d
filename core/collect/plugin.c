#include "core/collect/plugin.h"

int jt_plugins_count(const JtPlugin *const *plugins)
{
    int count = 0;
    while (plugins[count])
        count++;
    return count;
}

int jt_plugins_find(const JtPlugin *const *plugins, const char *id, GError **error)
{
    for (int i = 0; plugins[i]; i++)
        if (g_ascii_strcasecmp(plugins[i]->schema->id, id) == 0 ||
            (plugins[i]->tab.label && g_ascii_strcasecmp(plugins[i]->tab.label, id) == 0))
            return i;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (int i = 0; plugins[i]; i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", plugins[i]->schema->id);
    g_set_error(error, JT_ERROR, JT_ERROR_USAGE, "there is no pane '%s'; the panes are %s", id, ids->str);
    return -1;
}

int jt_plugins_index(const JtPlugin *const *plugins, const JtPlugin *plugin)
{
    for (int i = 0; plugins[i]; i++)
        if (plugins[i] == plugin)
            return i;
    return -1;
}

guint32 jt_plugins_set(const JtPlugin *const *plugins, const JtPlugin *const *chosen)
{
    guint32 panes = 0;
    for (; chosen && *chosen; chosen++) {
        int index = jt_plugins_index(plugins, *chosen);
        if (index >= 0)
            panes |= JT_PANE_BIT(index);
    }
    return panes;
}

void jt_plugins_conclude(const JtPlugin *const *plugins, JtSnapshot *snapshot, JtSpan span)
{
    for (int i = 0; plugins[i]; i++)
        if (plugins[i]->conclude && jt_snapshot_pane(snapshot, plugins[i]->schema))
            plugins[i]->conclude(snapshot, plugins, span);
}

/* One that was only listed has the first pane alone. */
static bool was_open(const JtSnapshot *snapshot, const JtSchema *first)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->schema != first && pane->state != JT_PANE_UNAVAILABLE)
            return true;
    }
    return snapshot->alerts->len > 0;
}

void jt_plugins_conclude_late(const JtPlugin *const *plugins, JtSnapshot *snapshot)
{
    if (snapshot->diagnosis != JT_UNDIAGNOSED || snapshot->closed || !was_open(snapshot, plugins[0]->schema))
        return;
    for (int i = 0; plugins[i]; i++)
        if (plugins[i]->conclude)
            plugins[i]->conclude(snapshot, plugins, JT_NOW);
}

const JtRule *jt_plugins_find_rule(const JtPlugin *const *plugins, const char *id)
{
    for (; *plugins; plugins++)
        for (const JtRule *rule = (*plugins)->rules; rule && rule->id; rule++)
            if (g_ascii_strcasecmp(rule->id, id) == 0)
                return rule;
    return NULL;
}

const JtAction *jt_plugins_find_action(const JtPlugin *const *plugins, const char *id, int *pane, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (*pane = 0; plugins[*pane]; ++*pane) {
        for (const JtAction *action = plugins[*pane]->actions; action && action->id; action++) {
            if (g_strcmp0(action->id, id) == 0)
                return action;
            g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", action->id);
        }
    }
    return jt_fail_null(error, JT_ERROR_USAGE, "there is no action '%.100s'; the actions are %s", id ? id : "",
                        ids->str);
}

static guint32 unnamed_panes(const JtPlugin *const *plugins)
{
    guint32 panes = 0;
    for (int i = 0; plugins[i]; i++)
        if (!jt_plugin_is(plugins[i], JT_ON_REQUEST))
            panes |= JT_PANE_BIT(i);
    return panes;
}

bool jt_plugins_act_in_memory(const JtPlugin *const *plugins, const char *id)
{
    int pane = 0;
    return jt_plugins_find_action(plugins, id, &pane, NULL) && jt_plugin_is(plugins[pane], JT_ACTS_IN_MEMORY);
}

GPtrArray *jt_plugins_choose(const JtPlugin *const *plugins, char **names, JtUnknownPane unknown, guint32 *panes,
                             GError **error)
{
    if (!names || !*names) {
        *panes = unnamed_panes(plugins);
        return jt_plugins_schemas(plugins, *panes);
    }
    *panes = 0;
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_autofree char *joined = g_strjoinv(",", names);
    g_auto(GStrv) words = g_strsplit(*joined ? joined : " ", ",", -1); /* an empty name is a word too */
    for (char **word = words; *word; word++) {
        int pane = jt_plugins_find(plugins, g_strstrip(*word), unknown == JT_UNKNOWN_PANE_FAILS ? error : NULL);
        if (pane < 0 && unknown == JT_UNKNOWN_PANE_FAILS)
            return NULL;
        if (pane < 0 || *panes & JT_PANE_BIT(pane))
            continue;
        g_ptr_array_add(schemas, (void *)plugins[pane]->schema);
        *panes |= JT_PANE_BIT(pane);
    }
    return g_steal_pointer(&schemas);
}

GPtrArray *jt_plugins_schemas(const JtPlugin *const *plugins, guint32 panes)
{
    GPtrArray *schemas = g_ptr_array_new();
    for (int i = 0; plugins[i]; i++)
        if (panes >> i & 1)
            g_ptr_array_add(schemas, (void *)plugins[i]->schema);
    return schemas;
}

bool jt_pane_has_nothing_to_measure(G_GNUC_UNUSED const JtSnapshot *first, const JtTable *pane)
{
    return jt_table_length(pane) == 0 && !pane->partial;
}

bool jt_scene_draw_trend(JtPen *pen, const JtScene *scene, int column, const char *label, double floor, int width)
{
    const JtSeries *series = jt_history_series(scene->history, scene->row, column);
    JtFigure scratch;
    if (jt_row_is_null(scene->row, column))
        return false;
    jt_pen_printf(pen, JT_STYLE_DIM, "%s%s ", pen->x > 1 ? "  " : "", label);
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, floor, width);
    jt_pen_printf(pen, JT_STYLE_STRONG, " %4s", jt_row_display(scene->row, column, &scratch));
    return true;
}
