#include "tui/console/input.h"

#include "tui/console/changes.h"
#include "tui/console/dialog.h"
#include "tui/console/replay.h"

#define WHEEL_ROWS 3
#define FAR_ROWS (G_MAXINT / 2)

static void move(JtConsole *console, int rows)
{
    JtView *view = jt_console_view(console);
    if (console->page != JT_PAGE_PANES)
        console->page_scroll = MAX(0, console->page_scroll + rows); /* drawing knows the other end */
    else if (rows == -FAR_ROWS)
        jt_view_follow_top(view);
    else
        jt_view_select(view, view->selected + rows);
}

static void turn_to(JtConsole *console, JtPage page)
{
    console->page = console->page == page ? JT_PAGE_PANES : page;
    console->page_scroll = 0;
}

static void cycle_pane(JtConsole *console, int direction)
{
    int pane = console->shown[console->half];
    do
        pane = (pane + direction + console->pane_count) % console->pane_count;
    while (pane == console->shown[!console->half] || console->settings->plugins[pane]->on_request);
    jt_console_show_pane(console, pane);
}

static void toggle_split(JtConsole *console)
{
    int current = console->shown[console->half];
    int next = (current + 1) % console->pane_count;
    console->shown[1] = console->shown[1] >= 0 ? -1 : next + console->settings->plugins[next]->on_request;
    console->shown[0] = current;
    console->half = 0;
    jt_console_show_pane(console, current);
}

static void open_selected(JtConsole *console)
{
    JtView *view = jt_console_view(console);
    if (console->page != JT_PAGE_PANES) {
        console->page = JT_PAGE_PANES;
    } else if (view == console->views || (console->member && !console->member->open)) {
        jt_console_open_target(console);
    } else if (jt_view_row(view)) {
        jt_view_select(view, view->selected);
        turn_to(console, JT_PAGE_DETAIL);
    }
}

static void go_back(JtConsole *console)
{
    JtView *view = jt_console_view(console);
    if (console->page != JT_PAGE_PANES)
        console->page = JT_PAGE_PANES;
    else if (view->filter_text)
        jt_view_set_filter(view, NULL);
    else if (console->member && console->member->snapshot->unread > 0)
        console->member->halted = !console->member->halted;
    else if (console->fleet->scanner || console->fleet->members->len > 1 ||
             (console->member && console->member->snapshot->identity.address))
        jt_console_show_pane(console, 0);
}

static bool do_movement(JtConsole *console, int action)
{
    int page = MAX(1, console->page_rows);
    const int distances[] = {
        [JT_DO_UP] = -1,          [JT_DO_DOWN] = 1,          [JT_DO_PAGE_UP] = -page,
        [JT_DO_PAGE_DOWN] = page, [JT_DO_FIRST] = -FAR_ROWS, [JT_DO_LAST] = FAR_ROWS,
    };
    if (action > JT_DO_LAST)
        return false;
    move(console, distances[action]);
    return true;
}

/* The actions on the table or its selected row, which the help page does not show. */
static void do_on_table(JtConsole *console, int action)
{
    JtView *view = jt_console_view(console);
    switch (action) {
    case JT_DO_FILTER:
        console->page = JT_PAGE_PANES;
        jt_dialog_open(console, JT_DIALOG_FILTER, NULL, NULL);
        break;
    case JT_DO_SORT_LEFT:
    case JT_DO_SORT_RIGHT:
        jt_view_shift_sort(view, action == JT_DO_SORT_LEFT ? -1 : 1);
        break;
    case JT_DO_INVERT:
        jt_view_sort_by(view, view->sort == JT_UNSORTED ? view->schema->name : view->sort);
        break;
    case JT_DO_CEILING:
        jt_changes_begin(console, JT_INTENT_SET);
        break;
    case JT_DO_RAISE:
    case JT_DO_LOWER:
        jt_changes_begin(console, action == JT_DO_RAISE ? JT_INTENT_RAISE : JT_INTENT_LOWER);
        break;
    case JT_DO_EXCLUDE:
    case JT_DO_REMOVE:
        jt_changes_begin(console, action == JT_DO_EXCLUDE ? JT_INTENT_EXCLUDE : JT_INTENT_REMOVE);
        break;
    case JT_DO_EXACT:
        jt_changes_ask_exact(console);
        break;
    case JT_DO_UNDO:
        jt_changes_undo(console);
        break;
    case JT_DO_THRESHOLD:
        jt_changes_ask_threshold(console);
        break;
    default:
        break;
    }
}

