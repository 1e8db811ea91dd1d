/* The warmup pane: compiles and the interpreted share of samples, window by window. */
#include "core/collect/sample.h"
#include "plugins/exact.h"
#include "plugins/registry.h"
#include "plugins/warmup/draw.h"
#include "plugins/warmup/pane.h"

#define WINDOWS JT_WARMUP_WINDOWS
/* For a running target the windows grow to this, and then the oldest go. */
#define WIDEST_LIVE_SECONDS 64
#define CALM_RATE 2
#define CALM_SHARE_OF_PEAK 0.02
/* Where compiles are not counted: the seconds that they take, a second. */
#define CALM_COMPILE_TIME 0.05
/* A call target takes a hundred times as long to compile as a Java method. */
#define CALM_GUEST_RATE 0.5
#define CALM_INTERPRETED 0.1
#define EVENTS (JT_JIT(COMPILED) | JT_JIT(TOTAL) | JT_JIT(TOTAL_TIME) | JT_JIT(SAMPLE))

static const JtWord verdicts[] = {
    {JT_WARMUP_CONVERGED, JT_STYLE_GOOD},
    {JT_WARMUP_WARMING, JT_STYLE_ACCENT},
    {JT_WARMUP_STALLED, JT_STYLE_WARNING},
    {JT_WARMUP_QUIET, JT_STYLE_PLAIN},
    {0},
};

static const JtColumn columns[] = {
    [JT_WARMUP_FROM] = {"from", "FROM", JT_SECONDS, .keep = 9, .caption = "Starts at",
                        .help = "When the window starts: the JVM's uptime, or the time into a file"},
    [JT_WARMUP_RATE] = {"rate", "RATE", JT_RATE, .keep = 9, .bar = true, .optional = true, .caption = "Compile rate",
                        .help = "Compiles a second"},
    [JT_WARMUP_COMPILES] = {"compiles", "COMPILES", JT_COUNT, .keep = 4, .optional = true, .caption = "Compiles",
                            .help = "Compiles in the window"},
    [JT_WARMUP_GUEST_COMPILES] = {"truffle_compiles", "TRUFFLE", JT_COUNT, .keep = 6, .optional = true,
                                  .caption = "Of those, Truffle's", .added = 2,
                                  .help = "Those of them that were of Truffle's call targets"},
    [JT_WARMUP_COMPILE_TIME] = {"compile_time", "COMPILE TIME", JT_SECONDS, .keep = 9, .bar = true, .optional = true,
                                .caption = "Compile time a second", .added = 1,
                                .help = "From metrics, which count no compiles: seconds of finished ones a second"},
    [JT_WARMUP_INTERPRETED] = {"interpreted", "INTERP", JT_SHARE, .keep = 8, .optional = true, .caption = "Interpreted",
                               .help = "Share of its samples in the interpreter"},
    [JT_WARMUP_SAMPLES] = {"samples", "SAMPLES", JT_COUNT, .keep = 2, .optional = true, .caption = "Samples",
                           .help = "Samples of running threads in it"},
    [JT_WARMUP_VERDICT] = {"verdict", "VERDICT", JT_TEXT, .keep = 7, .words = verdicts, .caption = "Verdict",
                           .help = "warming until compiles are rare; then stalled if over 10% is interpreted, quiet if "
                                   "a few samples mostly are, else converged"},
    [JT_WARMUP_SECONDS] = {"seconds", "LENGTH", JT_SECONDS, .caption = "Lasts", .help = "How long the window is"},
    [JT_WARMUP_RUN] = {"run", "JVM", JT_ID, .keep = 6, .optional = true, .caption = "JVM number", .added = 1,
                       .help = "In a log that several JVMs wrote in turn, the latest that compiled in the window"},
    [JT_WARMUP_WINDOW] = {"window", "WINDOW", JT_TEXT, .keep = 9, .help = "Its start and end"},
};

static const JtSchema schema = {
    .id = "warmup",
    .help = "Compiles and interpretation over time",
    JT_COLUMNS(columns),
    .name = JT_WARMUP_WINDOW,
    .sort = JT_WARMUP_FROM,
    .fleeting = true,
};

/* Compiles are told one by one, which may miss some, or as a running total. */
typedef struct {
    double told, counted, samples, interpreted;
    double of_guest;               /* compiles that are in neither of those figures */
    double timed, compile_seconds; /* how much of it lay between two totals of time, and its part of their rise */
    guint run;                     /* the latest that compiled in it, counted from 1; or 0 */
} Window;

typedef struct {
    Window windows[WINDOWS]; /* by number, round and round */
    gint64 oldest, newest;
    double width; /* 0 before the first event */
    double start, total;
    double total_time, total_time_at; /* the latest total of compile time, and when it was told */
    bool has_totals;                  /* the runtime counts its compiles, so samples of them add nothing */
} State;

