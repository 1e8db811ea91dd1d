/* The splits pane: Truffle call targets that are cloned for their call sites. docs/storms.md gives the rules. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/activity.h"
#include "core/model/query.h"
#include "core/model/tally.h"
#include "core/model/text.h"
#include "plugins/registry.h"
#include "plugins/splits/pane.h"

#include <string.h>

#define MOST_TARGETS 20000
#define DEFAULT_LEVEL 100
#define RECENT 1024
/* An excerpt of a log whose splits are numbered this high is suspect, however short. */
#define HUGE_TOTAL 10000
#define REFUSALS_TO_CAP 3
#define EVENTS (JT_JIT(SPLIT) | JT_JIT(SPLIT_REFUSED))

static const JtColumn columns[] = {
    [JT_SPLITS_SPLITS] = {"splits", "SPLITS", JT_COUNT, .keep = 9, .bar = true, .metric = "splits_total",
                          .caption = "Splits", .help = "Split lines seen for it"},
    [JT_SPLITS_REFUSED] = {"refused", "REFUSED", JT_COUNT, .keep = 6, .metric = "refused_total",
                           .caption = "Splits refused", .help = "Splits that Truffle turned down"},
    [JT_SPLITS_RATE] = {"rate", "RATE", JT_RATE, .keep = 7, .caption = "Rate lately", .help = "Splits a second"},
    [JT_SPLITS_VERDICT] = {"verdict", "VERDICT", JT_TEXT, .keep = 9, .words = jt_verdicts, .caption = "Verdict",
                           .help = "warming, converged (30 s quiet), capped (out of budget), suspect or storm"},
    [JT_SPLITS_TIMELINE] = {"timeline", "LAST MINUTE", JT_TEXT, .keep = 3, .optional = true, .unlisted = true,
                            .help = "Its splits, five seconds a cell"},
    [JT_SPLITS_REASON] = {"reason", "REASON", JT_TEXT, .keep = 4, .optional = true, .caption = "Mostly refused for",
                          .help = "The commonest reason for a refusal"},
    [JT_SPLITS_SITE] = {"site", "CALL SITE", JT_TEXT, .keep = 1, .optional = true, .caption = "Mostly split at",
                        .help = "The call site that it was split for most"},
    [JT_SPLITS_FINAL] = {"final", "FINAL", JT_FLAG, .caption = "The log has ended, so the verdict stands.",
                         .help = "The log has ended, so the verdict stands"},
    [JT_SPLITS_NAME] = {"name", "CALL TARGET", JT_METHOD, .keep = 9, .help = "The function that was split"},
};

static const JtColumn site_columns[] = {
    [JT_TOP_COUNT] = {"count", "COUNT", JT_COUNT, .keep = 9, .bar = true,
                      .help = "Splits and refusals there, at least"},
    [JT_TOP_TEXT] = {"site", "CALL SITE", JT_TEXT, .keep = 9, .help = "Its source, lines and characters"},
};
static const JtColumn reason_columns[] = {
    [JT_TOP_COUNT] = {"count", "COUNT", JT_COUNT, .keep = 9, .bar = true, .help = "Refusals"},
    [JT_TOP_TEXT] = {"reason", "REASON", JT_TEXT, .keep = 9, .help = "In Truffle's words"},
};

static const JtSchema site_schema = {
    .id = "sites",
    .help = "Its commonest call sites",
    JT_COLUMNS(site_columns),
    .name = JT_TOP_TEXT,
    .sort = JT_TOP_COUNT,
};
static const JtSchema reason_schema = {
    .id = "reasons",
    .help = "Why splits were refused",
    JT_COLUMNS(reason_columns),
    .name = JT_TOP_TEXT,
    .sort = JT_TOP_COUNT,
};
static const JtSchema schema = {
    .id = "splits",
    .help = "Truffle's splits by call target",
    JT_COLUMNS(columns),
    .name = JT_SPLITS_NAME,
    .sort = JT_SPLITS_SPLITS,
    JT_DETAILS(&site_schema, &reason_schema),
};

typedef struct {
    JtEntry entry;
    double splits, refused;
    double starved; /* refusals for lack of budget since its latest split */
    bool storm, had_storm, led;
    JtActivity *activity;
    JtTop *sites, *reasons;
    JtJudged judged;
} Target;

