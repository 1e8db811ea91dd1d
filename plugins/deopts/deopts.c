/* The deopts pane: methods that are compiled again and again, or that trap for ever. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/method.h"
#include "core/model/query.h"
#include "core/model/text.h"
#include "core/runtime/changes.h"
#include "plugins/deopts/method.h"
#include "plugins/exact.h"
#include "plugins/registry.h"

#include <string.h>

#define MOST_METHODS 20000
#define DEFAULT_LEVEL 30
#define TRUFFLE_CAP 100
#define TRACE_ACTION "deopts.trace"

enum {
    DEOPTS,
    COUNT,
    TRAPS,
    RATE,
    VERDICT,
    TIMELINE,
    REASON,
    BCI,
    COMPILES,
    CAP,
    INVALIDATIONS,
    FAILURES,
    STORM,
    COMPILER,
    INSTANCE,
    ESTIMATED,
    FINAL,
    METHOD
};

static const JtColumn columns[] = {
    [DEOPTS] = {"deopts", "DEOPTS", JT_COUNT, .keep = 8, .precision = JT_ESTIMATED_IF_FLAGGED,
                .help = "Its recompiles or, on HotSpot, its traps if those are more"},
    [COUNT] = {"count", "RECOMPILES", JT_COUNT, .keep = 6, .precision = JT_ESTIMATED_IF_FLAGGED,
               .metric = "recompiles_total",
               .help = "Compiles at a tier that it had reached before; promotion is none"},
    [TRAPS] = {"traps", "TRAPS", JT_COUNT, .keep = 5, .precision = JT_ESTIMATED_IF_FLAGGED, .metric = "traps_total",
               .help = "Falls from compiled code to the interpreter"},
    [RATE] = {"rate", "RATE", JT_RATE, .keep = 7, .precision = JT_ESTIMATED_IF_FLAGGED,
              .help = "Recompiles a second or, if more, traps that bring no recompile"},
    [VERDICT] = {"verdict", "VERDICT", JT_TEXT, .keep = 9, .words = jt_verdicts,
                 .help = "warming, converged (30 s quiet), capped (compiled no more), suspect or storm"},
    [TIMELINE] = {"timeline", "LAST MINUTE", JT_TEXT, .keep = 3, .optional = true,
                  .help = "That rate, five seconds a cell"},
    [REASON] = {"reason", "REASON", JT_TEXT, .keep = 4, .optional = true,
                .help = "The commonest reason that the runtime gave"},
    [BCI] = {"bci", "BCI", JT_ID, .keep = 2, .optional = true, .help = "The bytecode index of its latest trap"},
    [COMPILES] = {"compiles", "COMPILES", JT_COUNT, .keep = 1, .precision = JT_ESTIMATED_IF_FLAGGED,
                  .metric = "compiles_total", .help = "All its compiles"},
    [CAP] = {"cap", "CAP", JT_COUNT, .keep = 1, .optional = true,
             .help = "Compiles after which Truffle 24.2 and later gives up on a target, by default"},
    [INVALIDATIONS] = {"invalidations", "INVALIDATED", JT_COUNT, .metric = "invalidations_total",
                       .help = "Times that its code was thrown away; only logs tell"},
    [FAILURES] = {"failures", "FAILED", JT_COUNT, .metric = "failures_total",
                  .help = "Compiles that gave up; only logs and recordings tell"},
    [STORM] = {"storm", "STORM", JT_TEXT, .help = "What never ends: recompiles or traps"},
    [COMPILER] = {"compiler", "JIT", JT_TEXT,
                  .help = "truffle for a call target, and unknown for a Java method, whose row covers all tiers"},
    [INSTANCE] = {"instance", "INSTANCE", JT_TEXT, .label = true,
                  .help = "Truffle's engine and id, which tell targets of one name apart"},
    [ESTIMATED] = {"estimated", "ESTIMATED", JT_FLAG, .help = "Some of its counts come from samples"},
    [FINAL] = {"final", "FINAL", JT_FLAG, .help = "The log has ended, so the verdict stands"},
    [METHOD] = {"method", "METHOD", JT_METHOD, .keep = 9,
                .help = "The method with its overloads, or a Truffle call target"},
};

static const JtColumn reason_columns[] = {
    {"count", "COUNT", JT_COUNT, .keep = 9, .bar = true, .help = "Times that it was given"},
    {"reason", "REASON", JT_TEXT, .keep = 9, .help = "In the runtime's words"},
};

static const JtSchema reason_schema = {"reasons", "Its commonest reasons", JT_COLUMNS(reason_columns), 1, .sort = 0};
static const JtSchema schema = {"deopts",       "Recompiles and traps by method", JT_COLUMNS(columns), METHOD,
                                .sort = DEOPTS, JT_DETAILS(&reason_schema)};

typedef struct {
    JtTally methods;
    GString *key;
    const JtHeard *heard;
    double level;
    JtTable *memstat; /* the latest whose counts were taken */
} State;