static void add_window(Window *to, const Window *from)
{
    to->told += from->told;
    to->counted += from->counted;
    to->of_guest += from->of_guest;
    to->timed += from->timed;
    to->compile_seconds += from->compile_seconds;
    to->samples += from->samples;
    to->interpreted += from->interpreted;
    to->run = MAX(to->run, from->run);
}

static void widen(State *state)
{
    State wider = *state;
    memset(wider.windows, 0, sizeof wider.windows);
    wider.oldest /= 2;
    wider.newest /= 2;
    wider.width *= 2;
    for (gint64 i = state->oldest; i <= state->newest; i++)
        add_window(&wider.windows[i / 2 % WINDOWS], &state->windows[i % WINDOWS]);
    *state = wider;
}

/* NULL for a time that has scrolled away. */
static Window *window_at(State *state, double time, bool live)
{
    time = fmin(time, 1e12);
    if (state->width == 0)
        *state = (State){
            .oldest = (gint64)time,
            .newest = (gint64)time,
            .width = 1,
            .start = time,
            .total = NAN,
            .total_time = NAN,
            .has_totals = state->has_totals,
        };
    gint64 number = (gint64)(time / state->width);
    for (; MAX(number, state->newest) - MIN(number, state->oldest) >= WINDOWS &&
           !(live && state->width >= WIDEST_LIVE_SECONDS);
         number /= 2)
        widen(state);
    if (number <= state->newest - WINDOWS)
        return NULL;
    for (gint64 i = MAX(state->newest + 1, number - WINDOWS); i <= number; i++)
        state->windows[i % WINDOWS] = (Window){0};
    state->newest = MAX(state->newest, number);
    state->oldest = MAX(MIN(state->oldest, number), state->newest - WINDOWS + 1);
    state->start = fmin(state->start, time);
    return &state->windows[number % WINDOWS];
}

/* Totals can be many windows apart, as Prometheus's are, and each of those then gets the average. */
static void share_out_time(State *state, double time, double total)
{
    double from = state->total_time_at;
    double each_second = (total - state->total_time) / (time - from);
    state->total_time = total;
    state->total_time_at = time;
    if (!(each_second >= 0) || !isfinite(each_second))
        return;
    for (gint64 number = state->oldest; number <= state->newest; number++) {
        double seconds = fmin(time, (double)(number + 1) * state->width) - fmax(from, (double)number * state->width);
        Window *window = &state->windows[number % WINDOWS];
        if (seconds > 0) {
            window->timed += seconds;
            window->compile_seconds += each_second * seconds;
        }
    }
}

static void read_event(void *data, const JtSample *sample, const JtJitEvent *event)
{
    State *state = data;
    if (event->kind == JT_JIT_TOTAL && event->origin->timing == JT_TIMED_BY_LOOK)
        state->has_totals = true;
    /* A compile that was merely found at a look can have ended in an earlier window. */
    bool was_found = event->kind == JT_JIT_COMPILED && event->origin->timing == JT_TIMED_BY_LOOK;
    bool is_in_totals = was_found && state->has_totals && !event->origin->guest;
    bool adds_nothing = event->repeated || is_in_totals;
    if (adds_nothing || isnan(event->time))
        return;
    Window *window = window_at(state, event->time, sample->source->state == JT_TARGET_LIVE);
    if (!window)
        return;
    if (event->kind == JT_JIT_SAMPLE) {
        window->samples++;
        window->interpreted += event->frames[0].type == JT_FRAME_INTERPRETED;
    } else if (event->origin->guest) {
        window->of_guest++;
    } else if (event->kind == JT_JIT_COMPILED) {
        window->told++;
        window->run = MAX(window->run, event->run + 1);
    } else if (event->kind == JT_JIT_TOTAL_TIME) {
        share_out_time(state, event->time, event->seconds);
    } else {
        window->counted += fmax(event->weight - state->total, 0);
        state->total = event->weight;
    }
}

static double seconds_in(const State *state, gint64 number, double now)
{
    return fmax(1, fmin(now, (double)(number + 1) * state->width) - fmax(state->start, (double)number * state->width));
}

static double compiles_in(const Window *window)
{
    return round(fmax(window->told, window->counted)) + window->of_guest;
}

static bool is_mostly_interpreted(const Window *window)
{
    return 2 * window->interpreted > window->samples;
}

/* The windows of one JVM, up to the one in hand. */
typedef struct {
    guint number;
    gint64 first;
    double peak; /* compiles a second */
} Run;

