/* The guard pane: the latest events of a server's guard, and the alerts that they raise. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "plugins/guard/book.h"
#include "plugins/guard/event_row.h"
#include "plugins/registry.h"

#define RECENT_SECONDS 300
#define LAST_EVENT_SECONDS 2

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    JtGuardBook *book = sample->settings->guard_book;
    if (!book)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "only a server that guards has this pane; run `jittop serve --guard`, and open its URL");
    const char *id = sample->source->identity.id;
    /* No sample follows this one, and the guard may not have seen the end yet. */
    if (sample->source->state == JT_TARGET_GONE)
        jt_guard_book_await_end(book, id, jt_deadline(LAST_EVENT_SECONDS, NULL));
    JtTable *pane = jt_guard_book_read(book, id);
    if (!pane)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "the guard has not taken up this target; it takes only HotSpot JVMs on the server's host");
    return pane;
}

static void report_recent(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *row)
{
    const char *subject = jt_row_text(row, JT_GUARD_ROW_METHOD);
    if (!subject)
        subject = snapshot->identity.name;
    gint64 time = jt_parse_timestamp(jt_row_text(row, JT_GUARD_ROW_TIME));
    double age = (double)(snapshot->time - time) / G_USEC_PER_SEC;
    if (!jt_rule_passed(run, subject, age))
        return;
    const char *message = jt_row_name(row);
    int first_line = (int)strcspn(message, "\n");
    JtCase about = {.subject = subject, .row = row, .advice = "E shows the guard's events"};
    jt_rule_report(run, about, "%.*s", first_line, message);
}

static void check_stops(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_guard_row_is(row, JT_GUARD_STOPPED) || jt_guard_row_is(row, JT_GUARD_WOULD_STOP))
            report_recent(run, snapshot, row);
    }
}

/* A refusal that concerns a method but no compile is about a ceiling, and the guard still watches. */
static bool is_failure(const JtRow *row)
{
    if (!jt_guard_row_is(row, JT_GUARD_REFUSED))
        return jt_guard_row_is(row, JT_GUARD_UNHEEDED);
    return !jt_row_is_null(row, JT_GUARD_ROW_CAUSE) || jt_row_is_null(row, JT_GUARD_ROW_METHOD);
}

static void check_failures(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (is_failure(row))
            report_recent(run, snapshot, row);
    }
}

static const JtRule rules[] = {
    {
        .id = "guard-stop",
        .severity = JT_WARNING,
        .unit = JT_SECONDS,
        .level = RECENT_SECONDS,
        .below = true,
        .blame = JT_BLAMES_JIT,
        .gist = "a compile of {} passed the guard's level",
        .help = "A server's guard has stopped a compile, or would have, within this time",
        .check = check_stops,
    },
    {
        .id = "guard-failed",
        .severity = JT_CRITICAL,
        .unit = JT_SECONDS,
        .level = RECENT_SECONDS,
        .below = true,
        .gist = "the guard has failed on {}",
        .help = "A server's guard could not stop a compile or watch a JVM, within this time",
        .check = check_failures,
    },
    {0},
};

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, jt_row_name(scene->row));
}

const JtPlugin jt_guard_plugin = {
    .schema = &jt_guard_schema,
    .tab = {.key = "E", .appeal = -1},
    .traits = JT_ON_REQUEST | JT_OUTLIVES_TARGET,
    .collect = collect,
    .draw = {.detail = draw_detail},
    .rules = rules,
};
