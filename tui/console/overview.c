#include "tui/console/overview.h"

#include "core/model/text.h"

#define MOST_PREVIEWS 4

static int appeal_of(const JtFocus *focus, int pane)
{
    return focus->settings->plugins[pane]->tab.appeal;
}

static bool can_be_previewed(const JtFocus *focus, int pane)
{
    if (appeal_of(focus, pane) < 0 || jt_plugin_is(focus->settings->plugins[pane], JT_ON_REQUEST))
        return false;
    return focus->member->filled & JT_PANE_BIT(pane) && jt_tabs_is_free(focus, pane);
}

JtPaneList jt_overview_previews(const JtFocus *focus)
{
    JtPaneList previews = {0};
    if (!focus->member || !jt_focus_shows(focus, focus->overview))
        return previews;
    guint32 taken = 0;
    while (previews.count < MOST_PREVIEWS) {
        int best = JT_NO_PANE;
        for (int pane = 0; pane < focus->pane_count; pane++) {
            if (taken & JT_PANE_BIT(pane) || jt_focus_shows(focus, pane) || !can_be_previewed(focus, pane))
                continue;
            if (best == JT_NO_PANE || appeal_of(focus, pane) > appeal_of(focus, best))
                best = pane;
        }
        if (best == JT_NO_PANE)
            break;
        taken |= JT_PANE_BIT(best);
        previews.at[previews.count++] = best;
    }
    return previews;
}

guint32 jt_overview_sources(const JtFocus *focus)
{
    if (!focus->member || !jt_focus_shows(focus, focus->overview))
        return 0;
    const JtPlugin *const *plugins = focus->settings->plugins;
    guint32 panes = 0;
    for (const JtOverviewGlance *glance = plugins[focus->overview]->draw.overview->glances; glance->draw; glance++)
        panes |= JT_PANE_BIT(jt_plugins_index(plugins, glance->plugin));
    JtPaneList previews = jt_overview_previews(focus);
    for (int i = 0; i < previews.count; i++)
        panes |= JT_PANE_BIT(previews.at[i]);
    int behind = jt_focus_evidence(focus).pane; /* for the keys that work on its row */
    if (behind != JT_NO_PANE && jt_tabs_is_free(focus, behind))
        panes |= JT_PANE_BIT(behind);
    return panes;
}

static void show_detail(JtFocus *focus)
{
    jt_focus_show_pane(focus, focus->overview);
    focus->page = JT_PAGE_DETAIL;
    focus->page_scroll = 0;
}

void jt_overview_open_finding(JtFocus *focus)
{
    JtView *findings = jt_focus_edit_view(focus);
    jt_view_select(findings, findings->selected); /* pins it, for the way back */
    JtEvidence evidence = jt_focus_evidence(focus);
    if (evidence.pane == JT_NO_PANE || jt_tabs_need(focus, evidence.pane)) {
        show_detail(focus);
        return;
    }
    jt_focus_show_pane(focus, evidence.pane);
    focus->from_overview = true;
    jt_set_text(&focus->awaited_row, evidence.row);
    jt_overview_await_row(focus);
}

static void select_row(JtView *view, const JtTable *table, const JtRow *row)
{
    jt_view_set_table(view, table);
    if (!g_ptr_array_find(view->rows, row, NULL))
        jt_view_set_filter(view, NULL);
    jt_view_select_key(view, row->key);
}

void jt_overview_await_row(JtFocus *focus)
{
    if (!focus->awaited_row || !focus->member)
        return;
    int pane = jt_focus_pane(focus);
    JtView *view = jt_focus_edit_view(focus);
    const JtTable *own = jt_snapshot_pane(focus->member->snapshot, view->schema);
    const JtTable *table = own && focus->fleet->merged[pane] ? focus->fleet->merged[pane] : own;
    const JtRow *row = jt_table_find(table, focus->awaited_row);
    bool is_complete = own && !jt_focus_plugin(focus)->tab.costly;
    if (row) {
        select_row(view, table, row);
        g_clear_pointer(&focus->awaited_row, g_free);
    } else if (is_complete || jt_member_was_asked(focus->member, pane)) {
        show_detail(focus);
    }
}
