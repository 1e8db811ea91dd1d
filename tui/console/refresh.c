#include "tui/console/refresh.h"

#include "core/model/targets_pane.h"
#include "tui/console/overview.h"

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
    if (focus->fleet->census.total)
        jt_view_prefer_sort(list, JT_TARGETS_SEVERITY);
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

/* A URL or a file may hold one target or many, which only its first answer tells. */
static void decide_pane(JtFocus *focus)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    bool several = focus->views[JT_LIST_PANE].rows->len > 1;
    if ((snapshot->closed || several) && !focus->opened)
        jt_focus_show_pane(focus, JT_LIST_PANE);
    else if (focus->member->learnt)
        focus->pane_undecided = false;
}

static void fill_views(JtFocus *focus)
{
    JtPaneList previews = jt_overview_previews(focus);
    guint32 previewed = 0;
    for (int i = 0; i < previews.count; i++)
        previewed |= JT_PANE_BIT(previews.at[i]);
    for (int pane = JT_LIST_PANE + 1; pane < focus->pane_count; pane++) {
        JtView *view = &focus->views[pane];
        const JtTable *table = NULL;
        if (jt_focus_shows(focus, pane))
            table = table_for(focus, pane);
        else if (previewed & JT_PANE_BIT(pane))
            table = jt_snapshot_pane(jt_focus_snapshot(focus), view->schema);
        jt_view_set_table(view, table);
    }
}

void jt_refresh_focus(JtFocus *focus, JtUnlisted unlisted)
{
    if (focus->member && !focus->member->listed && unlisted == JT_UNLISTED_DROP)
        jt_member_hold(&focus->member, NULL);
    jt_overview_await_row(focus);
    select_member(focus, find_selected_member(focus));
    jt_tabs_learn(focus);
    if (focus->pane_undecided && focus->member)
        decide_pane(focus);
    fill_views(focus);
}

/* Whether the selected target is asked for a pane. */
static bool is_wanted(const JtFocus *focus, int pane)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    if (jt_focus_shows(focus, pane) || plugin->editing.control || jt_tabs_would_learn(focus, pane))
        return true;
    return jt_focus_method(focus) && jt_schema_names_methods(plugin->schema);
}

void jt_refresh_demand(JtFleet *fleet, const JtFocus *focus)
{
    guint32 of_selected = jt_overview_sources(focus) & ~JT_PANE_BIT(JT_LIST_PANE);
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
