/* The deopts pane: methods that are compiled again and again, or that trap for ever. */
#include "core/collect/sample.h"
#include "core/model/method.h"
#include "core/model/query.h"
#include "core/model/text.h"
#include "core/runtime/changes.h"
#include "plugins/deopts/gist.h"
#include "plugins/deopts/method.h"
#include "plugins/deopts/pane.h"
#include "plugins/deopts/rules.h"
#include "plugins/exact.h"
#include "plugins/memstat/pane.h"
#include "plugins/registry.h"

#include <string.h>

#define MOST_METHODS 20000
/* Fewer classes of one name are a library that is loaded twice, and no news. */
#define SEVERAL_CLASSES 5
#define TRACE_ACTION "deopts.trace"

static const JtColumn columns[] = {
    [JT_DEOPTS_DEOPTS] = {"deopts", "DEOPTS", JT_COUNT, .keep = 8, JT_ESTIMATED_IF(columns[JT_DEOPTS_ESTIMATED]),
                          .unlisted = true,
                          .help =
                              "Its recompiles or, on HotSpot, its traps or the JVM's count of invalidations if more"},
    [JT_DEOPTS_COUNT] = {"count", "RECOMPILES", JT_COUNT, .keep = 6, JT_ESTIMATED_IF(columns[JT_DEOPTS_ESTIMATED]),
                         .metric = "recompiles_total", .caption = "Recompiles",
                         .help = "Compiles at a tier that it had reached before; promotion is none"},
    [JT_DEOPTS_TRAPS] = {"traps", "TRAPS", JT_COUNT, .keep = 5, JT_ESTIMATED_IF(columns[JT_DEOPTS_ESTIMATED]),
                         .metric = "traps_total", .caption = "Traps",
                         .help = "Falls from compiled code to the interpreter"},
    [JT_DEOPTS_RATE] = {"rate", "RATE", JT_RATE, .keep = 7, JT_ESTIMATED_IF(columns[JT_DEOPTS_ESTIMATED]),
                        .caption = "Rate lately",
                        .help = "Recompiles a second or, if more, traps that bring no recompile"},
    [JT_DEOPTS_VERDICT] = {"verdict", "VERDICT", JT_TEXT, .keep = 9, .words = jt_verdicts, .caption = "Verdict",
                           .help = "warming, converged (30 s quiet), capped (compiled no more), suspect or storm"},
    [JT_DEOPTS_TIMELINE] = {"timeline", "LAST MINUTE", JT_TEXT, .keep = 3, .optional = true, .unlisted = true,
                            .help = "That rate, five seconds a cell"},
    [JT_DEOPTS_REASON] = {"reason", "REASON", JT_TEXT, .keep = 4, .optional = true, .caption = "Commonest reason",
                          .help = "The commonest reason that the runtime gave"},
    [JT_DEOPTS_BCI] = {"bci", "BCI", JT_ID, .keep = 2, .optional = true, .caption = "Latest trap at bci",
                       .help = "The bytecode index of its latest trap"},
    [JT_DEOPTS_COMPILES] = {"compiles", "COMPILES", JT_COUNT, .keep = 1, JT_ESTIMATED_IF(columns[JT_DEOPTS_ESTIMATED]),
                            .metric = "compiles_total", .caption = "Compiles in all", .help = "All its compiles"},
    [JT_DEOPTS_CAP] =
        {"cap", "CAP", JT_COUNT, .keep = 1, .optional = true, .unlisted = true,
         .help = "Compiles after which Truffle gives up on a target, where its version is known to have a cap"},
    [JT_DEOPTS_INVALIDATIONS] = {"invalidations", "INVALIDATED", JT_COUNT, .keep = 4, .optional = true,
                                 .metric = "invalidations_total", .caption = "Invalidations seen",
                                 .help = "Times that its code was thrown away; a JVM's memory and logs tell"},
    [JT_DEOPTS_FAILURES] = {"failures", "FAILED", JT_COUNT, .metric = "failures_total",
                            .caption = "Compiles that failed",
                            .help = "Compiles that gave up; only logs and recordings tell"},
    [JT_DEOPTS_STORM] = {"storm", "STORM", JT_TEXT, .unlisted = true, .help = "What never ends: recompiles or traps"},
    [JT_DEOPTS_COMPILER] = {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .caption = "Compiler",
                            .help =
                                "truffle for a call target, and unknown for a Java method, whose row covers all tiers"},
    [JT_DEOPTS_INSTANCE] = {"instance", "INSTANCE", JT_TEXT, .label = true, .caption = "Engine and id",
                            .help = "Truffle's engine and id, which tell targets of one name apart"},
    [JT_DEOPTS_ESTIMATED] = {"estimated", "ESTIMATED", JT_FLAG, .unlisted = true,
                             .help = "Some of its counts come from samples, and are lower bounds"},
    [JT_DEOPTS_FINAL] = {"final", "FINAL", JT_FLAG, .caption = "The log has ended, so the verdict stands.",
                         .help = "The log has ended, so the verdict stands"},
    [JT_DEOPTS_CLASSES] = {"classes", "CLASSES", JT_COUNT, .caption = "Classes of this name", .added = 1,
                           .help = "Classes known to share its name, if there are two or more"},
    [JT_DEOPTS_ABANDONED] = {"abandoned", "ABANDONED", JT_FLAG,
                             .caption = "The compiler has given up on it, after a cycle of deoptimisations.",
                             .added = 1,
                             .help = "The compiler has given up on it, because it was deoptimised too often"},
    [JT_DEOPTS_CALL_TARGETS] = {"call_targets", "CALL TARGETS", JT_COUNT, .caption = "Call targets, at least",
                                .added = 2,
                                .help = "Call targets of this name that the row adds up, if there are two or more"},
    [JT_DEOPTS_BUSIEST] = {"busiest", "BUSIEST", JT_COUNT, .unlisted = true, .added = 2,
                           .help = "Compiles of the busiest of its call targets, which is what the cap is on"},
    [JT_DEOPTS_GIVEN_UP] = {"given_up", "GIVEN UP", JT_TEXT, .unlisted = true, .added = 2,
                            .help = "Why Truffle compiles the call target no more"},
    [JT_DEOPTS_SOURCE] = {"source", "SOURCE", JT_TEXT, .keep = 3, .optional = true, .unlisted = true, .added = 2,
                          .help = "The file and line of a call target; of the busiest, if several share its name"},
    [JT_DEOPTS_NOTE] = {"note", "NOTE", JT_TEXT, .keep = 9, .optional = true, .unlisted = true, .added = 1,
                        .help = "Says so where the row adds up many classes or call targets"},
    [JT_DEOPTS_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .keep = 9,
                          .help = "The method with its overloads, or a Truffle call target"},
};