typedef struct {
    JtTally targets;
    guint64 recent[RECENT]; /* whose the latest splits were */
    guint64 seen;
    guint64 leader;  /* the target with over half of the last quarter of them, or 0 */
    double numbered; /* Truffle's own count */
    double level;
    const JtClock *clock;
} State;

static void clear(void *data)
{
    jt_tally_clear(&((State *)data)->targets);
}

static void clear_target(void *data)
{
    Target *target = data;
    g_free(target->activity);
    jt_top_free(target->sites);
    jt_top_free(target->reasons);
}

static double worth(const void *target)
{
    return ((const Target *)target)->splits + ((const Target *)target)->refused / 2;
}

/* Persistence tells a storm, not pace. But one that is five times over the level need not prove it for a minute. */
static void look_for_storm(Target *target, const JtClock *clock, double level)
{
    target->storm = (target->splits >= level && jt_activity_persists(target->activity, clock, 10, 6)) ||
                    (jt_activity_sum(target->activity, clock, JT_BINS) > 5 * level &&
                     jt_activity_persists(target->activity, clock, 5, 4)) ||
                    (target->storm && jt_activity_goes_on(target->activity, clock));
    target->had_storm |= target->storm;
}

static JtVerdict judge(Target *target, const State *state)
{
    look_for_storm(target, state->clock, state->level);
    bool quiet = jt_activity_is_quiet(target->activity, state->clock);
    target->led = target->entry.hash == state->leader;
    if (target->starved >= REFUSALS_TO_CAP)
        return JT_CAPPED;
    if (target->storm)
        return JT_STORM;
    if ((target->had_storm && state->clock->finished) ||
        (target->led && !quiet && (target->splits >= state->level || state->numbered >= HUGE_TOTAL)))
        return JT_SUSPECT;
    return quiet ? JT_CONVERGED : JT_WARMING;
}

static bool is_outdated(const void *data, const void *context)
{
    const Target *target = data;
    const State *state = context;
    return jt_judged_is_outdated(&target->judged, state->clock) || target->led != (target->entry.hash == state->leader);
}

static JtRow *describe(void *data, const void *context)
{
    Target *target = data;
    const State *state = context;
    JtRow *row = jt_row_new(&schema, target->entry.key);
    JtVerdict verdict = judge(target, state);
    g_autofree char *timeline = jt_activity_timeline(target->activity, state->clock);
    jt_row_set(row, JT_SPLITS_SPLITS, target->splits);
    jt_row_set(row, JT_SPLITS_REFUSED, target->refused);
    jt_row_set(row, JT_SPLITS_RATE, jt_activity_rate(target->activity, state->clock));
    jt_row_set_text(row, JT_SPLITS_VERDICT, jt_verdicts[verdict].text);
    jt_row_set_text(row, JT_SPLITS_TIMELINE, timeline);
    jt_row_set_text(row, JT_SPLITS_REASON, jt_top_first(target->reasons));
    jt_row_set_text(row, JT_SPLITS_SITE, jt_top_first(target->sites));
    jt_row_set(row, JT_SPLITS_FINAL, state->clock->finished);
    jt_row_set_text(row, JT_SPLITS_NAME, target->entry.key);
    jt_top_describe(target->sites, &site_schema, row);
    jt_top_describe(target->reasons, &reason_schema, row);
    target->judged = jt_judged(state->clock, !timeline && (verdict == JT_CONVERGED || verdict == JT_CAPPED));
    return row;
}

static const JtTallyKind kind = {
    .schema = &schema,
    .size = sizeof(Target),
    .limit = MOST_TARGETS,
    .worth = worth,
    .clear = clear_target,
    .is_outdated = is_outdated,
    .describe = describe,
};

static void prepare(State *state, const JtSample *sample)
{
    if (state->clock)
        return;
    state->level = jt_settings_level_even_if_off(sample->settings, jt_splits_plugin.rules);
    state->clock = &sample->heard->clock;
}

static void read_event(void *data, const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    Target *target = jt_tally_touch(&state->targets, &kind, event->method, strlen(event->method));
    prepare(state, sample);
    jt_top_add(&target->sites, event->site, 1);
    if (event->kind == JT_JIT_SPLIT_REFUSED) {
        target->refused++;
        target->starved += event->cause == JT_CAUSE_BUDGET;
        jt_top_add(&target->reasons, event->reason, 1);
        return;
    }
    JtClock then = jt_clock_at(state->clock, event->time);
    target->splits++;
    target->starved = 0;
    state->recent[state->seen++ % RECENT] = target->entry.hash;
    state->numbered = event->id + 1;
    if (jt_activity_add(&target->activity, &then, event->time, 1))
        look_for_storm(target, &then, state->level);
}