static void clear(void *data)
{
    State *state = data;
    jt_tally_clear(&state->methods);
    g_clear_pointer(&state->memstat, jt_table_unref);
    if (state->key)
        g_string_free(state->key, TRUE);
}

static double worth(const void *data)
{
    const JtDeoptMethod *method = data;
    return fmax(jt_deopt_recompiles(method), method->truffle ? 0 : method->traps);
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
    jt_row_set(row, RATE, fmax(jt_activity_rate(method->recompiling, clock), jt_activity_rate(method->stuck, clock)));
    jt_row_set_text(row, VERDICT, jt_verdicts[verdict].text);
    jt_row_set_text(row, TIMELINE, timeline);
    bool of_recompiles = method->recompile_storm || method->worst_episode > state->level;
    if (verdict >= JT_SUSPECT)
        jt_row_set_text(row, STORM, of_recompiles && !method->trap_storm ? "recompiles" : "traps");
    jt_row_set(row, FINAL, clock->finished);
    method->judged = jt_judged(clock, !timeline && (verdict == JT_CONVERGED || verdict == JT_CAPPED));
}

static JtRow *describe(void *data, const void *context)
{
    JtDeoptMethod *method = data;
    const State *state = context;
    if (!method->truffle && !method->barred && worth(method) + method->invalidations == 0)
        return NULL;
    JtRow *row = jt_row_new(&schema, method->entry.key);
    const char *instance = strchrnul(method->entry.key, '\n');
    g_autofree char *name = g_strndup(method->entry.key, instance - method->entry.key);
    unsigned vouched = state->heard->vouched;
    bool traps_known = (state->heard->kinds | vouched) & JT_JIT(TRAPPED) || method->truffle;
    jt_row_set(row, DEOPTS, round(worth(method)));
    jt_row_set(row, COUNT, round(jt_deopt_recompiles(method)));
    jt_row_set(row, TRAPS, traps_known ? round(method->traps) : NAN);
    jt_row_set_text(row, REASON, jt_top_first(method->reasons));
    jt_row_set(row, BCI, method->traps > 0 ? method->bci : NAN);
    jt_row_set(row, COMPILES, round(fmax(method->compiles, method->reported)));
    jt_row_set(row, CAP, method->truffle ? TRUFFLE_CAP : NAN);
    jt_row_set(row, INVALIDATIONS, vouched & JT_JIT(INVALIDATED) ? method->invalidations : NAN);
    jt_row_set(row, FAILURES, vouched & JT_JIT(FAILED) || method->failures > 0 ? method->failures : NAN);
    jt_row_set_text(row, COMPILER, method->truffle ? JT_GUEST_COMPILER : NULL);
    jt_row_set_text(row, INSTANCE, *instance && instance[1] ? instance + 1 : NULL);
    jt_row_set(row, ESTIMATED, method->estimated);
    jt_row_set_text(row, METHOD, name);
    describe_pace(row, method, state);
    jt_top_describe(method->reasons, &reason_schema, row);
    return row;
}

static const JtTallyKind kind = {&schema,        sizeof(JtDeoptMethod), MOST_METHODS, worth,
                                 jt_deopt_clear, is_outdated,           describe};

static void prepare(State *state, const JtSample *sample)
{
    if (state->key)
        return;
    state->level = jt_settings_level_even_if_off(sample->settings, jt_deopts_plugin.rules);
    state->heard = sample->heard;
    state->key = g_string_new(NULL);
}

static void read_event(void *data, const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    const char *key = event->method;
    if (event->repeated)
        return;
    prepare(state, sample);
    if (event->instance) {
        jt_buffer_set(state->key, event->method, strnlen(event->method, JT_TALLY_KEY / 2));
        key = g_string_append(g_string_append_c(state->key, '\n'), event->instance)->str;
    }
    size_t length = event->instance ? state->key->len : jt_method_bare_length(key);
    jt_deopt_add(jt_tally_touch(&state->methods, &kind, key, length), event, &sample->heard->clock, state->level);
}

