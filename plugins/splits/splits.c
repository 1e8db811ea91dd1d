/* The splits pane: Truffle call targets that are cloned for their call sites. docs/storms.md gives the rules. */
#include "core/collect/sample.h"
#include "core/model/activity.h"
#include "core/model/tally.h"
#include "core/model/text.h"
#include "plugins/registry.h"
#include "plugins/splits/pace.h"
#include "plugins/splits/pane.h"
#include "plugins/splits/rules.h"

#include <string.h>

#define MOST_TARGETS 20000
#define RECENT 1024
/* An excerpt of a log whose splits are numbered this high is suspect, however short. */
#define HUGE_TOTAL 10000
#define REFUSALS_TO_CAP 3
/* A storm that makes so many times the level in a minute need not prove itself for that long. */
#define FAST_STORM 5
#define EVENTS (JT_JIT(SPLIT) | JT_JIT(SPLIT_REFUSED) | JT_JIT(SPLIT_SPAN) | JT_JIT(POLYMORPHIC))

static const JtColumn columns[] = {
    [JT_SPLITS_SPLITS] = {"splits", "SPLITS", JT_COUNT, .keep = 9, .bar = true, .metric = "splits_total",
                          .caption = "Splits", .help = "Split lines seen for it"},
    [JT_SPLITS_REFUSED] = {"refused", "REFUSED", JT_COUNT, .keep = 6, .metric = "refused_total",
                           .caption = "Splits refused", .help = "Splits that Truffle turned down"},
    [JT_SPLITS_RATE] = {"rate", "RATE", JT_RATE, .keep = 7, .caption = "Rate lately",
                        .help = "Splits a second; unknown where too few lines of the log have a time"},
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
    [JT_SPLITS_LATEST_SITE] = {"latest_site", "LATEST SITE", JT_TEXT, .caption = "Last split at", .added = 2,
                               .help = "The call site of its latest split that named one"},
    [JT_SPLITS_FORCED] = {"forced", "FORCED", JT_FLAG, .caption = "Its language copies it for every new call site.",
                          .added = 2, .help = "Its language has forced most of its splits, so no budget bounds them"},
    [JT_SPLITS_POLYMORPHIC] = {"polymorphic", "POLYMORPHIC NODE", JT_TEXT, .keep = 2, .optional = true,
                               .caption = "Node that turned polymorphic", .added = 2,
                               .help = "The class of the node that it is split for; needs engine.SplittingTraceEvents"},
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
    double starved;        /* refusals for lack of budget since its latest split */
    double forced, chosen; /* splits that are known to be the language's wish, and the engine's */
    bool storm, had_storm, led;
    JtSplitPace *pace;
    JtTop *sites, *reasons, *nodes;
    char *latest_site;
    JtJudged judged;
} Target;

typedef struct {
    JtTally targets;
    GPtrArray *waiting;     /* the names of those with splits that wait for the end of their span */
    guint64 recent[RECENT]; /* whose the latest splits were */
    guint64 seen;
    guint64 leader;  /* the target with over half of the last quarter of them, or 0 */
    double numbered; /* Truffle's own count */
    double level;
    const JtClock *clock;
} State;

static void clear(void *data)
{
    State *state = data;
    jt_tally_clear(&state->targets);
    g_clear_pointer(&state->waiting, g_ptr_array_unref);
}

static void clear_target(void *data)
{
    Target *target = data;
    jt_split_pace_free(target->pace);
    jt_top_free(target->sites);
    jt_top_free(target->reasons);
    jt_top_free(target->nodes);
    g_free(target->latest_site);
}

static double worth(const void *target)
{
    return ((const Target *)target)->splits + ((const Target *)target)->refused / 2;
}

static bool is_fast(const Target *target, const JtClock *clock, double level)
{
    const JtActivity *activity = target->pace->activity;
    double many = FAST_STORM * level;
    if (target->splits <= many)
        return false;
    return jt_activity_sum(activity, clock, JT_BINS) > many ||
           jt_activity_rate(activity, clock) * JT_BINS * clock->bin > many;
}

/* Persistence tells a storm, not pace. */
static void look_for_storm(Target *target, const JtClock *clock, double level)
{
    const JtActivity *activity = target->pace->activity;
    target->storm = (target->splits >= level && jt_activity_persists(activity, clock, 10, 6)) ||
                    (jt_activity_persists(activity, clock, 5, 4) && is_fast(target, clock, level)) ||
                    (target->storm && jt_activity_goes_on(activity, clock));
    target->had_storm |= target->storm;
}

