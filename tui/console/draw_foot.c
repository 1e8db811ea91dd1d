#include "tui/console/draw_foot.h"

#include "tui/console/draw_dialog.h"
#include "tui/console/draw_key_line.h"
#include "tui/console/draw_timeline.h"
#include "tui/console/key_names.h"

static void draw_news(JtPen *pen, JtStyle style, const char *text)
{
    pen->x = 1;
    jt_pen_paragraph(pen, style, text);
}

static void draw_ending(const JtSnapshot *snapshot, const JtKeys *keys, JtPen *pen)
{
    g_autoptr(GString) text = g_string_new(snapshot->ending);
    if (!snapshot->timeline)
        g_string_append_printf(text, " %s saves the history.", jt_keys_first(keys, JT_DO_SAVE).text);
    draw_news(pen, JT_STYLE_BAD, text->str);
}

/* `selected` may be NULL. */
static void draw_status(const JtScreen *screen, const JtSnapshot *selected, JtPen *pen)
{
    const JtStatusLine *status = screen->status;
    const JtFocus *focus = screen->focus;
    if (status->message) {
        g_autofree char *message = jt_name_keys_in_pane(screen->keys, focus, jt_focus_pane(focus), status->message);
        draw_news(pen, status->style, message);
    } else if (status->hint && selected) {
        const char *hint = status->hint(selected);
        if (hint)
            draw_news(pen, JT_STYLE_STRONG, hint);
    }
}

static int draw_dialog_with_keys(const JtScreen *screen, JtPen *pen)
{
    int pane = jt_focus_pane(screen->focus);
    JtDialog dialog = *screen->dialog;
    g_autofree char *notes = jt_name_keys_in_pane(screen->keys, screen->focus, pane, dialog.notes);
    g_autofree char *problem = jt_name_keys_in_pane(screen->keys, screen->focus, pane, dialog.problem);
    dialog.notes = notes;
    dialog.problem = problem;
    return jt_draw_dialog(&dialog, pen);
}

int jt_draw_foot(const JtScreen *screen, JtPen *pen, GArray *spots)
{
    if (jt_dialog_is_open(screen->dialog))
        return draw_dialog_with_keys(screen, pen);
    const JtSnapshot *selected = jt_focus_snapshot(screen->focus);
    if (selected && selected->ending)
        draw_ending(selected, screen->keys, pen);
    draw_status(screen, selected, pen);
    if (selected && selected->timeline) {
        jt_pen_text(pen, JT_STYLE_STRONG, screen->playing ? " playing " : " paused  ");
        jt_draw_timeline(selected->timeline, selected->time, pen, spots);
    }
    jt_draw_key_line(screen, pen, spots);
    return -1;
}