static void do_action(JtConsole *console, int action)
{
    if (action == JT_DO_NOTHING || do_movement(console, action))
        return;
    switch (action) {
    case JT_DO_NEXT_PANE:
    case JT_DO_PREVIOUS_PANE:
        cycle_pane(console, action == JT_DO_NEXT_PANE ? 1 : -1);
        break;
    case JT_DO_SPLIT:
        toggle_split(console);
        break;
    case JT_DO_OTHER_PANE:
        if (console->shown[1] >= 0)
            jt_console_show_pane(console, console->shown[!console->half]);
        break;
    case JT_DO_NEXT_TARGET:
        jt_console_next_target(console);
        break;
    case JT_DO_OPEN:
        open_selected(console);
        break;
    case JT_DO_BACK:
        go_back(console);
        break;
    case JT_DO_PAUSE:
        if (jt_replay_timeline(console))
            jt_replay_act(console, JT_DO_PLAY);
        else
            console->paused = !console->paused;
        break;
    case JT_DO_SAVE:
        jt_replay_ask_to_save(console);
        break;
    case JT_DO_REDRAW:
        console->redraw = true;
        break;
    case JT_DO_HELP:
    case JT_DO_ALERTS:
        turn_to(console, action == JT_DO_HELP ? JT_PAGE_HELP : JT_PAGE_ALERTS);
        break;
    case JT_DO_QUIT:
        console->quit = true;
        break;
    default:
        if (action >= JT_DO_PANE)
            jt_console_show_pane(console, action - JT_DO_PANE);
        else if (action >= JT_DO_PLAY && action <= JT_DO_LAST_MOMENT)
            jt_replay_act(console, action);

        else if (console->page <= JT_PAGE_DETAIL)
            do_on_table(console, action);
    }
}

void jt_console_key(JtConsole *console, int key)
{
    g_clear_pointer(&console->message, g_free);
    if (console->dialog.kind != JT_DIALOG_NONE)
        jt_dialog_key(console, key);
    else
        do_action(console, jt_keys_action(console->keys, key));
}

void jt_console_click(JtConsole *console, int x, int y, bool twice)
{
    for (guint i = 0; console->dialog.kind == JT_DIALOG_NONE && i < console->spots->len; i++) {
        JtSpot spot = g_array_index(console->spots, JtSpot, i);
        if (x < spot.box.x || x >= spot.box.x + spot.box.width || y < spot.box.y || y >= spot.box.y + spot.box.height)
            continue;
        if (spot.kind == JT_SPOT_ACTION) {
            do_action(console, spot.value);
            return;
        }
        if (spot.kind == JT_SPOT_TIMELINE) {
            jt_replay_seek(console, (double)(x - spot.box.x) / MAX(spot.box.width - 1, 1));
            return;
        }
        console->half = console->shown[spot.half] >= 0 ? spot.half : 0;
        JtView *view = jt_console_view(console);
        if (spot.kind == JT_SPOT_HEADING && spot.value < view->schema->width)
            jt_view_sort_by(view, spot.value);
        else if (spot.kind == JT_SPOT_ROWS)
            jt_view_select(view, view->scroll + y - spot.box.y);
        if (spot.kind == JT_SPOT_ROWS && twice)
            open_selected(console);
        return;
    }
}

void jt_console_wheel(JtConsole *console, int direction)
{
    move(console, direction * WHEEL_ROWS);
}
