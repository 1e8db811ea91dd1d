#include "plugins/guard/event_row.h"

static const JtWord event_words[] = {
    {"stopped", JT_STYLE_WARNING}, {"would-stop", JT_STYLE_WARNING}, {"unheeded", JT_STYLE_BAD},
    {"refused", JT_STYLE_BAD},     {"ceiling", JT_STYLE_ACCENT},     {0},
};

static const JtColumn columns[] = {
    [JT_GUARD_ROW_TIME] = {"time", "TIME", JT_TEXT, .keep = 8, .caption = "When, in UTC",
                           .help = "When it happened, in UTC"},
    [JT_GUARD_ROW_EVENT] =
        {"event", "EVENT", JT_TEXT, .keep = 9, .words = event_words, .caption = "Event",
         .help = "guarding, stopped, would-stop, unheeded, finished, refused, ceiling, would-set or ended"},
    [JT_GUARD_ROW_CAUSE] = {"cause", "CAUSE", JT_TEXT, .keep = 3, .optional = true, .caption = "Level passed",
                            .help = "The level that the compile passed: compile-memory, compile-time or headroom"},
    [JT_GUARD_ROW_GROWTH] = {"growth", "GROWTH", JT_BYTES, .keep = 5, .optional = true, .precision = JT_ESTIMATED,
                             .caption = "Memory taken", .help = "The memory that the compile had taken by then"},
    [JT_GUARD_ROW_CPU] = {"cpu", "CPU", JT_SECONDS, .keep = 2, .optional = true, .caption = "CPU time used",
                          .help = "The CPU time that it had used"},
    [JT_GUARD_ROW_HEADROOM] = {"headroom", "HEADROOM", JT_BYTES, .keep = 1, .optional = true, .low_is_bad = true,
                               .caption = "Left in the cgroup", .help = "What the cgroup had left"},
    [JT_GUARD_ROW_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .caption = "Method",
                             .help = "The method under compilation, or a ceiling's pattern"},
    [JT_GUARD_ROW_MESSAGE] = {"message", "MESSAGE", JT_TEXT, .keep = 9, .help = "What happened, in words"},
};

const JtSchema jt_guard_schema = {
    .id = "guard",
    .help = "What a server's guard has done and seen, the latest first",
    JT_COLUMNS(columns),
    .name = JT_GUARD_ROW_MESSAGE,
    .sort = JT_UNSORTED,
    .fleeting = true,
};

static void set_text(JtRow *row, int column, const char *text)
{
    g_autofree char *cut = g_strndup(text, JT_GUARD_LONGEST_TEXT);
    jt_row_set_text(row, column, cut);
}

JtRow *jt_guard_row_new(const JtGuardEvent *event, guint64 number)
{
    JtRow *row = jt_row_new(&jt_guard_schema, jt_format(JT_ID, (double)number).text);
    jt_row_set_text(row, JT_GUARD_ROW_TIME, jt_format_timestamp(event->time).text);
    jt_row_set_text(row, JT_GUARD_ROW_EVENT, jt_guard_event_name(event->kind));
    jt_row_set_text(row, JT_GUARD_ROW_CAUSE, jt_guard_cause_name(event->cause));
    jt_row_set(row, JT_GUARD_ROW_GROWTH, event->growth);
    jt_row_set(row, JT_GUARD_ROW_CPU, event->cpu);
    jt_row_set(row, JT_GUARD_ROW_HEADROOM, event->headroom);
    set_text(row, JT_GUARD_ROW_METHOD, event->method);
    set_text(row, JT_GUARD_ROW_MESSAGE, event->message);
    return row;
}

bool jt_guard_row_is(const JtRow *row, JtGuardEventKind kind)
{
    return g_strcmp0(jt_row_text(row, JT_GUARD_ROW_EVENT), jt_guard_event_name(kind)) == 0;
}
