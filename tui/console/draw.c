/* The frame of the screen: title, tabs, alerts and the foot. */
#include "tui/console/draw.h"

#include "core/model/text.h"
#include "tui/console/changes.h"
#include "tui/console/dialog.h"
#include "tui/console/layout.h"
#include "tui/console/replay.h"

#define TWO_TAB_LINES_NEED_HEIGHT 20

void jt_draw_rule(JtPen *pen, const char *label)
{
    jt_pen_text(pen, JT_STYLE_DIM, "── ");
    jt_pen_field(pen, JT_STYLE_STRONG, label, MIN(jt_text_width(label), jt_pen_room(pen) - 1), JT_LEFT);
    jt_pen_text(pen, JT_STYLE_DIM, " ");
    jt_pen_repeat(pen, JT_STYLE_DIM, "─", jt_pen_room(pen));
    jt_pen_newline(pen);
}

void jt_draw_spot(JtConsole *console, const JtPen *pen, int from, JtSpot spot)
{
    spot.box = (JtRect){pen->box.x + from, pen->box.y + pen->y, pen->x - from, MAX(1, spot.box.height)};
    if (pen->y >= 0 && pen->y < pen->box.height)
        g_array_append_val(console->spots, spot);
}

/* What is wrong with the selected target's data, or NULL. */
static char *target_trouble(const JtConsole *console)
{
    const JtMember *member = console->member;
    double silence = member ? (double)(g_get_monotonic_time() - member->heard_at) / G_USEC_PER_SEC : 0;
    if (member && member->snapshot->state == JT_TARGET_GONE)
        return g_strdup_printf("GONE since %s", jt_format_clock(member->ended_at).text);
    const JtTable *overview = member ? jt_snapshot_pane(member->snapshot, console->views[0].schema->id) : NULL;
    if (overview && overview->failed && member->snapshot->identity.address)
        return g_strdup("NO CONNECTION");
    if (member && member->snapshot->unread > 0)
        return g_strdup_printf("%s %.0f%%, %s %s", member->halted ? "STOPPED at" : "READING",
                               floor(100 * (1 - member->snapshot->unread)),
                               jt_keys_first(console->keys, JT_DO_BACK).text, member->halted ? "goes on" : "stops");
    if (console->paused)
        return g_strdup("PAUSED");
    if (silence > 2 * console->settings->interval + 1)
        return g_strdup_printf("STALE for %s", jt_format(JT_SECONDS, floor(silence)).text);
    return NULL;
}

static void draw_title(const JtConsole *console, JtPen *pen, gint64 time)
{
    const JtSettings *settings = console->settings;
    g_autofree char *trouble = target_trouble(console);
    g_autoptr(GDateTime) then = jt_replay_timeline(console)
                                    ? g_date_time_new_from_unix_local(console->member->snapshot->time / G_USEC_PER_SEC)
                                    : NULL;
    g_autofree char *pace =
        then ? g_date_time_format(then, "recorded %F %T ")
             : g_strdup_printf("%s%severy %s  %s ", settings->readonly ? "read-only  " : "",
                               settings->no_attach ? "no-attach  " : "", jt_format(JT_SECONDS, settings->interval).text,
                               jt_format_clock(time).text);
    int right = pen->box.width >= 70 ? jt_text_width(pace) : 0;
    JtPen left = jt_pen(pen->canvas, (JtRect){pen->box.x, pen->box.y, pen->box.width - right - 1, pen->box.height});
    jt_pen_text(&left, JT_STYLE_ACCENT, " jittop  ");
    if (trouble)
        jt_pen_printf(&left, JT_STYLE_BAD, "%s  ", trouble);
    if (console->member) {
        const JtIdentity *who = &console->member->snapshot->identity;
        double uptime = jt_row_number(jt_console_scene(console, 0).row, "uptime");
        if (who->pid)
            jt_pen_printf(&left, JT_STYLE_STRONG, "%d ", who->pid);
        jt_pen_text(&left, JT_STYLE_STRONG, who->name);
        if (who->address && who->host)
            jt_pen_printf(&left, JT_STYLE_STRONG, " on %s", who->host);
        if (who->runtime)
            jt_pen_printf(&left, JT_STYLE_PLAIN, "  %s%s%s", who->runtime, who->version ? " " : "",
                          who->version ? who->version : "");
        if (!isnan(uptime) && jt_pen_room(&left) >= 11)
            jt_pen_printf(&left, JT_STYLE_PLAIN, "  up %s", jt_format(JT_SECONDS, uptime).text);
    }
    pen->x = pen->box.width - right;
    jt_pen_text(pen, JT_STYLE_DIM, pace);
}

