/* The compiles pane: what is being compiled now, and how fast it takes memory. */
#include "core/collect/sample.h"
#include "core/model/query.h"
#include "core/runtime/hotspot/commands/pacer.h"
#include "core/runtime/hotspot/compiles/growth.h"
#include "plugins/registry.h"

/* A thread that has taken this much is looked at, whatever that costs. */
#define SPIKE (16 << 20)

enum { GROWTH, AGE, STATE, COMPILER, TIER, BYTECODES, ID, OSR, THREAD, METHOD };

static const JtWord state_words[] = {{"running", JT_STYLE_ACCENT}, {"queued", JT_STYLE_DIM}, {0}};

static const JtColumn columns[] = {
    [GROWTH] = {"growth", "GROWTH", JT_BYTES, .keep = 9, .bar = true, .trend = true, .precision = JT_ESTIMATED,
                .help =
                    "Fresh memory that its thread has touched: a lower bound, and unknown while the owner is in doubt"},
    [AGE] = {"age", "AGE", JT_SECONDS, .keep = 7, .precision = JT_ESTIMATED,
             .help = "How long it has been running or queued, at least"},
    [STATE] = {"state", "STATE", JT_TEXT, .keep = 8, .words = state_words, .help = "running or queued"},
    [COMPILER] = {"compiler", "JIT", JT_TEXT, .keep = 6, .help = "Which compiler"},
    [TIER] = {"tier", "TIER", JT_ID, .keep = 2, .help = "1 to 3 are C1, and 4 is C2"},
    [BYTECODES] = {"bytecodes", "BYTECODES", JT_COUNT, .keep = 3, .help = "Length of the method's own bytecode"},
    [ID] = {"id", "ID", JT_ID, .keep = 1, .help = "The JVM's number for this compile"},
    [OSR] = {"osr", "OSR", JT_FLAG, .help = "Compiled to replace a running loop"},
    [THREAD] = {"thread", "THREAD", JT_ID, .help = "The compiler thread's id on the host"},
    [METHOD] = {"method", "METHOD", JT_METHOD, .keep = 9, .help = "The method; the JVM gives no signature here"},
};

static const JtSchema schema = {
    "compiles", "Running and queued compiles", JT_COLUMNS(columns), METHOD, .sort = GROWTH, .fleeting = true};

typedef struct {
    JtGrowth *growth;
    JtPagingMeter paging;
    double rss; /* at the last look */
    JtPacer pacer;
    JtTable *table; /* of that look */
    bool large;     /* it had a compile of that size */
} State;

static void init(void *data)
{
    ((State *)data)->growth = jt_growth_new();
}

static void clear(void *data)
{
    State *state = data;
    jt_growth_free(state->growth);
    g_clear_pointer(&state->table, jt_table_unref);
}

/* The threads are read again, so that their faults are from the moment of the reply. */
static void join_threads(JtJvm *jvm, GArray *compiles)
{
    bool refreshed = false;
    for (guint i = 0; i < compiles->len; i++) {
        JtCompile *compile = &g_array_index(compiles, JtCompile, i);
        if (!compile->running)
            continue;
        if (!refreshed)
            jt_jvm_refresh(jvm);
        refreshed = true;
        compile->thread = jt_threads_find_named(jvm->compilers->threads, compile->thread_name);
    }
}

static GArray *read_queue(State *state, JtSample *sample, GError **error)
{
    gint64 start = g_get_monotonic_time();
    /* The command stops the JVM at a safepoint, so an idle compiler is left alone. */
    g_autofree char *reply = jt_sample_query(sample, "Compiler.queue", sample->jit_idle, error);
    if (reply && state->paging.looked) /* the first call also attaches */
        jt_pacer_charge(&state->pacer, sample, start);
    GArray *compiles = reply ? jt_queue_parse(reply, error) : NULL;
    if (compiles && sample->source->jvm)
        join_threads(sample->source->jvm, compiles);
    return compiles;
}