static const JtColumn reason_columns[] = {
    [JT_TOP_COUNT] = {"count", "COUNT", JT_COUNT, .keep = 9, .bar = true, .help = "Times that it was given"},
    [JT_TOP_TEXT] = {"reason", "REASON", JT_TEXT, .keep = 9, .help = "In the runtime's words"},
};

static const JtSchema reason_schema = {
    .id = "reasons",
    .help = "Its commonest reasons",
    JT_COLUMNS(reason_columns),
    .name = JT_TOP_TEXT,
    .sort = JT_TOP_COUNT,
};
static const JtSchema schema = {
    .id = "deopts",
    .help = "Recompiles and traps by method",
    JT_COLUMNS(columns),
    .name = JT_DEOPTS_METHOD,
    .sort = JT_DEOPTS_DEOPTS,
    JT_DETAILS(&reason_schema),
};

typedef struct {
    JtTally methods;
    GString *key;
    const JtHeard *heard;
    double level;
    bool has_generated; /* some name has several classes */
    JtTable *memstat;   /* the latest whose counts were taken */
} State;

static void clear(void *data)
{
    State *state = data;
    jt_tally_clear(&state->methods);
    g_clear_pointer(&state->memstat, jt_table_unref);
    if (state->key)
        g_string_free(state->key, TRUE);
}

static double deopts_of(const JtDeoptMethod *method)
{
    if (method->truffle)
        return jt_deopt_recompiles(method);
    return fmax(jt_deopt_recompiles(method), fmax(method->traps, method->own_invalidations));
}