/* For a runtime that counts each method's compiles itself, from its start. */
static void take_reported_counts(State *state, JtSample *sample)
{
    const JtTable *memstat = jt_sample_pane(sample, &jt_memstat_plugin);
    if (memstat == state->memstat)
        return;
    g_clear_pointer(&state->memstat, jt_table_unref);
    state->memstat = jt_table_ref(memstat);
    int column = jt_schema_find(memstat->schema, "count");
    for (guint i = 0; i < memstat->rows->len; i++) {
        const JtRow *row = jt_table_row(memstat, i);
        double recompiles = row->cells[column].number - 1;
        if (!(recompiles >= 2) || g_strcmp0(jt_row_text(row, "compiler"), "c2") != 0)
            continue;
        size_t length = jt_method_bare_length(jt_row_name(row));
        const JtDeoptMethod *known = jt_tally_find(&state->methods, jt_row_name(row), length);
        if (!known || known->reported < recompiles)
            ((JtDeoptMethod *)jt_tally_touch(&state->methods, &kind, jt_row_name(row), length))->reported = recompiles;
    }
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
    return jt_tally_table(&state->methods, &kind, state, coverage.basis.caveat,
                          "no method has been seen to recompile or trap");
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    jt_activity_draw(pen, cells[TIMELINE].text);
    if (!isnan(cells[CAP].number))
        jt_pen_printf(pen, JT_STYLE_PLAIN, "%.0f compiles of Truffle's cap of %.0f  ", cells[COMPILES].number,
                      cells[CAP].number);
    jt_pen_text(pen, JT_STYLE_PLAIN, cells[REASON].text ? cells[REASON].text : "no reason was given");
    if (!isnan(cells[BCI].number))
        jt_pen_printf(pen, JT_STYLE_PLAIN, " at bci %.0f", cells[BCI].number);
    jt_pen_newline(pen);
}

static const char *advise(const JtRow *row)
{
    const JtValue *cells = row->cells;
    if (cells[COMPILER].text)
        return "find what invalidates it with --engine.TraceAssumptions or --engine.TraceTransferToInterpreter";
    if (cells[TRAPS].number * 4 >= cells[COUNT].number)
        return "exclude it from C2, or steady the code that traps";
    return "look for a call site or class that keeps changing under it";
}

static void report(JtRuleRun *run, const JtRow *row)
{
    const JtValue *cells = row->cells;
    bool traps = g_strcmp0(cells[STORM].text, "traps") == 0;
    JtFigure figure;
    g_autoptr(GString) evidence = g_string_new(jt_row_display(row, traps ? TRAPS : COUNT, &figure));
    g_string_append(evidence, " times");
    if (cells[RATE].number > 0)
        g_string_append_printf(evidence, ", %s", jt_row_display(row, RATE, &figure));
    if (cells[REASON].text)
        g_string_append_printf(evidence, ", reason: %.80s", cells[REASON].text);
    if (!isnan(cells[BCI].number))
        g_string_append_printf(evidence, " at bci %.0f", cells[BCI].number);

    jt_rule_report(run, jt_row_name(row), "%s %s (%s); %s", jt_row_name(row),
                   traps ? "keeps trapping with no recompile" : "keeps being recompiled", evidence->str, advise(row));
}

static void check_storm(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        /* A loop that ran into the runtime's cap is over, but whoever checks its log wants to know. */
        bool past = row->cells[FINAL].number > 0 && row->cells[COUNT].number > jt_rule_level(run) &&
                    g_strcmp0(row->cells[VERDICT].text, jt_verdicts[JT_CAPPED].text) == 0;
        if (past || (row->cells[STORM].text && jt_verdict_alarms(row)))
            g_ptr_array_add(rows, (void *)row);
    }
    jt_rows_sort(rows, DEOPTS, false);
    for (guint i = 0; i < MIN(rows->len, JT_ALERTS_A_RULE); i++)
        report(run, rows->pdata[i]);
}

static const JtRule rules[] = {
    {"deopt-storm", JT_WARNING, JT_COUNT, DEFAULT_LEVEL, false,
     "Recompiles of a method that does not let up, or ten times as many traps a minute", check_storm},
    {0},
};

static bool run_trace(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    return jt_switch_trace(sample->subject, JT_TRACE_COMPILES, request, outcome, error);
}

static const JtAction actions[] = {{TRACE_ACTION, run_trace}, {0}};

const JtPlugin jt_deopts_plugin = {
    .schema = &schema,
    .tab = {.key = "4", .appeal = 1},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_EVENTS, .events = JT_DEOPT_KINDS, JT_PANES(&jt_memstat_plugin)},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.detail = draw_detail},
    .rules = rules,
    .actions = actions,
    .exact = JT_EXACT_BY_TRACE(TRACE_ACTION),
};
