#include "tui/console/refresh.h"

#define APPEAL_OF_ROWS 10

/* A fleet-wide pane shows the selected target's own table when nobody has rows, since that says why. */
static const JtTable *table_for(JtFocus *focus, int pane)
{
    const JtTable *merged = focus->fleet->merged[pane];
    if (merged && pane == JT_LIST_PANE)
        return merged;
    if (merged && merged->rows->len && focus->fleet->members->len > 1)
        return merged;
    const JtPlugin *plugin = focus->settings->plugins[pane];
    const JtTable *own = jt_snapshot_pane(jt_focus_snapshot(focus), plugin->schema);
    if (plugin->editing.describe_threshold)
        return jt_limits_table(&focus->limits, focus->settings, plugin, own);
    return own;
}

/* The selected target is the list's selected row or, in another fleet-wide pane, the owner of that pane's. */
static JtMember *find_selected_member(JtFocus *focus)
{
    JtView *list = &focus->views[JT_LIST_PANE];
    jt_view_set_table(list, table_for(focus, JT_LIST_PANE));
    jt_view_select(list, list->selected);
    int pane = jt_focus_pane(focus);
    if (pane != JT_LIST_PANE && focus->fleet->merged[pane]) {
        JtView *view = &focus->views[pane];
        jt_view_set_table(view, table_for(focus, pane));
        const JtMember *owner = jt_fleet_owner(focus->fleet, jt_view_row(view));
        if (owner)
            jt_view_select_key(list, owner->snapshot->identity.id);
    }
    return jt_fleet_owner(focus->fleet, jt_view_row(list));
}

/* The panes that are one target's own begin at the top for another. */
static void select_member(JtFocus *focus, JtMember *member)
{
    if (member == focus->member)
        return;
    for (int pane = JT_LIST_PANE + 1; pane < focus->pane_count; pane++)
        if (!focus->fleet->merged[pane])
            jt_view_follow_top(&focus->views[pane]);
    jt_member_hold(&focus->member, member);
}

static bool is_plain_file(const JtSnapshot *snapshot)
{
    return snapshot->state == JT_TARGET_FILE && !snapshot->timeline;
}

/* Choosing a pane must cost a running target nothing more. */
static bool is_candidate(const JtPlugin *plugin, const JtSnapshot *snapshot)
{
    if (plugin->tab.appeal < 0)
        return false;
    return jt_plugin_is(plugin, JT_CONTINUOUS) || (is_plain_file(snapshot) && !jt_plugin_is(plugin, JT_ON_REQUEST));
}

/* JT_NO_PANE while a candidate has yet to come, or none is available. Among a file's, those with rows come first. */
static int most_appealing_pane(const JtFocus *focus)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    int best = JT_NO_PANE;
    int best_appeal = -1;
    for (int pane = JT_LIST_PANE + 1; pane < focus->pane_count; pane++) {
        const JtPlugin *plugin = focus->settings->plugins[pane];
        if (!is_candidate(plugin, snapshot))
            continue;
        const JtTable *table = jt_snapshot_pane(snapshot, plugin->schema);
        if (!table && !jt_member_was_asked(focus->member, pane))
            return JT_NO_PANE;
        if (!table || (table->state == JT_PANE_UNAVAILABLE && !table->failed))
            continue;
        int appeal = plugin->tab.appeal;
        if (is_plain_file(snapshot) && table->rows->len)
            appeal += APPEAL_OF_ROWS;
        if (appeal > best_appeal) {
            best = pane;
            best_appeal = appeal;
        }
    }
    return best;
}

static void decide_pane(JtFocus *focus)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    bool several = focus->views[JT_LIST_PANE].rows->len > 1;
    bool url_is_a_list = snapshot->identity.address && (snapshot->closed || several);
    int pane = JT_NO_PANE;
    if (url_is_a_list && !focus->opened)
        pane = JT_LIST_PANE;
    else if (!snapshot->closed)
        pane = most_appealing_pane(focus);
    if (pane != JT_NO_PANE)
        jt_focus_show_pane(focus, pane);
}

void jt_refresh_focus(JtFocus *focus, JtUnlisted unlisted)
{
    if (focus->member && !focus->member->listed && unlisted == JT_UNLISTED_DROP)
        jt_member_hold(&focus->member, NULL);
    select_member(focus, find_selected_member(focus));
    if (focus->pane_undecided && focus->member)
        decide_pane(focus);
    for (int pane = JT_LIST_PANE + 1; pane < focus->pane_count; pane++) {
        const JtTable *table = jt_focus_shows(focus, pane) ? table_for(focus, pane) : NULL;
        jt_view_set_table(&focus->views[pane], table);
    }
}

/* Whether the selected target is asked for a pane. */
static bool is_wanted(const JtFocus *focus, int pane)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    if (jt_focus_shows(focus, pane) || plugin->editing.control)
        return true;
    if (focus->pane_undecided && focus->member && is_candidate(plugin, focus->member->snapshot))
        return true;
    return jt_focus_method(focus) && jt_schema_names_methods(plugin->schema);
}

void jt_refresh_demand(JtFleet *fleet, const JtFocus *focus)
{
    guint32 of_selected = 0;
    guint32 of_all = 0;
    for (int pane = JT_LIST_PANE + 1; pane < focus->pane_count; pane++) {
        if (is_wanted(focus, pane))
            of_selected |= JT_PANE_BIT(pane);
        if (jt_focus_shows(focus, pane) && jt_plugin_is(focus->settings->plugins[pane], JT_FLEET_WIDE))
            of_all |= JT_PANE_BIT(pane);
    }
    for (guint i = 0; i < fleet->members->len; i++) {
        JtMember *member = fleet->members->pdata[i];
        bool selected = member == focus->member;
        member->wanted = selected ? of_selected : 0;
        member->detail = selected && focus->page == JT_PAGE_DETAIL;
    }
    jt_fleet_demand(fleet, of_all);
}
