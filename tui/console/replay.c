#include "tui/console/replay.h"

#include "core/model/text.h"
#include "tui/console/dialog.h"
#include "tui/console/draw.h"

#define SEEKS_ACROSS 40
#define SHORTEST_SEEK_US ((gint64)10 * G_USEC_PER_SEC)

const JtTimeline *jt_replay_timeline(const JtConsole *console)
{
    return console->member ? console->member->snapshot->timeline : NULL;
}

static bool has_arrived(const JtConsole *console)
{
    JtPosition served = console->member->served.position;
    return served.time == console->fleet->plan.position.time && served.steps == console->fleet->plan.position.steps;
}

/* Keys that outrun the worker add up. */
static JtPosition *anchor(JtConsole *console)
{
    JtPosition *position = &console->fleet->plan.position;
    if (has_arrived(console))
        *position = (JtPosition){console->member->snapshot->time};
    return position;
}

static void go_to_mark(JtConsole *console, int direction)
{
    const GArray *marks = jt_replay_timeline(console)->marks;
    JtPosition *position = anchor(console);
    for (guint i = 0; i < marks->len; i++) {
        const JtMark *mark = &g_array_index(marks, JtMark, direction > 0 ? i : marks->len - 1 - i);
        if ((mark->time - position->time) * direction <= 0)
            continue;
        *position = (JtPosition){mark->time};
        if (mark->kind != JT_MARK_DEATH)
            jt_console_say(console, JT_STYLE_STRONG, "%s %s", jt_format_clock(mark->time).text, mark->text);
        return;
    }
    jt_console_say(console, JT_STYLE_PLAIN, "No %s alert, change or death.", direction > 0 ? "later" : "earlier");
}

void jt_replay_act(JtConsole *console, int action)
{
    const JtTimeline *timeline = jt_replay_timeline(console);
    if (!timeline) {
        jt_console_say(console, JT_STYLE_PLAIN, "That key moves through a recording; %s saves one.",
                       jt_keys_first(console->keys, JT_DO_SAVE).text);
        return;
    }
    gint64 stride = MAX((timeline->end - timeline->start) / SEEKS_ACROSS, SHORTEST_SEEK_US);
    console->playing = action == JT_DO_PLAY && !console->playing;
    if (action == JT_DO_LAST_MOMENT) {
        console->fleet->plan.position = (JtPosition){0};
    } else if (action == JT_DO_NEXT_MARK || action == JT_DO_PREVIOUS_MARK) {
        go_to_mark(console, action == JT_DO_NEXT_MARK ? 1 : -1);
    } else if (action == JT_DO_STEP || action == JT_DO_STEP_BACK) {
        anchor(console)->steps += action == JT_DO_STEP ? 1 : -1;
    } else if (action == JT_DO_PLAY) {
        bool at_end = !console->fleet->plan.position.time || timeline->number >= timeline->samples;
        anchor(console)->time = console->playing && at_end ? timeline->start : anchor(console)->time;
        console->stepped_at = g_get_monotonic_time();
    } else {
        /* Forward, it takes the sample after the time, which gets it across a gap. */
        JtPosition *position = anchor(console);
        gint64 time = (position->time ? position->time : timeline->end) +
                      (action == JT_DO_SEEK ? stride - G_USEC_PER_SEC / 2 : -stride);
        *position = (JtPosition){CLAMP(time, timeline->start, timeline->end), action == JT_DO_SEEK};
    }
}

void jt_replay_seek(JtConsole *console, double share)
{
    const JtTimeline *timeline = jt_replay_timeline(console);
    if (timeline)
        console->fleet->plan.position =
            (JtPosition){timeline->start + (gint64)(share * (double)(timeline->end - timeline->start))};
}

