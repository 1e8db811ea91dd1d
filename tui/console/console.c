#include "tui/console/console.h"

#include "tui/console/changes.h"
#include "tui/console/draw.h"
#include "tui/console/filtering.h"
#include "tui/console/navigation.h"
#include "tui/console/refresh.h"
#include "tui/console/replay.h"
#include "tui/console/saving.h"
#include "tui/console/spots.h"

#define HISTORY_BYTES (8 << 20)
#define WHEEL_ROWS 3

struct JtConsole {
    const JtSettings *settings;
    const JtKeys *keys;
    JtRecorder *history; /* of the open targets, in memory */
    JtFleet *fleet;

    JtFocus focus;
    JtDialog dialog;
    JtStatusLine status;
    JtReplayCursor replay;
    JtChanges *changes;
    GArray *spots; /* of the last drawing */
};

JtConsole *jt_console_new(const JtSettings *settings, const JtKeys *keys, const JtConsoleStart *start)
{
    JtConsole *console = g_new0(JtConsole, 1);
    console->settings = settings;
    console->keys = keys;
    console->history = jt_recorder_new(NULL, HISTORY_BYTES, settings, NULL);
    JtFleetPlan plan = {
        .targets = start->targets,
        .everything = !start->targets,
        .drawn = true,
        .opening = start->opening,
        .recorder = console->history,
    };
    console->fleet = jt_fleet_new(settings, plan);
    jt_focus_init(&console->focus, console->fleet, start->pane);
    console->status.hint = start->hint;
    console->changes = jt_changes_new(&console->focus, keys, &console->dialog, &console->status);
    console->spots = jt_spots_new();
    return console;
}

void jt_console_free(JtConsole *console)
{
    /* These hold members, so they go before the fleet. */
    jt_changes_free(console->changes);
    jt_dialog_close(&console->dialog);
    jt_focus_clear(&console->focus);

    jt_fleet_free(console->fleet);
    jt_recorder_free(console->history);
    jt_status_dismiss(&console->status);
    g_array_unref(console->spots);
    g_free(console);
}

const JtFocus *jt_console_focus(const JtConsole *console)
{
    return &console->focus;
}

static void take_receipts(JtConsole *console, JtWatch *watch)
{
    for (;;) {
        g_autoptr(JtReceipt) receipt = jt_watch_take_receipt(watch);
        if (!receipt)
            return;
        if (!jt_changes_take_receipt(console->changes, receipt))
            continue;
        console->focus.paused = false; /* or its effect would not show */
        if (!jt_changes_stopped_last(console->changes))
            console->status.hint = NULL;
    }
}

void jt_console_update(JtConsole *console)
{
    JtFleet *fleet = console->fleet;
    JtFocus *focus = &console->focus;
    for (guint i = 0; i < fleet->watches->len; i++)
        take_receipts(console, fleet->watches->pdata[i]);
    if (!focus->paused)
        jt_fleet_update(fleet);
    jt_refresh_focus(focus, jt_dialog_is_open(&console->dialog) ? JT_UNLISTED_KEEP : JT_UNLISTED_DROP);
    jt_saving_report(console->history, &console->status);
    jt_status_expire(&console->status);
    if (jt_focus_timeline(focus))
        jt_replay_play_on(&console->replay, focus->member, console->settings->policy.interval);
    fleet->plan.position = console->replay.position;
    jt_refresh_demand(fleet, focus);
}

JtCursor jt_console_draw(JtConsole *console, JtCanvas *canvas, gint64 time)
{
    JtFocus *focus = &console->focus;
    const JtScreen screen = {
        .keys = console->keys,
        .focus = focus,
        .dialog = &console->dialog,
        .status = &console->status,
        .playing = console->replay.playing,
        .can_undo = jt_changes_can_undo(console->changes),
        .time = time,
    };
    g_array_set_size(console->spots, 0);
    JtDrawn drawn = jt_draw_screen(&screen, canvas, console->spots);
    focus->page_rows = drawn.page_rows;
    focus->page_scroll = drawn.page_scroll;
    for (int half = 0; half < 2; half++)
        if (focus->shown[half] != JT_NO_PANE)
            focus->views[focus->shown[half]].scroll = drawn.scroll[half];
    return drawn.cursor;
}

