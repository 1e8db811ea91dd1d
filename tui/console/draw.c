#include "tui/console/draw.h"

#include "tui/console/draw_alert_history.h"
#include "tui/console/draw_alerts.h"
#include "tui/console/draw_detail.h"
#include "tui/console/draw_foot.h"
#include "tui/console/draw_help.h"
#include "tui/console/draw_pane.h"
#include "tui/console/draw_pane_list.h"
#include "tui/console/draw_tabs.h"
#include "tui/console/draw_title.h"
#include "tui/console/layout.h"

#define MORE_SIGN " more ▼ "
#define MORE_SIGN_WIDTH 8

/* A box without height clips everything, so such a pen only counts lines. */
static JtPen measuring_pen(JtCanvas *canvas, int width)
{
    return (JtPen){.canvas = canvas, .box.width = width};
}

static bool shows_overview(const JtFocus *focus)
{
    return focus->page == JT_PAGE_PANES && jt_focus_shows(focus, focus->overview) && jt_focus_has_overview(focus);
}

/* A newcomer who is following a hint is spared the other targets' alerts. */
static void draw_alerts(const JtScreen *screen, JtPen *pen)
{
    jt_draw_alerts(screen->focus, screen->keys, screen->status->hint ? JT_ALERTS_OF_SELECTED : JT_ALERTS_OF_ALL, pen);
}

static JtLayoutWishes measure_parts(const JtScreen *screen, JtCanvas *canvas)
{
    JtPen alerts = measuring_pen(canvas, canvas->width);
    JtPen foot = alerts;
    draw_alerts(screen, &alerts);
    jt_draw_foot(screen, &foot, NULL);
    return (JtLayoutWishes){
        .vitals = !shows_overview(screen->focus) && screen->focus->page != JT_PAGE_PANE_LIST,
        .alert_lines = MIN(alerts.y, JT_MOST_ALERT_LINES),
        .foot_lines = foot.y,
        .split = jt_focus_is_split(screen->focus),
        .dialog = jt_dialog_is_open(screen->dialog),
    };
}

static void draw_whole_page(const JtScreen *screen, JtPen *pen)
{
    const JtFocus *focus = screen->focus;
    if (focus->page == JT_PAGE_HELP)
        jt_draw_help(focus, screen->keys, pen);
    else if (focus->page == JT_PAGE_ALERTS)
        jt_draw_alert_history(focus, screen->keys, pen);
    else
        jt_draw_detail(focus, screen->keys, pen);
}

/* The pen has drawn a page to its end. */
static void draw_more_sign(JtPen *pen)
{
    if (pen->y <= pen->box.height)
        return;
    pen->x = MAX(0, pen->box.width - MORE_SIGN_WIDTH);
    pen->y = pen->box.height - 1;
    jt_pen_text(pen, JT_STYLE_SELECTED, MORE_SIGN);
}

static void draw_pane_list(const JtScreen *screen, JtCanvas *canvas, JtRect box, GArray *spots, JtDrawn *drawn)
{
    JtPen pen = jt_pen(canvas, box);
    drawn->page_scroll = jt_draw_pane_list(screen->focus, screen->keys, screen->focus->page_scroll, &pen, spots);
    drawn->page_rows = box.height / 2;
    draw_more_sign(&pen);
}

/* A page is drawn whole and clipped, so its length is known only from a first pass. */
static void draw_page(const JtScreen *screen, JtCanvas *canvas, JtRect box, JtDrawn *drawn)
{
    JtPen trial = measuring_pen(canvas, box.width);
    draw_whole_page(screen, &trial);
    int most_scroll = MAX(0, trial.y - box.height);
    drawn->page_scroll = MIN(screen->focus->page_scroll, most_scroll);
    drawn->page_rows = box.height - 1;

    JtPen pen = jt_pen(canvas, box);
    pen.y = -drawn->page_scroll;
    draw_whole_page(screen, &pen);
    draw_more_sign(&pen);
}

static void draw_panes(const JtScreen *screen, JtCanvas *canvas, const JtLayout *layout, GArray *spots, JtDrawn *drawn)
{
    const JtFocus *focus = screen->focus;
    for (int half = 0; half < 2 && focus->shown[half] != JT_NO_PANE; half++) {
        JtPen pen = jt_pen(canvas, layout->halves[half]);
        JtRowWindow window = jt_draw_pane(focus, screen->keys, half, &pen, spots);
        drawn->scroll[half] = window.first;
        if (half == focus->half && window.count > 0)
            drawn->page_rows = window.count;
    }
}

static JtDrawn as_before(const JtFocus *focus)
{
    JtDrawn drawn = {.page_scroll = focus->page_scroll, .page_rows = focus->page_rows};
    for (int half = 0; half < 2 && focus->shown[half] != JT_NO_PANE; half++)
        drawn.scroll[half] = focus->views[focus->shown[half]].scroll;
    return drawn;
}

JtDrawn jt_draw_screen(const JtScreen *screen, JtCanvas *canvas, GArray *spots)
{
    const JtFocus *focus = screen->focus;
    JtDrawn drawn = as_before(focus);
    JtLayoutWishes wishes = measure_parts(screen, canvas);
    JtLayout layout = jt_layout_screen(canvas->width, canvas->height, wishes);

    JtPen title = jt_pen(canvas, layout.title);
    jt_draw_title(focus, screen->keys, screen->time, &title);
    JtPen vitals = jt_pen(canvas, layout.vitals);
    jt_draw_vitals(focus, &vitals);
    JtPen tabs = jt_pen(canvas, layout.tabs);
    jt_draw_tabs(focus, screen->keys, &tabs, spots);
    if (focus->page == JT_PAGE_PANES)
        draw_panes(screen, canvas, &layout, spots, &drawn);
    else if (focus->page == JT_PAGE_PANE_LIST)
        draw_pane_list(screen, canvas, layout.body, spots, &drawn);
    else
        draw_page(screen, canvas, layout.body, &drawn);
    JtPen alerts = jt_pen(canvas, layout.alerts);
    draw_alerts(screen, &alerts);

    JtPen foot = jt_pen(canvas, layout.foot);
    foot.y = layout.foot.height - wishes.foot_lines; /* a foot that does not fit shows its end */
    drawn.cursor.x = jt_draw_foot(screen, &foot, spots);
    drawn.cursor.y = canvas->height - 1;
    return drawn;
}
