/* The compiles pane: what is being compiled now, and how fast it takes memory. */
#include "core/collect/sample.h"
#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "plugins/compiles/control.h"
#include "plugins/compiles/pane.h"
#include "plugins/compiles/runaway.h"
#include "plugins/compiles/stop.h"
#include "plugins/compiles/totals.h"
#include "plugins/registry.h"

static const JtWord state_words[] = {{JT_RUNNING, JT_STYLE_ACCENT}, {JT_QUEUED, JT_STYLE_DIM}, {0}};

static const JtColumn columns[] = {
    [JT_COMPILES_GROWTH] =
        {"growth", "GROWTH", JT_BYTES, .role = JT_ROLE_PEAK, .keep = 9, .bar = true, .trend = true,
         .precision = JT_ESTIMATED, .then_by = &columns[JT_COMPILES_STATE], .caption = "Memory taken",
         .help = "Fresh memory that its thread has touched: a lower bound, and unknown while the owner is in doubt"},
    [JT_COMPILES_AGE] = {"age", "AGE", JT_SECONDS, .keep = 7, .precision = JT_ESTIMATED, .caption = "Age, at least",
                         .help = "How long it has been running or queued, at least"},
    [JT_COMPILES_STATE] = {"state", "STATE", JT_TEXT, .keep = 8, .words = state_words, .unlisted = true,
                           .help = "running or queued"},
    [JT_COMPILES_COMPILER] = {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .keep = 6, .unlisted = true,
                              .help = "Which compiler"},
    [JT_COMPILES_TIER] = {"tier", "TIER", JT_ID, .keep = 2, .caption = "Tier", .help = "1 to 3 are C1, and 4 is C2"},
    [JT_COMPILES_BYTECODES] = {"bytecodes", "BYTECODES", JT_COUNT, .keep = 3, .caption = "Bytecodes",
                               .help = "Length of the method's own bytecode"},
    [JT_COMPILES_ID] = {"id", "ID", JT_ID, .keep = 1, .caption = "Compile number",
                        .help = "The JVM's number for this compile"},
    [JT_COMPILES_OSR] = {"osr", "OSR", JT_FLAG, .caption = "It is to replace a loop that is running (OSR).",
                         .help = "Compiled to replace a running loop"},
    [JT_COMPILES_THREAD] = {"thread", "THREAD", JT_ID, .caption = "Compiler thread",
                            .help = "The compiler thread's id on the host"},
    [JT_COMPILES_CPU] = {"cpu", "CPU TIME", JT_SECONDS, .precision = JT_ESTIMATED, .caption = "CPU time, at least",
                         .added = 1, .help = "The CPU time that it has been seen to use"},
    [JT_COMPILES_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .keep = 9,
                            .help = "The method, without its signature"},
};

static const JtSchema schema = {
    .id = "compiles",
    .help = "Running and queued compiles",
    JT_COLUMNS(columns),
    .name = JT_COMPILES_METHOD,
    .sort = JT_COMPILES_GROWTH,
    .fleeting = true,
};

typedef struct {
    JtTable *table; /* reused while the answer is the same */
    guint64 version;
    JtCompileTotals totals;
} State;

static void clear(void *data)
{
    State *state = data;

    g_clear_pointer(&state->table, jt_table_unref);
}

static void add_row(JtTable *table, const JtCompile *compile)
{
    JtRow *row = jt_table_add(table, jt_format(JT_ID, compile->key).text);
    jt_row_set(row, JT_COMPILES_GROWTH, compile->growth);
    jt_row_set(row, JT_COMPILES_AGE, round(compile->age * 1000) / 1000);
    jt_row_set_text(row, JT_COMPILES_STATE, compile->running ? JT_RUNNING : JT_QUEUED);
    jt_row_set_text(row, JT_COMPILES_COMPILER, compile->compiler);
    jt_row_set(row, JT_COMPILES_TIER, compile->tier);
    jt_row_set(row, JT_COMPILES_BYTECODES, compile->bytecodes);
    jt_row_set(row, JT_COMPILES_ID, compile->id);
    jt_row_set(row, JT_COMPILES_OSR, compile->osr);
    jt_row_set(row, JT_COMPILES_THREAD, compile->thread);
    jt_row_set(row, JT_COMPILES_CPU, compile->running ? round(compile->cpu * 100) / 100 : NAN);
    jt_row_set_text(row, JT_COMPILES_METHOD, compile->method);
}

/* Asking for the queue can pause the target. */
static bool needs_queue(const JtSample *sample)
{
    JtThreshold on_length = jt_thresholds_get(sample->settings->thresholds, jt_targets_plugin.schema, JT_TARGETS_QUEUE);
    return jt_sample_is_seen(sample, &jt_compiles_plugin) || !isnan(on_length.level);
}

static JtCompileTotals add_up(const JtCompiles *compiles)
{
    JtCompileTotals totals = {.queued = compiles->has_queue ? 0 : NAN, .growth = compiles->most_growth};
    double growth = NAN;
    for (guint i = 0; i < compiles->list->len; i++) {
        const JtCompile *compile = &g_array_index(compiles->list, JtCompile, i);
        totals.queued += !compile->running;
        if (!isnan(compile->growth))
            growth = fmax(growth, 0) + compile->growth;
    }
    totals.growth = fmax(totals.growth, growth);
    return totals;
}