void jt_replay_update(JtConsole *console)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *saved = jt_recorder_take_saved(console->history, &error);
    g_autofree char *word = saved ? jt_shell_word(saved) : NULL;
    if (error)
        jt_console_say(console, JT_STYLE_BAD, "Not saved: %s", error->message);
    else if (saved)
        jt_console_say(console, JT_STYLE_GOOD, "Saved. `jittop %s` replays it.", word);
    const JtTimeline *timeline = jt_replay_timeline(console);
    /* The worker reports once an interval, and a step is taken at each report. */
    if (!console->playing || !timeline || !has_arrived(console) ||
        (double)(g_get_monotonic_time() - console->stepped_at) < 0.7 * console->settings->interval * G_USEC_PER_SEC)
        return;
    console->playing = timeline->number < timeline->samples;
    console->stepped_at = g_get_monotonic_time();
    anchor(console)->steps += console->playing;
}

static int cell_of(const JtTimeline *timeline, gint64 time, int width)
{
    return (int)round((double)(time - timeline->start) / (double)MAX(timeline->end - timeline->start, 1) * (width - 1));
}

void jt_replay_draw(JtConsole *console, JtPen *pen)
{
    static const struct {
        const char *sign;
        JtStyle style;
    } looks[] = {[JT_MARK_SETTING] = {"c", JT_STYLE_ACCENT},
                 [JT_MARK_ALERT] = {"!", JT_STYLE_WARNING},
                 [JT_MARK_DEATH] = {"X", JT_STYLE_BAD}};
    const JtTimeline *timeline = jt_replay_timeline(console);
    jt_pen_printf(pen, JT_STYLE_STRONG, " %s ", console->playing ? "playing" : "paused ");
    jt_pen_printf(pen, JT_STYLE_DIM, "%s ", jt_format_clock(timeline->start).text);
    g_autofree char *tail = g_strdup_printf(
        " %s  %*" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, jt_format_clock(timeline->end).text,
        jt_text_width(jt_format(JT_ID, (double)timeline->samples).text), timeline->number, timeline->samples);
    int from = pen->x;
    int width = MAX(jt_pen_room(pen) - jt_text_width(tail) - 1, 2);
    int here = cell_of(timeline, CLAMP(console->member->snapshot->time, timeline->start, timeline->end), width);
    jt_pen_repeat(pen, JT_STYLE_DIM, "─", width);
    jt_draw_spot(console, pen, from, (JtSpot){.kind = JT_SPOT_TIMELINE});
    pen->x = from + here;
    jt_pen_text(pen, JT_STYLE_ACCENT, "█");
    for (JtMarkKind kind = 0; kind < JT_MARK_KINDS; kind++) { /* the graver over the lesser */
        for (guint i = 0; i < timeline->marks->len; i++) {
            const JtMark *mark = &g_array_index(timeline->marks, JtMark, i);
            pen->x = from + cell_of(timeline, mark->time, width);
            if (mark->kind == kind)
                jt_pen_text(pen, pen->x == from + here ? JT_STYLE_SELECTED : looks[kind].style, looks[kind].sign);
        }
    }
    pen->x = from + width;
    jt_pen_text(pen, JT_STYLE_DIM, tail);
    jt_pen_newline(pen);
}

void jt_replay_ask_to_save(JtConsole *console)
{
    const GError *failure = jt_recorder_failure(console->history);
    if (failure) {
        jt_console_say(console, JT_STYLE_BAD,
                       "The targets have outgrown the history in memory; `jittop record` has more room.");
        return;
    }
    if (jt_recorder_samples(console->history) == 0) {
        jt_console_say(console, JT_STYLE_PLAIN,
                       "There is no history to save: it is kept for running targets that are open.");
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    jt_dialog_open(console, JT_DIALOG_SAVE, g_strdup("Save the history of the open targets\nThe name of a new file."),
                   g_date_time_format(now, "jittop-%Y%m%d-%H%M%S.jittop"));
}

void jt_replay_save(JtConsole *console, const char *path)
{
    g_autofree char *expanded = jt_expand_home(path);
    jt_recorder_save(console->history, expanded);
    jt_dialog_close(console);
    jt_console_say(console, JT_STYLE_PLAIN, "Saving...");
}