static bool is_generated(const JtDeoptMethod *method)
{
    return jt_namesakes_classes(&method->namesakes) >= SEVERAL_CLASSES;
}

static double worth(const void *method)
{
    return deopts_of(method) + jt_deopt_invalidations(method) + is_generated(method);
}

static bool is_outdated(const void *method, const void *state)
{
    return jt_judged_is_outdated(&((const JtDeoptMethod *)method)->judged, &((const State *)state)->heard->clock);
}

static void describe_pace(JtRow *row, JtDeoptMethod *method, const State *state)
{
    const JtClock *clock = &state->heard->clock;
    JtVerdict verdict = jt_deopt_judge(method, clock, state->level);
    bool traps = jt_activity_sum(method->stuck, clock, JT_BINS) > jt_activity_sum(method->recompiling, clock, JT_BINS);
    g_autofree char *timeline = jt_activity_timeline(traps ? method->stuck : method->recompiling, clock);
    double rate = fmax(jt_activity_rate(method->recompiling, clock), jt_activity_rate(method->stuck, clock));
    bool is_too_soon = method->truffle && method->sampled && clock->now - clock->since < clock->bin;
    jt_row_set(row, JT_DEOPTS_RATE, is_too_soon ? NAN : rate);
    jt_row_set_text(row, JT_DEOPTS_VERDICT, jt_verdicts[verdict].text);
    jt_row_set_text(row, JT_DEOPTS_TIMELINE, timeline);
    /* A loop that ran into the runtime's cap is over, but whoever checks its log wants to know. */
    bool was_capped_in_storm = verdict == JT_CAPPED && clock->finished && method->passed_level;
    if (verdict >= JT_SUSPECT || was_capped_in_storm)
        jt_row_set_text(row, JT_DEOPTS_STORM, method->passed_level && !method->trap_storm ? "recompiles" : "traps");
    jt_row_set(row, JT_DEOPTS_FINAL, clock->finished);
    method->judged = jt_judged(clock, !timeline && (verdict == JT_CONVERGED || verdict == JT_CAPPED));
}

static void describe_classes(JtRow *row, const JtDeoptMethod *method)
{
    guint classes = jt_namesakes_classes(&method->namesakes);
    if (classes < 2)
        return;
    g_autofree char *note = g_strdup_printf("%u classes", classes);
    jt_row_set(row, JT_DEOPTS_CLASSES, classes);
    jt_row_set_text(row, JT_DEOPTS_NOTE, note);
}

/* That a sample has none of a method's traps does not show that it had none. */
static bool are_traps_known(const JtDeoptMethod *method, const JtHeard *heard)
{
    if (method->truffle)
        return method->truffle->vouched & JT_JIT(TRAPPED);
    const JtOrigin *origin = heard->latest[JT_JIT_TRAPPED];
    if (origin && !origin->sampled && !origin->guest)
        return true;
    return method->sampled && (heard->kinds | heard->vouched) & JT_JIT(TRAPPED);
}

/* A call target that has passed the default cap shows that its engine was given another. */
static void describe_call_target(JtRow *row, const JtDeoptMethod *method)
{
    const JtCallTarget *target = method->truffle;
    guint busiest = 0;
    guint count = jt_namesakes_compiled(&method->namesakes, &busiest);
    if (count > 1) {
        g_autofree char *note = g_strdup_printf("%u targets", count);
        jt_row_set(row, JT_DEOPTS_CALL_TARGETS, count);
        jt_row_set_text(row, JT_DEOPTS_NOTE, note);
    }
    jt_row_set(row, JT_DEOPTS_BUSIEST, busiest);
    if (busiest <= target->cap)
        jt_row_set(row, JT_DEOPTS_CAP, target->cap);
    jt_row_set_text(row, JT_DEOPTS_COMPILER, JT_GUEST_COMPILER);
    jt_row_set_text(row, JT_DEOPTS_GIVEN_UP, target->given_up);
    jt_row_set_text(row, JT_DEOPTS_SOURCE, jt_call_target_source(target));
}