JtCompileTotals jt_compile_totals(JtSample *sample)
{
    if (jt_sample_pane(sample, &jt_compiles_plugin)->state != JT_PANE_OK)
        return (JtCompileTotals){.queued = NAN, .growth = NAN};
    const State *state = jt_sample_state(sample, &jt_compiles_plugin);
    return state->totals;
}

static JtTable *make_table(const JtCompiles *compiles)
{
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < compiles->list->len; i++)
        add_row(table, &g_array_index(compiles->list, JtCompile, i));
    jt_table_explain(table, &compiles->basis);
    return table;
}

/* A compile can fill a container between two samples, so the rows that stay are those of the last moment. */
static JtTable *collect_at_end(JtSample *sample, GError **error)
{
    const JtCompiles *compiles = jt_ask_last_compiles(sample->subject, NULL);
    if (!compiles)
        return jt_fail_again_null(error, sample->end);
    g_autoptr(JtTable) last = make_table(compiles);
    JtTable *stale = jt_table_new_without_data(&schema, last, sample->end->message);
    stale->failed = true;
    return stale;
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    if (sample->end)
        return collect_at_end(sample, error);
    const JtCompiles *compiles =
        needs_queue(sample) ? jt_ask_compiles(sample->subject, error) : jt_ask_running_compiles(sample->subject, error);
    if (!compiles)
        return NULL;
    state->totals = add_up(compiles);
    if (state->table && state->version == compiles->version)
        return jt_table_ref(state->table);
    g_clear_pointer(&state->table, jt_table_unref);
    state->table = make_table(compiles);
    state->version = compiles->version;
    return jt_table_ref(state->table);
}

/* Growth, age and CPU time are measured from the first look at a compile. */
static bool one_look_is_enough(G_GNUC_UNUSED const JtSnapshot *first, const JtTable *pane)
{
    return jt_table_length(pane) == 0;
}

static void draw_summary(JtPen *pen, const JtScene *scene)
{
    int running = 0;
    double growth = 0;
    for (guint i = 0; i < scene->pane->rows->len; i++) {
        const JtRow *row = jt_table_row(scene->pane, i);
        running += jt_compile_row_is_running(row);
        growth += fmax(row->cells[JT_COMPILES_GROWTH].number, 0);
    }
    jt_pen_printf(pen, JT_STYLE_PLAIN, "%d %s", running,
                  scene->snapshot->state == JT_TARGET_FILE ? "seen running" : "running");
    if (growth > 0) {
        jt_pen_text(pen, JT_STYLE_PLAIN, ", grown by at least ");
        jt_pen_text(pen, JT_STYLE_STRONG, jt_format(JT_BYTES, growth).text);
        jt_pen_text(pen, JT_STYLE_PLAIN, " in all");
    }
    jt_pen_newline(pen);
}

static char *gist(const JtScene *scene)
{
    const char *compiler = jt_row_text(scene->row, JT_COMPILES_COMPILER);
    bool is_live = scene->snapshot->state == JT_TARGET_LIVE;
    GString *text = g_string_new(compiler ? compiler : "the JIT");
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append_printf(text, " %s %s", is_live ? "is" : "was",
                           jt_compile_row_is_running(scene->row) ? "compiling it" : "yet to start on it");
    if (jt_row_number(scene->row, JT_COMPILES_AGE) >= 1)
        g_string_append_printf(text, ", after at least %s",
                               jt_format(JT_SECONDS, jt_row_number(scene->row, JT_COMPILES_AGE)).text);
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtSeries *series = jt_history_series(scene->history, scene->row, JT_COMPILES_GROWTH);
    if (!jt_compile_row_is_running(scene->row) || scene->snapshot->state == JT_TARGET_FILE)
        return;
    jt_pen_text(pen, JT_STYLE_DIM, "growth ");
    if (jt_row_is_null(scene->row, JT_COMPILES_GROWTH))
        jt_pen_text(pen, JT_STYLE_DIM, "is unknown: the thread's page faults cannot be tied to this compile yet");
    else
        jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, 0, MIN(series->length, 60));
    jt_pen_newline(pen);
}

const JtPlugin jt_compiles_plugin = {
    .schema = &schema,
    .tab = {.key = "3", .rank = 4, .appeal = -1, .costly = true},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES | JT_SEEN_BY_SCRAPES | JT_ACTS_IN_MEMORY | JT_OUTLIVES_TARGET,
    .needs = {.questions = JT_ASKS_COMPILES},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .one_look_is_enough = one_look_is_enough,
    .stopping = &jt_compile_stopping,
    .describe_ending = jt_compiles_describe_ending,
    .rules = jt_compile_rules,
    .draw = {.summary = draw_summary, .detail = draw_detail, .gist = gist},
    .actions = jt_compile_actions,
};