static void draw_vitals(const JtConsole *console, JtPen *pen)
{
    pen->x = 1;
    for (int i = 0; console->member && i < console->pane_count; i++) {
        const JtPlugin *plugin = console->settings->plugins[i];
        const JtSnapshot *snapshot = console->member->snapshot;
        JtScene scene = {snapshot, jt_member_history(console->member), jt_snapshot_pane(snapshot, plugin->schema->id),
                         jt_snapshot_first_row(snapshot, plugin->schema->id)};
        if (plugin->draw_header && scene.row)
            plugin->draw_header(pen, &scene);
    }
}

typedef struct {
    int action, second; /* the second's key is shown beside the first's */
    const char *label;
    int keep;
} Prompt;

static void draw_prompts(JtConsole *console, JtPen *pen, const Prompt *prompts, int count, int least)
{
    for (const Prompt *prompt = prompts; prompt < prompts + count; prompt++) {
        JtFigure key = jt_keys_first(console->keys, prompt->action);
        if (prompt->keep < least || !*key.text)
            continue;
        int from = pen->x;
        jt_pen_printf(pen, JT_STYLE_ACCENT, " %s%s", key.text,
                      prompt->second ? jt_keys_first(console->keys, prompt->second).text : "");
        jt_pen_printf(pen, JT_STYLE_PLAIN, " %s ", prompt->label);
        jt_draw_spot(console, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .value = prompt->action});
    }
}

static void draw_key_line(JtConsole *console, JtPen *pen)
{
    int on_panes = console->page == JT_PAGE_PANES;
    int changing = console->page <= JT_PAGE_DETAIL && !console->settings->readonly && console->member &&
                   console->member->snapshot->state == JT_TARGET_LIVE;
    bool opens = jt_console_view(console) == console->views || (console->member && !console->member->open);
    const JtControl *control = jt_changes_control(console, JT_INTENT_SET);
    const JtPlugin *plugin = console->settings->plugins[console->shown[console->half]];
    int replaying = jt_replay_timeline(console) != NULL;
    const char *exact = changing && plugin->exact_label ? plugin->exact_label(console->member->snapshot) : NULL;
    int on_threshold =
        on_panes && jt_limits_threshold_of(console->settings, jt_view_row(jt_console_view(console)), &(JtThreshold){0});
    const Prompt prompts[] = {
        {JT_DO_BACK, 0, "back", 9 * !on_panes},
        {JT_DO_PLAY, 0, console->playing ? "pause" : "play", 8 * replaying},
        {JT_DO_STEP_BACK, JT_DO_STEP, "step", 8 * replaying},
        {JT_DO_SEEK_BACK, JT_DO_SEEK, "seek", 7 * replaying},
        {JT_DO_PREVIOUS_MARK, JT_DO_NEXT_MARK, "marks", 7 * replaying},
        {JT_DO_LAST_MOMENT, 0, "last", 7 * replaying},
        {JT_DO_SAVE, 0, "save",
         8 * (!replaying && console->member && console->member->snapshot->state == JT_TARGET_GONE)},
        {JT_DO_FILTER, 0, "filter", 6 * on_panes},
        {JT_DO_SORT_LEFT, JT_DO_SORT_RIGHT, "sort", 5 * on_panes},
        {JT_DO_CEILING, 0, control ? control->label : "", 8 * (changing && control)},
        {JT_DO_EXACT, 0, exact, 7 * (exact != NULL)},
        {JT_DO_NEXT_TARGET, 0, "next target", 6 * (!plugin->fleet_wide && console->views[0].rows->len > 1)},
        {JT_DO_RAISE, JT_DO_LOWER, "adjust",
         4 * (on_threshold || (changing && jt_changes_control(console, JT_INTENT_RAISE)))},
        {JT_DO_EXCLUDE, 0, "exclude", 3 * (changing && jt_changes_control(console, JT_INTENT_EXCLUDE))},
        {JT_DO_REMOVE, 0, "remove",
         (plugin->control ? 7 : 1) * (on_threshold || (changing && jt_changes_control(console, JT_INTENT_REMOVE)))},
        {JT_DO_THRESHOLD, 0, "threshold", 2 * on_panes},
        {JT_DO_ALERTS, 0, "alerts", 6 * (on_panes && console->member && console->member->snapshot->alerts->len)},
        {JT_DO_UNDO, 0, "undo", 7 * (console->undo->len > 0)},
        {JT_DO_OPEN, 0, opens ? "open" : "detail", (opens ? 8 : 5) * on_panes},
        {JT_DO_HELP, 0, "help", 9},
        {JT_DO_QUIT, 0, "quit", 9},
    };
    int least = 1;
    for (; least < 9; least++) {
        JtPen trial = {pen->canvas, {.width = pen->box.width}, 0, 0};
        draw_prompts(console, &trial, prompts, G_N_ELEMENTS(prompts), least);
        if (trial.x <= pen->box.width + 1)
            break;
    }
    draw_prompts(console, pen, prompts, G_N_ELEMENTS(prompts), least);
    jt_pen_newline(pen);
}

