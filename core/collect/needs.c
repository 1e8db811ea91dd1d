#include "core/collect/needs.h"

bool jt_plugin_needs_pane(const JtPlugin *plugin, const JtPlugin *other)
{
    return plugin->needs.panes && jt_plugins_index(plugin->needs.panes, other) >= 0;
}

guint32 jt_needed_panes(const JtPlugin *const *plugins, guint32 panes, JtTargetState state)
{
    guint32 before = 0;
    while (panes != before) {
        before = panes;
        for (int i = 0; plugins[i]; i++) {
            const JtNeeds *needs = &plugins[i]->needs;
            bool reads_them = state != JT_TARGET_FILE || !needs->panes_only_if_running;
            if (before & JT_PANE_BIT(i) && reads_them)
                panes |= jt_plugins_set(plugins, needs->panes);
        }
    }
    return panes;
}

static bool leads_to(const JtPlugin *const *plugins, int from, int to)
{
    guint32 direct = jt_plugins_set(plugins, plugins[from]->needs.panes);
    return jt_needed_panes(plugins, direct, JT_TARGET_LIVE) & JT_PANE_BIT(to);
}

static bool fail_circle(const JtPlugin *const *plugins, int member, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    for (int i = 0; plugins[i]; i++)
        if (leads_to(plugins, member, i) && leads_to(plugins, i, member))
            g_string_append_printf(ids, "%s%s", ids->len ? ", " : "", plugins[i]->schema->id);
    return jt_fail(error, JT_ERROR_FAILED, "the needs of these panes make a circle: %s. Have one ask a runtime instead",
                   ids->str);
}

bool jt_needs_check(const JtPlugin *const *plugins, GError **error)
{
    for (int i = 0; plugins[i]; i++) {
        for (const JtPlugin *const *needed = plugins[i]->needs.panes; needed && *needed; needed++)
            if (jt_plugins_index(plugins, *needed) < 0)
                return jt_fail(error, JT_ERROR_FAILED, "the pane %s needs %s, which is not in plugins/registry.h",
                               plugins[i]->schema->id, (*needed)->schema->id);
        if (leads_to(plugins, i, i))
            return fail_circle(plugins, i, error);
    }
    return true;
}