static void add_row(JtTable *table, const JtCompile *compile, bool numbered)
{
    JtRow *row = jt_table_add(table, jt_format(JT_ID, compile->id).text);
    jt_row_set(row, GROWTH, compile->growth);
    jt_row_set(row, AGE, round(compile->age * 1000) / 1000);
    jt_row_set_text(row, STATE, compile->running ? "running" : "queued");
    jt_row_set_text(row, COMPILER, compile->compiler);
    jt_row_set(row, TIER, compile->tier);
    jt_row_set(row, BYTECODES, compile->bytecodes);
    jt_row_set(row, ID, numbered ? compile->id : NAN);
    jt_row_set(row, OSR, numbered ? compile->osr : NAN);
    jt_row_set(row, THREAD, compile->thread ? (double)compile->thread->id : NAN);
    jt_row_set_text(row, METHOD, compile->method);
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    const JtJvm *jvm = sample->source->jvm;
    if (jvm && jt_pacer_skips(&state->pacer, sample) && state->table && !state->large &&
        jt_growth_most_faults(state->growth, jvm->compilers->threads) * getpagesize() < SPIKE &&
        jvm->process->stat.rss - state->rss < 4 * SPIKE)
        return jt_table_ref(state->table);
    g_clear_pointer(&state->table, jt_table_unref);
    JtStat before = jvm ? jvm->process->stat : (JtStat){0}; /* a command reads it again */
    g_autoptr(GArray) compiles = jvm ? jt_queue_from_counters(jvm->counters, jvm->compilers->threads) : NULL;
    bool from_counters = compiles != NULL;
    if (!compiles && !(compiles = read_queue(state, sample, error)))
        return NULL;
    JtLook look = {
        .seconds = sample->now.seconds,
        .threads = jvm ? jvm->compilers->threads : NULL,
        .compile_time = jt_perfdata_number(jt_sample_counters(sample), "java.ci.totalTime") / 1e9,
        .bailouts = jt_perfdata_number(jt_sample_counters(sample), "sun.ci.totalBailouts"),
    };
    if (jvm) {
        look.paging = jt_paging_measure(&state->paging, jvm->process, &before);
        state->rss = jvm->process->stat.rss;
    }
    jt_growth_update(state->growth, &look, compiles);

    JtTable *table = state->table = jt_table_new(&schema);
    state->large = false;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_double_hash, g_double_equal);
    for (guint i = 0; i < compiles->len; i++) {
        JtCompile *compile = &g_array_index(compiles, JtCompile, i);
        if (g_hash_table_add(listed, &compile->id))
            add_row(table, compile, !from_counters);
        state->large |= compile->growth >= SPIKE;
    }
    if (from_counters)
        table->partial = g_strdup("JDK 8 names running compiles, but not queued ones");
    else if (jvm && !jt_process_counts_faults(jvm->process))
        table->partial = g_strdup("this kernel, like gVisor, counts no page faults, so growth is unknown");
    if (compiles->len == 0)
        table->reason = g_strdup("nothing is being compiled now");
    return jt_table_ref(table);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtSeries *series = jt_history_series(scene->history, scene->row, GROWTH);
    if (g_strcmp0(scene->row->cells[STATE].text, "running") != 0)
        return;
    jt_pen_text(pen, JT_STYLE_DIM, "growth ");
    if (jt_row_is_null(scene->row, GROWTH))
        jt_pen_text(pen, JT_STYLE_DIM, "is unknown: the thread's page faults cannot be tied to this compile yet");
    else
        jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, 0, MIN(series->length, 60));
    jt_pen_newline(pen);
}

static void describe_ending(G_GNUC_UNUSED void *state, const JtTable *pane, GString *text)
{
    g_autoptr(GPtrArray) running = jt_query_run(&(JtQuery){.filter = "state=running"}, pane);
    const JtRow *row = running->len ? running->pdata[0] : NULL;
    JtFigure scratch;
    if (!row) {
        g_string_append(text, " At the last look nothing was being compiled.");
        return;
    }
    g_string_append_printf(text, " It was compiling %s", jt_row_name(row));
    if (!jt_row_is_null(row, GROWTH))
        g_string_append_printf(text, ", which had grown by %s in %s", jt_row_display(row, GROWTH, &scratch),
                               jt_format(JT_SECONDS, row->cells[AGE].number).text);
    if (running->len > 1)
        g_string_append_printf(text, ", and %u more", running->len - 1);
    g_string_append_c(text, '.');
}

const JtPlugin jt_compiles_plugin = {
    .schema = &schema,
    .key = "3",
    .continuous = true,
    .needs_rates = true,
    .state_size = sizeof(State),
    .init = init,
    .clear = clear,
    .collect = collect,
    .draw_detail = draw_detail,
    .describe_ending = describe_ending,
};