static JtVerdict judge(Target *target, const State *state)
{
    look_for_storm(target, state->clock, state->level);
    bool quiet = jt_split_pace_is_quiet(target->pace, state->clock);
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
    if (worth(target) == 0) /* it is only marked to be split */
        return NULL;
    JtRow *row = jt_row_new(&schema, target->entry.key);
    JtVerdict verdict = judge(target, state);
    g_autofree char *timeline = jt_split_pace_timeline(target->pace, state->clock);
    jt_row_set(row, JT_SPLITS_SPLITS, target->splits);
    jt_row_set(row, JT_SPLITS_REFUSED, target->refused);
    jt_row_set(row, JT_SPLITS_RATE, jt_split_pace_rate(target->pace, state->clock));
    jt_row_set_text(row, JT_SPLITS_VERDICT, jt_verdicts[verdict].text);
    jt_row_set_text(row, JT_SPLITS_TIMELINE, timeline);
    jt_row_set_text(row, JT_SPLITS_REASON, jt_top_first(target->reasons));
    jt_row_set_text(row, JT_SPLITS_SITE, jt_top_first(target->sites));
    jt_row_set(row, JT_SPLITS_FINAL, state->clock->finished);
    jt_row_set_text(row, JT_SPLITS_LATEST_SITE, target->latest_site);
    if (target->forced + target->chosen > 0)
        jt_row_set(row, JT_SPLITS_FORCED, target->forced > target->chosen);
    jt_row_set_text(row, JT_SPLITS_POLYMORPHIC, jt_top_first(target->nodes));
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
    state->level = jt_settings_level_even_if_off(sample->settings, jt_split_rules);
    state->waiting = g_ptr_array_new_with_free_func(g_free);
    state->clock = &sample->heard->clock;
}

static Target *touch(State *state, const char *name)
{
    Target *target = jt_tally_touch(&state->targets, &kind, name, strlen(name));
    if (!target->pace)
        target->pace = jt_split_pace_new();
    return target;
}

static void end_span(State *state, const JtClock *then, double seconds)
{
    for (guint i = 0; i < state->waiting->len; i++) {
        Target *target = touch(state, state->waiting->pdata[i]);
        if (jt_split_pace_end_span(target->pace, then, seconds))
            look_for_storm(target, then, state->level);
    }
    g_ptr_array_set_size(state->waiting, 0);
}

static void time_split(State *state, Target *target, const JtJitEvent *event)
{
    JtClock then = jt_clock_at(state->clock, event->time);
    if (!event->backlog) {
        if (jt_split_pace_add(target->pace, &then))
            look_for_storm(target, &then, state->level);
    } else if (jt_split_pace_add_waiting(target->pace, state->clock) && state->waiting->len < MOST_TARGETS) {
        g_ptr_array_add(state->waiting, g_strdup(target->entry.key));
    }
}

static void add_split(State *state, const JtJitEvent *event)
{
    Target *target = touch(state, event->method);
    jt_top_add(&target->sites, event->site, 1);
    if (event->site && *event->site && g_strcmp0(event->site, target->latest_site) != 0) {
        g_free(target->latest_site);
        target->latest_site = g_strndup(event->site, strnlen(event->site, JT_TALLY_KEY));
    }
    target->splits++;
    target->forced += event->cause == JT_CAUSE_FORCED;
    target->chosen += event->cause == JT_CAUSE_POLYMORPHISM;
    target->starved = 0;
    state->recent[state->seen++ % RECENT] = target->entry.hash;
    state->numbered = event->id + 1;
    time_split(state, target, event);
}

static void add_refusal(State *state, const JtJitEvent *event)
{
    Target *target = touch(state, event->method);
    jt_top_add(&target->sites, event->site, 1);
    target->refused++;
    target->starved += event->cause == JT_CAUSE_BUDGET;
    jt_top_add(&target->reasons, event->reason, 1);
}

/* A log is appended to, so that of a running process can begin with the splits of an earlier one. */
static bool begins_own_splits(const State *state, const JtSample *sample, const JtJitEvent *event)
{
    return event->kind == JT_JIT_SPLIT && event->id == 0 && state->seen > 0 && sample->source->process;
}

static void read_event(void *data, const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    if (begins_own_splits(state, sample, event)) {
        clear(state);
        *state = (State){0};
    }
    prepare(state, sample);
    if (event->kind == JT_JIT_SPLIT) {
        add_split(state, event);
    } else if (event->kind == JT_JIT_SPLIT_REFUSED) {
        add_refusal(state, event);
    } else if (event->kind == JT_JIT_POLYMORPHIC) {
        jt_top_add(&touch(state, event->method)->nodes, event->class, 1);
    } else {
        JtClock then = jt_clock_at(state->clock, event->time);
        end_span(state, &then, event->seconds);
    }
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
    return jt_tally_table(&state->targets, &kind, state, partial, "no split has been logged yet");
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
    const char *site =
        cells[JT_SPLITS_LATEST_SITE].text ? cells[JT_SPLITS_LATEST_SITE].text : cells[JT_SPLITS_SITE].text;
    if (site)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "called from %s", site);
    else if (cells[JT_SPLITS_FORCED].number > 0)
        jt_pen_text(pen, JT_STYLE_PLAIN, "copied for every new call site; the log names none");
    jt_pen_newline(pen);
}

const JtPlugin jt_splits_plugin = {
    .schema = &schema,
    .tab = {.key = "5", .rank = 6, .appeal = 3, .rare = true},
    .traits = JT_CONTINUOUS,
    .needs = {.questions = JT_ASKS_EVENTS, .events = EVENTS},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.detail = draw_detail, .gist = gist},
    .rules = jt_split_rules,
};
