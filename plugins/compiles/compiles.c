/* The compiles pane: what is being compiled now, and how fast it takes memory. */
#include "core/collect/sample.h"
#include "core/model/query.h"
#include "plugins/registry.h"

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
    JtTable *table; /* reused while the answer is the same */
    guint64 version;
} State;

static void clear(void *data)
{
    State *state = data;

    g_clear_pointer(&state->table, jt_table_unref);
}

static void add_row(JtTable *table, const JtCompile *compile)
{
    JtRow *row = jt_table_add(table, jt_format(JT_ID, compile->key).text);
    jt_row_set(row, GROWTH, compile->growth);
    jt_row_set(row, AGE, round(compile->age * 1000) / 1000);
    jt_row_set_text(row, STATE, compile->running ? "running" : "queued");
    jt_row_set_text(row, COMPILER, compile->compiler);
    jt_row_set(row, TIER, compile->tier);
    jt_row_set(row, BYTECODES, compile->bytecodes);
    jt_row_set(row, ID, compile->id);
    jt_row_set(row, OSR, compile->osr);
    jt_row_set(row, THREAD, compile->thread);
    jt_row_set_text(row, METHOD, compile->method);
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    const JtCompiles *compiles = jt_ask_compiles(sample->subject, error);
    if (!compiles)
        return NULL;
    if (state->table && state->version == compiles->version)
        return jt_table_ref(state->table);
    g_clear_pointer(&state->table, jt_table_unref);
    state->table = jt_table_new(&schema);
    state->version = compiles->version;
    for (guint i = 0; i < compiles->list->len; i++)
        add_row(state->table, &g_array_index(compiles->list, JtCompile, i));
    jt_table_explain(state->table, &compiles->basis);
    return jt_table_ref(state->table);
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
    .tab = {.key = "3"},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_COMPILES},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .describe_ending = describe_ending,
    .draw = {.detail = draw_detail},
};