/* A look can find a compile just before the log has it, and the log gives that call target a row of its own. */
static bool is_replaced_by_log(const JtDeoptMethod *method, const JtHeard *heard)
{
    return heard->guest_is_logged && method->truffle && !method->truffle->vouched && worth(method) == 0;
}

static JtRow *describe(void *data, const void *context)
{
    JtDeoptMethod *method = data;
    const State *state = context;
    if (!method->truffle && !method->barred && worth(method) == 0)
        return NULL;
    if (is_replaced_by_log(method, state->heard))
        return NULL;
    JtRow *row = jt_row_new(&schema, method->entry.key);
    const char *instance = strchrnul(method->entry.key, '\n');
    g_autofree char *name = g_strndup(method->entry.key, instance - method->entry.key);
    unsigned vouched = method->truffle ? method->truffle->vouched : state->heard->vouched;
    bool invalidations_known = vouched & (JT_JIT(INVALIDATED) | JT_JIT(OWN_INVALIDATIONS));
    jt_row_set(row, JT_DEOPTS_DEOPTS, deopts_of(method));
    jt_row_set(row, JT_DEOPTS_COUNT, jt_deopt_recompiles(method));
    jt_row_set(row, JT_DEOPTS_TRAPS, are_traps_known(method, state->heard) ? method->traps : NAN);
    jt_row_set_text(row, JT_DEOPTS_REASON, jt_top_first(method->reasons));
    jt_row_set(row, JT_DEOPTS_BCI, method->traps > 0 ? method->bci : NAN);
    jt_row_set(row, JT_DEOPTS_COMPILES, fmax(method->compiles, method->reported));
    jt_row_set(row, JT_DEOPTS_INVALIDATIONS, invalidations_known ? jt_deopt_invalidations(method) : NAN);
    jt_row_set(row, JT_DEOPTS_FAILURES, vouched & JT_JIT(FAILED) || method->failures > 0 ? method->failures : NAN);
    jt_row_set_text(row, JT_DEOPTS_INSTANCE, *instance && instance[1] ? instance + 1 : NULL);
    jt_row_set(row, JT_DEOPTS_ESTIMATED, method->sampled);
    jt_row_set(row, JT_DEOPTS_ABANDONED, method->abandoned);
    jt_row_set_text(row, JT_DEOPTS_METHOD, name);
    if (method->truffle)
        describe_call_target(row, method);
    describe_classes(row, method);
    describe_pace(row, method, state);
    jt_top_describe(method->reasons, &reason_schema, row);
    return row;
}

static const JtTallyKind kind = {
    .schema = &schema,
    .size = sizeof(JtDeoptMethod),
    .limit = MOST_METHODS,
    .worth = worth,
    .clear = jt_deopt_clear,
    .is_outdated = is_outdated,
    .describe = describe,
};

static void prepare(State *state, const JtSample *sample)
{
    if (state->key)
        return;
    state->level = jt_settings_level_even_if_off(sample->settings, jt_deopt_rules);
    state->heard = sample->heard;
    state->key = g_string_new(NULL);
}

static void read_event(void *data, const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    const char *key = event->method;
    prepare(state, sample);
    if (event->nameless) /* each new call target would pass for a recompile */
        return;
    if (event->origin->guest) {
        jt_buffer_set(state->key, event->method, strnlen(event->method, JT_TALLY_KEY / 2));
        g_string_append_c(state->key, '\n');
        key = g_string_append(state->key, event->instance ? event->instance : "")->str;
    }
    size_t length = event->origin->guest ? state->key->len : jt_method_bare_length(key);
    JtDeoptMethod *method = jt_tally_touch(&state->methods, &kind, key, length);
    jt_deopt_add(method, event, &sample->heard->clock, state->level);
    state->has_generated |= event->newcomer && is_generated(method);
}