static void move_in_recording(JtConsole *console, int action)
{
    if (jt_focus_timeline(&console->focus)) {
        jt_replay_act(&console->replay, console->focus.member, action, &console->status);
        return;
    }
    JtFigure save_key = jt_keys_first(console->keys, JT_DO_SAVE);
    jt_status_say(&console->status, JT_STYLE_PLAIN, "That key moves through a recording; %s saves one.", save_key.text);
}

static void toggle_pause(JtConsole *console)
{
    if (jt_focus_timeline(&console->focus))
        move_in_recording(console, JT_DO_PLAY);
    else
        console->focus.paused = !console->focus.paused;
}

static JtConsoleWish do_action(JtConsole *console, int action)
{
    JtFocus *focus = &console->focus;
    if (action == JT_DO_QUIT)
        return JT_CONSOLE_QUIT;
    if (action == JT_DO_REDRAW)
        return JT_CONSOLE_REDRAW;
    if (action == JT_DO_PAUSE)
        toggle_pause(console);
    else if (action == JT_DO_SAVE)
        jt_saving_begin(console->history, focus->member, &console->dialog, &console->status);
    else if (action == JT_DO_FILTER && jt_focus_shows_row(focus))
        jt_filtering_begin(&console->dialog, focus);
    else if (jt_keys_action_changes(action) && jt_focus_shows_row(focus))
        jt_changes_act(console->changes, action);
    else if (jt_keys_action_replays(action))
        move_in_recording(console, action);
    else
        jt_navigate(focus, action);
    return JT_CONSOLE_GO_ON;
}

JtConsoleWish jt_console_key(JtConsole *console, int key)
{
    JtDialog *dialog = &console->dialog;
    jt_status_dismiss(&console->status);
    if (!jt_dialog_is_open(dialog))
        return do_action(console, jt_keys_action(console->keys, key));
    if (dialog->kind == JT_DIALOG_FILTER)
        jt_filtering_key(dialog, jt_focus_edit_view(&console->focus), key);
    else if (dialog->kind == JT_DIALOG_SAVE)
        jt_saving_key(console->history, dialog, &console->status, key);
    else
        jt_changes_key(console->changes, key);
    return JT_CONSOLE_GO_ON;
}

JtConsoleWish jt_console_click(JtConsole *console, int x, int y, JtClick click)
{
    JtFocus *focus = &console->focus;
    const JtSpot *spot = jt_spots_find(console->spots, x, y);
    if (!spot || jt_dialog_is_open(&console->dialog))
        return JT_CONSOLE_GO_ON;
    switch (spot->kind) {
    case JT_SPOT_ACTION:
        return do_action(console, spot->action);
    case JT_SPOT_HEADING:
        jt_navigate_to_heading(focus, spot->half, spot->column);
        break;
    case JT_SPOT_ROWS:
        jt_navigate_to_row(focus, spot->half, y - spot->box.y);
        if (click == JT_DOUBLE_CLICK)
            jt_navigate(focus, JT_DO_OPEN);
        break;
    case JT_SPOT_FINDING:
        if (click == JT_DOUBLE_CLICK) /* its first click has selected it, which may have moved it */
            jt_navigate(focus, JT_DO_OPEN);
        else
            jt_navigate_to_finding(focus, spot->half, spot->row);
        break;
    case JT_SPOT_TIMELINE:
        if (jt_focus_timeline(focus)) {
            double share = (double)(x - spot->box.x) / MAX(spot->box.width - 1, 1);
            jt_replay_seek(&console->replay, focus->member, share);
        }
        break;
    }
    return JT_CONSOLE_GO_ON;
}

void jt_console_wheel(JtConsole *console, int direction)
{
    jt_navigate_by(&console->focus, direction * WHEEL_ROWS);
}

void jt_console_finish_changes(JtConsole *console)
{
    JtDeadline deadline = jt_deadline(console->settings->policy.timeout, NULL);
    console->focus.paused = false;
    do
        jt_console_update(console);
    while (!jt_changes_are_settled(console->changes) && jt_deadline_pause(&deadline));
}