/* A majority outlasts all the others when each of those cancels one of its own. */
static guint64 find_leader(const State *state)
{
    guint64 count = MIN(MAX(state->seen / 4, MIN(state->seen, 4)), RECENT);
    guint64 leader = 0;
    guint64 lead = 0;
    for (guint64 i = state->seen - count; i < state->seen; i++) {
        leader = lead ? leader : state->recent[i % RECENT];
        lead += leader == state->recent[i % RECENT] ? 1 : -1;
    }
    guint64 own = 0;
    for (guint64 i = state->seen - count; i < state->seen; i++)
        own += leader == state->recent[i % RECENT];
    return 2 * own > count && own > 1 ? leader : 0;
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    JtCoverage coverage;
    if (!jt_ask_events(sample->subject, JT_TOPIC_SPLITS, &coverage, error))
        return NULL;
    prepare(state, sample);
    state->leader = find_leader(state);
    g_autofree char *partial =
        state->numbered > (double)state->seen
            ? g_strdup_printf("Truffle has made %.0f splits, and the log holds %" G_GUINT64_FORMAT " of them",
                              state->numbered, state->seen)
            : NULL;
    return jt_tally_table(&state->targets, &kind, state, partial,
                          "no split has been logged; that takes --engine.TraceSplitting");
}

static char *gist(const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    return g_strdup_printf("Of its splits, Truffle made %s and refused %s.",
                           jt_format(JT_COUNT, cells[JT_SPLITS_SPLITS].number).text,
                           jt_format(JT_COUNT, cells[JT_SPLITS_REFUSED].number).text);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    jt_activity_draw(pen, cells[JT_SPLITS_TIMELINE].text);
    if (cells[JT_SPLITS_REASON].text)
        jt_pen_printf(pen, JT_STYLE_WARNING, "refused: %s  ", cells[JT_SPLITS_REASON].text);
    if (cells[JT_SPLITS_SITE].text)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "called from %s", cells[JT_SPLITS_SITE].text);
    jt_pen_newline(pen);
}

static void report(JtRuleRun *run, const JtRow *row)
{
    const JtValue *cells = row->cells;
    g_autoptr(GString) evidence = g_string_new(NULL);
    g_string_printf(evidence, "%.0f times", cells[JT_SPLITS_SPLITS].number);
    if (cells[JT_SPLITS_RATE].number > 0)
        g_string_append_printf(evidence, ", %s", jt_format(JT_RATE, cells[JT_SPLITS_RATE].number).text);
    if (cells[JT_SPLITS_SITE].text)
        g_string_append_printf(evidence, ", as at %.120s", cells[JT_SPLITS_SITE].text);
    JtCase about = {
        .subject = jt_row_name(row),
        .row = row,
        .advice = "look for code that makes new callers of it, as eval does, or launch with --engine.Splitting=false",
    };
    jt_rule_report(run, about, "%s keeps being split (%s)", about.subject, evidence->str);
}

static void check_storm(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_verdict_alarms(row->cells[JT_SPLITS_VERDICT].text, row->cells[JT_SPLITS_FINAL].number > 0))
            g_ptr_array_add(rows, (void *)row);
    }
    jt_rows_sort(rows, JT_SPLITS_SPLITS, false);
    for (guint i = 0; i < MIN(rows->len, JT_ALERTS_A_RULE); i++)
        report(run, rows->pdata[i]);
}

static const JtRule rules[] = {
    {
        .id = "split-storm",
        .severity = JT_WARNING,
        .unit = JT_COUNT,
        .level = DEFAULT_LEVEL,
        .blame = JT_BLAMES_JIT,
        .gist = "it {keeps|kept} splitting {}",
        .help = "Splits of a call target that does not let up",
        .check = check_storm,
    },
    {0},
};

const JtPlugin jt_splits_plugin = {
    .schema = &schema,
    .tab = {.key = "5", .rank = 6, .appeal = 3, .rare = true},
    .traits = JT_CONTINUOUS,
    .needs = {.questions = JT_ASKS_EVENTS, .events = EVENTS},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.detail = draw_detail, .gist = gist},
    .rules = rules,
};
