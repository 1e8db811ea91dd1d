#include "tui/console/tabs.h"

#include "core/model/text.h"

static const JtPlugin *plugin_of(const JtFocus *focus, int pane)
{
    return focus->settings->plugins[pane];
}

static bool is_filled(const JtMember *member, int pane)
{
    return member->filled & JT_PANE_BIT(pane);
}

/* A running target's empty pane may get rows at any moment, and a file has said all. */
static void learn_from(JtMember *member, int pane, const JtPlugin *plugin, const JtTable *table)
{
    const JtSnapshot *snapshot = member->snapshot;
    bool is_plain_file = snapshot->state == JT_TARGET_FILE && !snapshot->timeline;
    bool is_ready = table->state == JT_PANE_OK && !is_plain_file && !plugin->tab.rare;
    bool can_be_switched_on = table->switched_off && snapshot->state == JT_TARGET_LIVE;
    if (table->failed && !table->rows->len)
        return;
    member->learnt |= JT_PANE_BIT(pane);
    if (table->rows->len || is_ready || can_be_switched_on)
        member->filled |= JT_PANE_BIT(pane);
    bool is_lacking = table->state == JT_PANE_UNAVAILABLE || is_plain_file;
    const char *need = table->reason ? table->reason : "the file has none of this";
    if (is_filled(member, pane) || !is_lacking)
        need = NULL;
    if (g_strcmp0(member->needs[pane], need) != 0)
        jt_set_text(&member->needs[pane], need);
}

void jt_tabs_learn(JtFocus *focus)
{
    JtMember *member = focus->member;
    if (!member || !member->open || member->snapshot->closed || !member->served.open)
        return;
    for (int pane = 0; pane < focus->pane_count; pane++) {
        const JtPlugin *plugin = plugin_of(focus, pane);
        const JtTable *table = jt_snapshot_pane(member->snapshot, plugin->schema);
        if (table)
            learn_from(member, pane, plugin, table);
    }
}

bool jt_tabs_is_free(const JtFocus *focus, int pane)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    const JtPlugin *plugin = plugin_of(focus, pane);
    bool is_unidentified = !snapshot->identity.runtime && !focus->member->learnt;
    bool may_be_jvm = is_unidentified || jt_identity_is_jvm(&snapshot->identity);
    if (snapshot->state != JT_TARGET_LIVE || !may_be_jvm || (jt_focus_target_is_metrics(focus) && !snapshot->closed))
        return true;
    return jt_plugin_is(plugin, JT_CONTINUOUS) && !plugin->tab.costly;
}

bool jt_tabs_would_learn(const JtFocus *focus, int pane)
{
    const JtMember *member = focus->member;
    if (!member || jt_plugin_is(plugin_of(focus, pane), JT_ON_REQUEST) || !jt_tabs_is_free(focus, pane))
        return false;
    if (member->snapshot->state == JT_TARGET_FILE) /* it may grow, and a replay moves */
        return !is_filled(member, pane);
    return !(member->learnt & JT_PANE_BIT(pane));
}

static int rank_of(const JtPlugin *plugin)
{
    return plugin->tab.rank ? plugin->tab.rank : JT_MOST_PANES;
}

JtPaneList jt_tabs_order(const JtFocus *focus)
{
    JtPaneList order = {0};
    for (int rank = 1; rank <= JT_MOST_PANES; rank++)
        for (int pane = 0; pane < focus->pane_count; pane++)
            if (rank_of(plugin_of(focus, pane)) == rank)
                order.at[order.count++] = pane;
    return order;
}

/* These have something to show, whatever the target is. */
static bool is_always_filled(const JtFocus *focus, int pane)
{
    if (pane == JT_LIST_PANE || pane == focus->overview)
        return true;
    const JtTable *merged = focus->fleet->merged[pane];
    if (merged)
        return merged->rows->len > 0;
    if (!plugin_of(focus, pane)->editing.describe_threshold)
        return false;
    g_autoptr(GArray) thresholds = jt_thresholds_list(focus->settings->thresholds, NULL);
    return thresholds->len > 0;
}

bool jt_tabs_has_tab(const JtFocus *focus, int pane)
{
    const JtMember *member = focus->member;
    const JtPlugin *plugin = plugin_of(focus, pane);
    if (jt_plugin_is(plugin, JT_ON_REQUEST))
        return false;
    if (is_always_filled(focus, pane) || (member && is_filled(member, pane)))
        return true;
    if (!member || member->needs[pane] || plugin->tab.rare || jt_focus_target_is_metrics(focus))
        return false;
    return member->snapshot->state != JT_TARGET_FILE && jt_identity_is_jvm(&member->snapshot->identity);
}

const char *jt_tabs_need(const JtFocus *focus, int pane)
{
    if (!focus->member || is_always_filled(focus, pane))
        return NULL;
    return focus->member->needs[pane];
}

int jt_tabs_neighbour(const JtFocus *focus, int direction)
{
    JtPaneList order = jt_tabs_order(focus);
    int place = 0;
    while (order.at[place] != jt_focus_pane(focus))
        place++;
    for (int step = 1; step < order.count; step++) {
        int pane = order.at[(place + direction * step + order.count) % order.count];
        bool is_passed_over = jt_plugin_is(plugin_of(focus, pane), JT_ON_REQUEST) || jt_tabs_need(focus, pane);
        if (!is_passed_over && !jt_focus_shows(focus, pane))
            return pane;
    }
    return JT_NO_PANE;
}