static const char *judge(const State *state, gint64 number, double now, const Run *run)
{
    const Window *latest = &state->windows[number % WINDOWS];
    Window sum = {0};
    double seconds = 0;
    for (; number >= run->first && seconds < JT_WARMUP_JUDGED_SECONDS; number--) {
        add_window(&sum, &state->windows[number % WINDOWS]);
        seconds += seconds_in(state, number, now);
    }
    bool compiles_often = compiles_in(&sum) / seconds > fmax(CALM_RATE, CALM_SHARE_OF_PEAK * run->peak);
    if (compiles_often || sum.of_guest > CALM_GUEST_RATE * seconds || sum.compile_seconds > CALM_COMPILE_TIME * seconds)
        return JT_WARMUP_WARMING;
    if (2 * seconds < JT_WARMUP_JUDGED_SECONDS)
        return NULL;
    if (sum.samples < JT_WARMUP_ENOUGH_SAMPLES)
        return is_mostly_interpreted(&sum) ? JT_WARMUP_QUIET : JT_WARMUP_CONVERGED;
    bool has_just_fallen_back = latest->samples >= JT_WARMUP_ENOUGH_SAMPLES && is_mostly_interpreted(latest);
    if (has_just_fallen_back || sum.interpreted > CALM_INTERPRETED * sum.samples)
        return JT_WARMUP_STALLED;
    return JT_WARMUP_CONVERGED;
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    const JtHeard *heard = sample->heard;
    bool live = sample->source->state == JT_TARGET_LIVE;
    JtCoverage coverage;
    bool is_sampled = jt_ask_events(sample->subject, JT_TOPIC_SAMPLES, &coverage, NULL);
    jt_ask_events(sample->subject, JT_TOPIC_COMPILES, &coverage, NULL);
    const JtOrigin *origin = heard->latest[JT_JIT_COMPILED];
    bool has_only_last_few = !live && origin && origin->sampled && !(heard->kinds & JT_JIT(TOTAL));
    if ((state->width == 0 && !coverage.followed) || has_only_last_few)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "this needs a JVM's counters, metrics with its compile time, a flight recording, or a log "
                            "of compiles with times");
    window_at(state, fmax(heard->clock.now, 0), live);
    JtTable *table = jt_table_new(&schema);
    bool compiles_known = heard->kinds & (JT_JIT(COMPILED) | JT_JIT(TOTAL)) || coverage.followed;
    const JtGuest *guest = jt_ask_guest(sample->subject);
    bool sees_guest = guest && guest->route;
    Run run = {.number = 1, .first = state->oldest};
    for (gint64 number = state->oldest; number <= state->newest; number++) {
        const Window *window = &state->windows[number % WINDOWS];
        double from = (double)number * state->width;
        double seconds = seconds_in(state, number, heard->clock.now);
        double compiles = compiles_known ? compiles_in(window) : NAN;
        g_autofree char *name = g_strconcat(jt_format(JT_SECONDS, from).text, " to ",
                                            jt_format(JT_SECONDS, from + state->width).text, NULL);
        JtRow *row = jt_table_add(table, jt_format(JT_ID, from).text);
        if (window->run > run.number)
            run = (Run){.number = window->run, .first = number};
        run.peak = fmax(run.peak, compiles / seconds);
        jt_row_set(row, JT_WARMUP_FROM, from);
        jt_row_set(row, JT_WARMUP_RATE, round(compiles / seconds * 10) / 10);
        jt_row_set(row, JT_WARMUP_COMPILES, compiles);
        if (sees_guest || window->of_guest > 0)
            jt_row_set(row, JT_WARMUP_GUEST_COMPILES, window->of_guest);
        jt_row_set(row, JT_WARMUP_INTERPRETED, window->interpreted / window->samples);
        jt_row_set(row, JT_WARMUP_SAMPLES, heard->kinds & JT_JIT(SAMPLE) ? window->samples : NAN);
        jt_row_set(row, JT_WARMUP_COMPILE_TIME, window->compile_seconds / window->timed);
        if (compiles_known || heard->kinds & JT_JIT(TOTAL_TIME))
            jt_row_set_text(row, JT_WARMUP_VERDICT, judge(state, number, heard->clock.now, &run));
        jt_row_set(row, JT_WARMUP_SECONDS, round(seconds * 10) / 10);
        jt_row_set(row, JT_WARMUP_RUN, heard->runs > 1 ? (double)run.number : NAN);
        jt_row_set_text(row, JT_WARMUP_WINDOW, name);
    }
    if (heard->runs > 1)
        table->partial = g_strdup_printf("the log is of %u JVMs, one after another and each judged on its own; "
                                         "converged means only that the compiler has gone quiet",
                                         heard->runs);
    else if (heard->kinds & JT_JIT(TOTAL_TIME))
        table->partial =
            g_strdup("metrics have only the time of finished compiles, so converged means only that this is small");
    else if (!is_sampled)
        table->partial = g_strdup("without samples, converged means only that the compiler has gone quiet; the profile "
                                  "pane says why there are none");
    return table;
}

const JtPlugin jt_warmup_plugin = {
    .schema = &schema,
    .tab = {.key = "W"},
    .needs = {.questions = JT_ASKS_EVENTS, .events = EVENTS},
    .state = {.size = sizeof(State)},
    .read_event = read_event,
    .collect = collect,
    .draw = {.summary = jt_warmup_draw_summary},
    .exact = JT_EXACT_BY_RECORDING,
};
