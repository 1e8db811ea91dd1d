#include "tui/console/focus.h"

#include "core/model/targets_pane.h"

static int find_overview(const JtPlugin *const *plugins)
{
    int pane = 0;
    while (!plugins[pane]->draw.overview)
        pane++;
    return pane;
}

void jt_focus_init(JtFocus *focus, const JtFleet *fleet, int pane)
{
    const JtSettings *settings = fleet->settings;
    *focus = (JtFocus){
        .settings = settings,
        .fleet = fleet,
        .pane_count = jt_plugins_count(settings->plugins),
        .overview = find_overview(settings->plugins),
        .shown = {pane, JT_NO_PANE},
    };
    if (pane == JT_NO_PANE) {
        focus->pane_undecided = fleet->members->len == 1;
        focus->shown[0] = focus->pane_undecided ? focus->overview : JT_LIST_PANE;
    }
    focus->views = g_new(JtView, focus->pane_count);
    for (int i = 0; i < focus->pane_count; i++)
        jt_view_init(&focus->views[i], settings->plugins[i]->schema);
    if (fleet->members->len) {
        const JtMember *first = fleet->members->pdata[0];
        JtView *list = &focus->views[JT_LIST_PANE];
        jt_view_set_table(list, fleet->merged[JT_LIST_PANE]);
        jt_view_select_key(list, first->snapshot->identity.id);
    }
}

void jt_focus_clear(JtFocus *focus)
{
    for (int i = 0; i < focus->pane_count; i++)
        jt_view_clear(&focus->views[i]);
    g_free(focus->views);
    g_free(focus->awaited_row);
    jt_limits_table_clear(&focus->limits);
    jt_member_hold(&focus->member, NULL);
}

int jt_focus_pane(const JtFocus *focus)
{
    return focus->shown[focus->half];
}

const JtPlugin *jt_focus_plugin(const JtFocus *focus)
{
    return focus->settings->plugins[jt_focus_pane(focus)];
}

const JtView *jt_focus_view(const JtFocus *focus)
{
    return &focus->views[jt_focus_pane(focus)];
}

JtView *jt_focus_edit_view(JtFocus *focus)
{
    return &focus->views[jt_focus_pane(focus)];
}

int jt_focus_other_pane(const JtFocus *focus)
{
    return focus->shown[!focus->half];
}

bool jt_focus_is_split(const JtFocus *focus)
{
    return focus->shown[1] != JT_NO_PANE;
}

bool jt_focus_shows(const JtFocus *focus, int pane)
{
    return pane == focus->shown[0] || pane == focus->shown[1];
}

bool jt_focus_shows_row(const JtFocus *focus)
{
    return focus->page == JT_PAGE_PANES || focus->page == JT_PAGE_DETAIL;
}

bool jt_focus_would_open_target(const JtFocus *focus)
{
    return jt_focus_pane(focus) == JT_LIST_PANE || (focus->member && !focus->member->open);
}

bool jt_focus_has_overview(const JtFocus *focus)
{
    const JtMember *member = focus->member;
    return member && member->open && member->snapshot->panes->len > 0;
}

const JtSnapshot *jt_focus_snapshot(const JtFocus *focus)
{
    return focus->member ? focus->member->snapshot : NULL;
}

bool jt_focus_target_is(const JtFocus *focus, JtTargetState state)
{
    return focus->member && focus->member->snapshot->state == state;
}

bool jt_focus_target_is_metrics(const JtFocus *focus)
{
    return jt_target_row_is_from_metrics(
        jt_snapshot_first_row(jt_focus_snapshot(focus), focus->views[JT_LIST_PANE].schema));
}

const JtTimeline *jt_focus_timeline(const JtFocus *focus)
{
    return focus->member ? focus->member->snapshot->timeline : NULL;
}

JtScene jt_focus_scene(const JtFocus *focus, int pane)
{
    const JtView *view = &focus->views[pane];
    JtScene scene = {.pane = view->table, .row = jt_view_row(view)};
    const JtMember *member = NULL;
    if (focus->fleet->merged[pane])
        member = jt_fleet_owner(focus->fleet, scene.row);
    if (!member)
        member = focus->member;
    if (member) {
        scene.snapshot = member->snapshot;
        scene.history = jt_member_history(member);
    }
    return scene;
}

const char *jt_focus_method(const JtFocus *focus)
{
    const JtView *view = jt_focus_view(focus);
    const JtRow *row = jt_view_row(view);
    if (focus->page != JT_PAGE_DETAIL || !row)
        return NULL;
    if (jt_focus_pane(focus) == focus->overview)
        return jt_role_text(row, JT_ROLE_METHOD);
    if (!jt_schema_names_methods(view->schema) || jt_plugin_is(jt_focus_plugin(focus), JT_LISTS_PATTERNS))
        return NULL;
    return jt_row_name(row);
}

bool jt_focus_is_on_threshold(const JtFocus *focus)
{
    JtThreshold threshold;
    return jt_limits_threshold_of(focus->settings, jt_view_row(jt_focus_view(focus)), &threshold);
}

JtEvidence jt_focus_evidence(const JtFocus *focus)
{
    const JtPlugin *const *plugins = focus->settings->plugins;
    const JtRow *row = jt_view_row(&focus->views[focus->overview]);
    JtFindingCard finding = row ? plugins[focus->overview]->draw.overview->finding(row) : (JtFindingCard){0};
    int pane = finding.pane ? jt_plugins_find(plugins, finding.pane, NULL) : JT_NO_PANE;
    if (pane < 0 || pane == focus->overview)
        return (JtEvidence){.pane = JT_NO_PANE};
    return (JtEvidence){.pane = pane, .row = finding.row};
}

JtScene jt_focus_control_scene(const JtFocus *focus)
{
    JtScene scene = jt_focus_scene(focus, jt_focus_pane(focus));
    if (jt_focus_pane(focus) != focus->overview)
        return scene;
    JtEvidence evidence = jt_focus_evidence(focus);
    if (!evidence.row)
        return scene;
    JtScene behind = scene;
    behind.pane = jt_snapshot_pane(scene.snapshot, focus->views[evidence.pane].schema);
    behind.row = jt_table_find(behind.pane, evidence.row);
    return jt_role_text(behind.row, JT_ROLE_KNOB) ? behind : scene;
}

const JtControl *jt_focus_control(const JtFocus *focus, JtIntent intent)
{
    JtScene scene = jt_focus_control_scene(focus);
    if (!scene.snapshot || !scene.pane || jt_focus_is_on_threshold(focus))
        return NULL;
    for (int i = 0; i < focus->pane_count; i++) {
        const JtControl *control = focus->settings->plugins[i]->editing.control;
        if (control && control->applies(&scene, intent))
            return control;
    }
    return NULL;
}

const JtStopping *jt_focus_stopping(const JtFocus *focus)
{
    for (int i = 0; focus->member && i < focus->pane_count; i++)
        if (focus->settings->plugins[i]->stopping)
            return focus->settings->plugins[i]->stopping;
    return NULL;
}

void jt_focus_show_pane(JtFocus *focus, int pane)
{
    focus->pane_undecided = false;
    focus->from_overview = false;
    g_clear_pointer(&focus->awaited_row, g_free);
    if (jt_focus_other_pane(focus) == pane)
        focus->half = !focus->half;
    focus->shown[focus->half] = pane;
    focus->page = JT_PAGE_PANES;
}