static void draw_foot(JtConsole *console, JtPen *pen, int *cursor_x)
{
    const char *message = console->message                   ? console->message
                          : console->hint && console->member ? console->hint(console->member->snapshot)
                                                             : NULL;
    if (console->dialog.kind != JT_DIALOG_NONE) {
        jt_dialog_draw(console, pen, cursor_x);
        return;
    }
    const char *ending = console->member ? console->member->snapshot->ending : NULL;
    if (ending) {
        g_autofree char *offer =
            g_strdup_printf("%s %s saves the history.", ending, jt_keys_first(console->keys, JT_DO_SAVE).text);
        pen->x = 1;
        jt_pen_paragraph(pen, JT_STYLE_BAD, jt_replay_timeline(console) ? ending : offer);
    }
    if (message) {
        pen->x = 1;
        jt_pen_paragraph(pen, console->message ? console->message_style : JT_STYLE_STRONG, message);
    }
    if (jt_replay_timeline(console))
        jt_replay_draw(console, pen);
    draw_key_line(console, pen);
}

/* A page is drawn whole and clipped, so its length is known only from a first pass. */
static void draw_page(JtConsole *console, JtCanvas *canvas, JtRect box)
{
    void (*draw)(const JtConsole *, JtPen *) = console->page == JT_PAGE_HELP     ? jt_draw_help
                                               : console->page == JT_PAGE_ALERTS ? jt_draw_alert_history
                                                                                 : jt_draw_detail;
    JtPen trial = {canvas, {.width = box.width}, 0, 0};
    draw(console, &trial);
    console->page_scroll = MAX(0, MIN(console->page_scroll, trial.y - box.height));
    console->page_rows = box.height - 1;
    JtPen pen = jt_pen(canvas, box);
    pen.y = -console->page_scroll;
    draw(console, &pen);
    if (pen.y > box.height) {
        pen = (JtPen){canvas, pen.box, MAX(0, box.width - 8), box.height - 1};
        jt_pen_text(&pen, JT_STYLE_SELECTED, " more ▼ ");
    }
}

JtCursor jt_console_draw(JtConsole *console, JtCanvas *canvas, gint64 time)
{
    JtCursor cursor = {-1, canvas->height - 1};
    JtPen foot = {canvas, {.width = canvas->width}, 0, 0};
    JtPen alerts = foot;
    int tab_lines =
        jt_draw_tabs(console, &(JtPen){canvas, foot.box}, canvas->height >= TWO_TAB_LINES_NEED_HEIGHT ? 2 : 1);
    draw_foot(console, &foot, &cursor.x);
    jt_draw_alerts(console, &alerts);
    JtLayout layout =
        jt_layout_screen(canvas->width, canvas->height, console->shown[1] >= 0, tab_lines,
                         MIN(alerts.y, JT_MOST_ALERT_LINES), foot.y, console->dialog.kind != JT_DIALOG_NONE);
    g_array_set_size(console->spots, 0);

    JtPen pen = jt_pen(canvas, layout.title);
    draw_title(console, &pen, time);
    pen = jt_pen(canvas, layout.vitals);
    draw_vitals(console, &pen);
    pen = jt_pen(canvas, layout.tabs);
    jt_draw_tabs(console, &pen, layout.tabs.height);
    if (console->page != JT_PAGE_PANES)
        draw_page(console, canvas, layout.body);
    for (int half = 0; console->page == JT_PAGE_PANES && half < 2 && console->shown[half] >= 0; half++) {
        pen = jt_pen(canvas, layout.halves[half]);
        jt_draw_pane(console, &pen, half);
    }
    pen = jt_pen(canvas, layout.alerts);
    jt_draw_alerts(console, &pen);
    pen = jt_pen(canvas, layout.foot);
    pen.y = layout.foot.height - foot.y;
    draw_foot(console, &pen, &cursor.x);
    return cursor;
}
