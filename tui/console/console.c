#include "tui/console/console.h"

#include "tui/console/changes.h"
#include "tui/console/dialog.h"
#include "tui/console/replay.h"

#define MESSAGE_US ((gint64)8 * G_USEC_PER_SEC)
#define APPEAL_OF_ROWS 10
#define HISTORY_BYTES (8 << 20)

static void clear_undo(void *data)
{
    JtUndo *undo = data;
    jt_member_hold(&undo->member, NULL);
    json_decref(undo->request);
}

static void clear_pending_change(void *change)
{
    json_decref(((JtPendingChange *)change)->request);
}

JtConsole *jt_console_new(const JtSettings *settings, const JtKeys *keys, GPtrArray *targets, int pane)
{
    JtConsole *console = g_new0(JtConsole, 1);
    console->settings = settings;
    console->keys = keys;
    console->pane_undecided = pane < 0 && targets && targets->len == 1;
    console->shown[0] = console->pane_undecided ? 1 : MAX(pane, 0);
    console->shown[1] = -1;
    console->history = jt_recorder_new(NULL, HISTORY_BYTES, settings, NULL);
    console->fleet = jt_fleet_new(
        settings, (JtFleetPlan){targets, .everything = !targets, .drawn = true, .recorder = console->history});
    console->pane_count = jt_plugins_count(settings->plugins);
    console->views = g_new(JtView, console->pane_count);
    for (int i = 0; i < console->pane_count; i++)
        jt_view_init(&console->views[i], settings->plugins[i]->schema);
    if (console->fleet->members->len) { /* the first that was named */
        jt_view_set_table(console->views, console->fleet->merged[0]);
        jt_view_select_key(console->views,
                           ((const JtMember *)console->fleet->members->pdata[0])->snapshot->identity.id);
    }
    console->undo = g_array_new(FALSE, FALSE, sizeof(JtUndo));
    g_array_set_clear_func(console->undo, clear_undo);
    console->applying = g_array_new(FALSE, FALSE, sizeof(JtPendingChange));
    g_array_set_clear_func(console->applying, clear_pending_change);
    console->spots = g_array_new(FALSE, FALSE, sizeof(JtSpot));
    return console;
}

void jt_console_free(JtConsole *console)
{
    jt_dialog_close(console);
    for (int i = 0; i < console->pane_count; i++)
        jt_view_clear(&console->views[i]);
    g_array_unref(console->undo);
    jt_limits_table_clear(&console->limits);
    jt_fleet_free(console->fleet);
    jt_recorder_free(console->history);
    g_array_unref(console->spots);
    g_array_unref(console->applying);
    g_free(console->views);
    g_free(console->message);
    g_free(console);
}

/* Choosing a pane must cost a running target nothing more. */
static bool is_candidate(const JtPlugin *plugin, bool file)
{
    return plugin->continuous || (file && !plugin->on_request);
}

/* Among a file's panes, those with rows come first. */
static void decide_pane(JtConsole *console)
{
    const JtSnapshot *snapshot = console->member->snapshot;
    bool file = snapshot->state == JT_TARGET_FILE && !snapshot->timeline;
    /* A URL turns out to be a list. */
    if (!console->opened && snapshot->identity.address && (snapshot->closed || console->views[0].rows->len > 1)) {
        jt_console_show_pane(console, 0);
        return;
    }
    int best = 0;
    int most = -1;
    for (int i = 1; !snapshot->closed && i < console->pane_count; i++) {
        const JtPlugin *plugin = console->settings->plugins[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, plugin->schema->id);
        if (!pane && is_candidate(plugin, file) && !jt_member_was_asked(console->member, i))
            return;
        int appeal = plugin->appeal + (file && jt_table_length(pane) ? APPEAL_OF_ROWS : 0);
        if (pane && is_candidate(plugin, file) && (pane->state != JT_PANE_UNAVAILABLE || pane->failed) &&
            appeal > most) {
            best = i;
            most = appeal;
        }
    }
    if (best)
        jt_console_show_pane(console, best);
}

/* A fleet-wide pane shows the selected target's own table when nobody has rows, since that says why. */
static const JtTable *table_for(JtConsole *console, int pane)
{
    const JtTable *merged = console->fleet->merged[pane];
    if (merged && (pane == 0 || (merged->rows->len && console->fleet->members->len > 1)))
        return merged;
    const JtPlugin *plugin = console->settings->plugins[pane];
    const JtTable *own = console->member ? jt_snapshot_pane(console->member->snapshot, plugin->schema->id) : NULL;
    return plugin->describe_threshold ? jt_limits_table(&console->limits, console->settings, plugin, own) : own;
}