/* For a runtime that counts each method's compiles itself, from its start. */
static void take_reported_counts(State *state, JtSample *sample)
{
    const JtTable *memstat = jt_sample_pane(sample, &jt_memstat_plugin);
    if (memstat == state->memstat)
        return;
    g_clear_pointer(&state->memstat, jt_table_unref);
    state->memstat = jt_table_ref(memstat);

    for (guint i = 0; i < memstat->rows->len; i++) {
        const JtRow *row = jt_table_row(memstat, i);
        double recompiles = row->cells[JT_MEMSTAT_COUNT].number - 1;
        if (!(recompiles >= 2) || g_strcmp0(jt_row_text(row, JT_MEMSTAT_COMPILER), "c2") != 0)
            continue;
        size_t length = jt_method_bare_length(jt_row_name(row));
        const JtDeoptMethod *known = jt_tally_find(&state->methods, jt_row_name(row), length);
        if (!known || known->reported < recompiles)
            ((JtDeoptMethod *)jt_tally_touch(&state->methods, &kind, jt_row_name(row), length))->reported = recompiles;
    }
}

static void add_note(GString *notes, const char *note)
{
    if (notes->len > 0)
        g_string_append(notes, "; ");
    g_string_append(notes, note);
}

/* NULL if there is nothing to say. */
static char *write_notes(const State *state, const char *caveat)
{
    GString *notes = g_string_new(caveat);
    if (state->heard->runs > 1) {
        g_autofree char *runs = g_strdup_printf("the log is of %u JVMs, each judged on its own", state->heard->runs);
        add_note(notes, runs);
    }
    if (state->has_generated)
        add_note(notes, "classes are being generated under one name, which is no storm");
    return g_string_free(notes, notes->len == 0);
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    JtCoverage coverage;
    prepare(state, sample);
    if (!jt_ask_events(sample->subject, JT_TOPIC_DEOPTS, &coverage, error))
        return NULL;
    if (coverage.counts_compiles)
        take_reported_counts(state, sample);
    g_autofree char *notes = write_notes(state, coverage.basis.caveat);
    return jt_tally_table(&state->methods, &kind, state, notes, "no method has been seen to recompile or trap");
}

static void draw_call_target(JtPen *pen, const JtRow *row)
{
    bool has_cap = jt_row_number(row, JT_DEOPTS_BUSIEST) <= jt_row_number(row, JT_DEOPTS_CAP);
    const char *source = jt_row_text(row, JT_DEOPTS_SOURCE);
    if (has_cap)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "%.0f compiles of Truffle's cap of %.0f  ",
                      jt_row_number(row, JT_DEOPTS_BUSIEST), jt_row_number(row, JT_DEOPTS_CAP));
    if (source)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "at %s", source);
    if (has_cap || source)
        jt_pen_newline(pen);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    jt_activity_draw(pen, cells[JT_DEOPTS_TIMELINE].text);
    g_autoptr(GString) reason =
        g_string_new(cells[JT_DEOPTS_REASON].text ? cells[JT_DEOPTS_REASON].text : "no reason was given");
    if (!isnan(cells[JT_DEOPTS_BCI].number))
        g_string_append_printf(reason, " at bci %.0f", cells[JT_DEOPTS_BCI].number);
    jt_pen_field(pen, JT_STYLE_PLAIN, reason->str, MIN(jt_text_width(reason->str), jt_pen_room(pen)), JT_LEFT);
    const char *legend = "  ~ is a lower bound";
    if (cells[JT_DEOPTS_ESTIMATED].number > 0 && jt_text_width(legend) <= jt_pen_room(pen))
        jt_pen_text(pen, JT_STYLE_DIM, legend);
    jt_pen_newline(pen);
    draw_call_target(pen, scene->row);
}

static bool run_trace(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    return jt_switch_trace(sample->subject, JT_TRACE_COMPILES, request, outcome, error);
}

static const JtAction actions[] = {{TRACE_ACTION, run_trace}, {0}};

const JtPlugin jt_deopts_plugin = {
    .schema = &schema,
    .tab = {.key = "4", .rank = 5, .appeal = 1},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_EVENTS,
              .events = JT_DEOPT_KINDS,
              JT_PANES(&jt_memstat_plugin),
              .panes_only_if_running = true},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.detail = draw_detail, .gist = jt_deopts_gist},
    .rules = jt_deopt_rules,
    .actions = actions,
    .exact = JT_EXACT_BY_TRACE(TRACE_ACTION),
};
