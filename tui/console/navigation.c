#include "tui/console/navigation.h"

#include "tui/console/overview.h"
#include "tui/console/pane_list.h"

/* Past the end of any table or page. */
#define FAR_ROWS (G_MAXINT / 2)

void jt_navigate_by(JtFocus *focus, int rows)
{
    JtView *view = jt_focus_edit_view(focus);
    if (focus->page == JT_PAGE_PANES)
        jt_view_select(view, view->selected + rows);
    else if (focus->page == JT_PAGE_PANE_LIST)
        jt_pane_list_move(focus, rows);
    else
        focus->page_scroll = MAX(0, focus->page_scroll + rows); /* drawing knows the other end */
}

static void move_to_first(JtFocus *focus)
{
    if (focus->page == JT_PAGE_PANES)
        jt_view_follow_top(jt_focus_edit_view(focus));
    else
        jt_navigate_by(focus, -FAR_ROWS);
}

static void toggle_page(JtFocus *focus, JtPage page)
{
    focus->page = focus->page == page ? JT_PAGE_PANES : page;
    focus->page_scroll = 0;
}

static void cycle_pane(JtFocus *focus, int direction)
{
    int pane = jt_tabs_neighbour(focus, direction);
    jt_focus_show_pane(focus, pane == JT_NO_PANE ? jt_focus_pane(focus) : pane);
}

static void toggle_pane_list(JtFocus *focus)
{
    focus->listed_pane = jt_focus_pane(focus);
    toggle_page(focus, JT_PAGE_PANE_LIST);
}

static void toggle_split(JtFocus *focus)
{
    int current = jt_focus_pane(focus);
    int next = jt_tabs_neighbour(focus, 1);
    focus->shown[1] = jt_focus_is_split(focus) ? JT_NO_PANE : next;
    focus->shown[0] = current;
    focus->half = 0;
    jt_focus_show_pane(focus, current);
}

static void select_next_target(JtFocus *focus)
{
    JtView *list = &focus->views[JT_LIST_PANE];
    int count = MAX(1, (int)list->rows->len);
    g_clear_pointer(&focus->awaited_row, g_free);
    jt_view_select(list, (list->selected + 1) % count);
}

/* Allows attaching to the selected target. From the list of targets, also moves to its overview. */
static void open_target(JtFocus *focus)
{
    if (!focus->member)
        return;
    focus->member->open = true;
    focus->opened = true;
    focus->paused = false;
    if (jt_focus_pane(focus) != JT_LIST_PANE)
        return;
    jt_focus_show_pane(focus, jt_focus_is_split(focus) ? jt_focus_other_pane(focus) : focus->overview);
}

static void open_selected(JtFocus *focus)
{
    JtView *view = jt_focus_edit_view(focus);
    if (focus->page == JT_PAGE_PANE_LIST) {
        jt_focus_show_pane(focus, focus->listed_pane);
    } else if (focus->page != JT_PAGE_PANES) {
        focus->page = JT_PAGE_PANES;
    } else if (jt_focus_would_open_target(focus)) {
        open_target(focus);
    } else if (jt_view_row(view) && jt_focus_pane(focus) == focus->overview) {
        jt_overview_open_finding(focus);
    } else if (jt_view_row(view)) {
        jt_view_select(view, view->selected); /* pins it, so that the detail stays on this row */
        toggle_page(focus, JT_PAGE_DETAIL);
    }
}

static bool may_have_other_targets(const JtFocus *focus)
{
    const JtSnapshot *snapshot = jt_focus_snapshot(focus);
    return focus->fleet->scanner || focus->fleet->members->len > 1 || (snapshot && snapshot->identity.address);
}

static void go_back(JtFocus *focus)
{
    JtView *view = jt_focus_edit_view(focus);
    if (focus->page != JT_PAGE_PANES)
        focus->page = JT_PAGE_PANES;
    else if (view->filter_text)
        jt_view_set_filter(view, NULL);
    else if (focus->from_overview)
        jt_focus_show_pane(focus, focus->overview);
    else if (focus->member && focus->member->snapshot->unread > 0)
        focus->member->halted = !focus->member->halted;
    else if (may_have_other_targets(focus))
        jt_focus_show_pane(focus, JT_LIST_PANE);
}

static void change_order(JtFocus *focus, int action)
{
    if (!jt_focus_shows_row(focus))
        return;
    JtView *view = jt_focus_edit_view(focus);
    if (action == JT_DO_SORT_LEFT)
        jt_view_shift_sort(view, -1);
    else if (action == JT_DO_SORT_RIGHT)
        jt_view_shift_sort(view, 1);
    else if (view->sort == JT_UNSORTED)
        jt_view_sort_by(view, view->schema->name);
    else
        jt_view_sort_by(view, view->sort);
}

void jt_navigate(JtFocus *focus, int action)
{
    int page_rows = MAX(1, focus->page_rows);
    switch (action) {
    case JT_DO_UP:
        jt_navigate_by(focus, -1);
        break;
    case JT_DO_DOWN:
        jt_navigate_by(focus, 1);
        break;
    case JT_DO_PAGE_UP:
        jt_navigate_by(focus, -page_rows);
        break;
    case JT_DO_PAGE_DOWN:
        jt_navigate_by(focus, page_rows);
        break;
    case JT_DO_FIRST:
        move_to_first(focus);
        break;
    case JT_DO_LAST:
        jt_navigate_by(focus, FAR_ROWS);
        break;
    case JT_DO_NEXT_PANE:
        cycle_pane(focus, 1);
        break;
    case JT_DO_PREVIOUS_PANE:
        cycle_pane(focus, -1);
        break;
    case JT_DO_PANE_LIST:
        toggle_pane_list(focus);
        break;
    case JT_DO_SPLIT:
        toggle_split(focus);
        break;
    case JT_DO_OTHER_PANE:
        if (jt_focus_is_split(focus))
            jt_focus_show_pane(focus, jt_focus_other_pane(focus));
        break;
    case JT_DO_NEXT_TARGET:
        select_next_target(focus);
        break;
    case JT_DO_OPEN:
        open_selected(focus);
        break;
    case JT_DO_BACK:
        go_back(focus);
        break;
    case JT_DO_SORT_LEFT:
    case JT_DO_SORT_RIGHT:
    case JT_DO_INVERT:
        change_order(focus, action);
        break;
    case JT_DO_HELP:
        toggle_page(focus, JT_PAGE_HELP);
        break;
    case JT_DO_ALERTS:
        toggle_page(focus, JT_PAGE_ALERTS);
        break;
    default:
        if (action >= JT_DO_PANE)
            jt_focus_show_pane(focus, action - JT_DO_PANE);
    }
}

/* A click is on the last drawing, and keys since then may have ended the split or changed the pane. */
static JtView *enter_half(JtFocus *focus, int half)
{
    focus->half = jt_focus_is_split(focus) ? half : 0;
    return jt_focus_edit_view(focus);
}

void jt_navigate_to_heading(JtFocus *focus, int half, int column)
{
    JtView *view = enter_half(focus, half);
    if (column < view->schema->width)
        jt_view_sort_by(view, column);
}

void jt_navigate_to_row(JtFocus *focus, int half, int line)
{
    JtView *view = enter_half(focus, half);
    jt_view_select(view, view->scroll + line);
}

void jt_navigate_to_finding(JtFocus *focus, int half, int index)
{
    jt_view_select(enter_half(focus, half), index);
}