/* The selected target is the list's selected row or, in another fleet-wide pane, the owner of that pane's. */
static void select_member(JtConsole *console)
{
    JtView *list = &console->views[0];
    int current = console->shown[console->half];
    if (console->member && !console->member->listed && console->dialog.kind == JT_DIALOG_NONE)
        jt_member_hold(&console->member, NULL);
    jt_view_set_table(list, table_for(console, 0));
    jt_view_select(list, list->selected);
    if (current > 0 && console->fleet->merged[current]) {
        jt_view_set_table(&console->views[current], table_for(console, current));
        const JtMember *owner = jt_fleet_owner(console->fleet, jt_view_row(&console->views[current]));
        if (owner)
            jt_view_select_key(list, owner->snapshot->identity.id);
    }
    JtMember *member = jt_fleet_owner(console->fleet, jt_view_row(list));
    for (int i = 1; member != console->member && i < console->pane_count; i++)
        if (!console->fleet->merged[i])
            jt_view_follow_top(&console->views[i]);
    jt_member_hold(&console->member, member);
}

void jt_console_update(JtConsole *console)
{
    jt_changes_take_answers(console);
    if (!console->paused)
        jt_fleet_update(console->fleet);
    select_member(console);
    if (console->pane_undecided && console->member)
        decide_pane(console);
    jt_replay_update(console);
    guint32 panes = 0;
    guint32 shared = 0;
    for (int i = 1; i < console->pane_count; i++) {
        JtView *view = &console->views[i];
        bool shown = i == console->shown[0] || i == console->shown[1];
        const JtPlugin *plugin = console->settings->plugins[i];
        bool candidate = console->pane_undecided && console->member &&
                         is_candidate(plugin, console->member->snapshot->state == JT_TARGET_FILE &&
                                                  !console->member->snapshot->timeline);
        bool joined = jt_console_method(console) && jt_schema_names_methods(plugin->schema);
        panes |= shown || candidate || joined || plugin->control ? JT_PANE_BIT(i) : 0;
        shared |= shown && plugin->fleet_wide ? JT_PANE_BIT(i) : 0;
        jt_view_set_table(view, shown ? table_for(console, i) : NULL);
    }
    for (guint i = 0; i < console->fleet->members->len; i++) {
        JtMember *member = console->fleet->members->pdata[i];
        member->wanted = member == console->member ? panes : 0;
        member->detail = member == console->member && console->page == JT_PAGE_DETAIL;
    }
    jt_fleet_demand(console->fleet, shared);
    if (console->message_until && g_get_monotonic_time() > console->message_until)
        g_clear_pointer(&console->message, g_free);
}

JtView *jt_console_view(const JtConsole *console)
{
    return &console->views[console->shown[console->half]];
}

JtScene jt_console_scene(const JtConsole *console, int pane)
{
    const JtMember *member = console->member;
    const JtView *view = &console->views[pane];
    if (console->fleet->merged[pane] && jt_fleet_owner(console->fleet, jt_view_row(view)))
        member = jt_fleet_owner(console->fleet, jt_view_row(view));
    return (JtScene){member ? member->snapshot : NULL, member ? jt_member_history(member) : NULL, view->table,
                     jt_view_row(view)};
}

const char *jt_console_method(const JtConsole *console)
{
    const JtView *view = jt_console_view(console);
    const JtRow *row =
        console->page == JT_PAGE_DETAIL && jt_schema_names_methods(view->schema) ? jt_view_row(view) : NULL;
    return row && !console->settings->plugins[console->shown[console->half]]->concerns ? jt_row_name(row) : NULL;
}

void jt_console_show_pane(JtConsole *console, int pane)
{
    console->pane_undecided = false;
    if (console->shown[!console->half] == pane)
        console->half = !console->half;
    console->shown[console->half] = pane;
    console->page = JT_PAGE_PANES;
}

void jt_console_open_target(JtConsole *console)
{
    if (!console->member)
        return;
    console->member->open = console->opened = true;
    console->paused = false;
    if (console->shown[console->half] != 0)
        return;
    bool split = console->shown[1] >= 0;
    jt_console_show_pane(console, split ? console->shown[!console->half] : 1);
    console->pane_undecided = !split;
}

void jt_console_next_target(JtConsole *console)
{
    JtView *list = &console->views[0];
    jt_view_select(list, (list->selected + 1) % MAX(1, (int)list->rows->len));
}

void jt_console_say(JtConsole *console, JtStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(console->message);
    console->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    console->message_style = style;
    console->message_until = style == JT_STYLE_BAD ? 0 : g_get_monotonic_time() + MESSAGE_US;
}
