/* The memstat pane: compiler memory by method. */
#include "core/collect/sample.h"
#include "core/model/query.h"
#include "plugins/memstat/gist.h"
#include "plugins/memstat/jobs.h"
#include "plugins/memstat/pane.h"
#include "plugins/memstat/rules.h"
#include "plugins/registry.h"

enum { PAST_BYTES, PAST_ID, PAST_TIME, PAST_RESULT };

static const JtWord result_words[] = {
    {"running", JT_STYLE_ACCENT}, {"oom", JT_STYLE_WARNING}, {"err", JT_STYLE_WARNING}, {"crash", JT_STYLE_BAD}, {0},
};

static const JtColumn columns[] = {
    [JT_MEMSTAT_PEAK] = {"peak", "PEAK", JT_BYTES, .role = JT_ROLE_PEAK, .keep = 9, .bar = true,
                         JT_ESTIMATED_IF(columns[JT_MEMSTAT_ESTIMATED]), .limit = &columns[JT_MEMSTAT_CEILING],
                         .caption = "Most memory used", .help = "Most arena memory that one compile used"},
    [JT_MEMSTAT_LAST] = {"last", "LAST", JT_BYTES, .keep = 5, JT_ESTIMATED_IF(columns[JT_MEMSTAT_ESTIMATED]),
                         .caption = "Used by the latest", .help = "What the latest compile used"},
    [JT_MEMSTAT_NODES] = {"nodes", "NODES", JT_COUNT, .keep = 2, .caption = "C2 nodes at the peak",
                          .help = "Live C2 nodes at the peak"},
    [JT_MEMSTAT_COMPILER] = {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .keep = 8, .label = true,
                             .caption = "Compiler", .help = "Which compiler, or job for what a probe reports"},
    [JT_MEMSTAT_RESULT] =
        {"result", "RESULT", JT_TEXT, .keep = 6, .words = result_words, .unlisted = true,
         .help = "Of the latest compile: running, ok, err (gave up), oom (hit its memory ceiling) or crash"},
    [JT_MEMSTAT_COUNT] = {"count", "COUNT", JT_COUNT, .keep = 3, .metric = "compiles_total", .caption = "Times seen",
                          .help = "Compiles of the method"},
    [JT_MEMSTAT_HITS] = {"hits", "HITS", JT_COUNT, .metric = "hits_total", .caption = "Ceiling reached",
                         .help = "Compiles seen to reach a memory ceiling"},
    [JT_MEMSTAT_LIMIT] = {"limit", "CEILING", JT_TEXT, .role = JT_ROLE_LIMIT, .keep = 7, .caption = "Ceiling in force",
                          .help = "What is in force: a size, a node count (n) or exclude"},
    [JT_MEMSTAT_CEILING] = {"ceiling", "MEMORY CEILING", JT_BYTES, .unlisted = true,
                            .help = "The memory ceiling in force"},
    [JT_MEMSTAT_NODE_CEILING] = {"node_ceiling", "NODE CEILING", JT_COUNT, .unlisted = true,
                                 .help = "The node ceiling in force"},
    [JT_MEMSTAT_ESTIMATED] = {"estimated", "ESTIMATED", JT_FLAG, .unlisted = true,
                              .help = "The sizes come from page faults, and are lower bounds"},
    [JT_MEMSTAT_KNOB] = {"knob", "KNOB", JT_TEXT, .role = JT_ROLE_KNOB, .caption = "Its ceiling's knob",
                         .help = "For a probe's job, the knob that holds its ceiling"},
    [JT_MEMSTAT_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .keep = 9,
                           .help = "The method, with all that was inlined into it"},
};

static const JtColumn past_columns[] = {
    [PAST_BYTES] = {"bytes", "BYTES", JT_BYTES, .keep = 9, .bar = true, .help = "What the compile used"},
    [PAST_ID] = {"id", "ID", JT_ID, .keep = 3, .help = "The JVM's number for it"},
    [PAST_TIME] = {"uptime", "ENDED AT", JT_SECONDS, .keep = 5, .help = "The JVM's uptime when it ended"},
    [PAST_RESULT] = {"result", "RESULT", JT_TEXT, .keep = 9, .words = result_words, .help = "How it ended"},
};

static const JtSchema past_schema = {
    .id = "compiles",
    .help = "Its latest compiles, oldest first",
    JT_COLUMNS(past_columns),
    .name = PAST_RESULT,
    .sort = JT_UNSORTED,
};

static const JtSchema schema = {
    .id = "memstat",
    .help = "Compiler memory by method",
    JT_COLUMNS(columns),
    .name = JT_MEMSTAT_METHOD,
    .sort = JT_MEMSTAT_PEAK,
    JT_DETAILS(&jt_arena_schema, &jt_phase_schema, &past_schema),
};

typedef struct {

    JtTable *table;         /* reused while nothing changes */
    guint64 built_at;       /* the ledger's count of changes */
    guint64 limits_version; /* 0 while they are unknown */
} State;

static void clear(void *data)
{
    State *state = data;

    g_clear_pointer(&state->table, jt_table_unref);
}

static JtTable *past_compiles(const JtLedgerEntry *entry)
{
    JtTable *table = jt_table_new(&past_schema);
    for (guint i = 0; i < entry->recent->len; i++) {
        const JtPastCompile *compile = &g_array_index(entry->recent, JtPastCompile, i);
        JtRow *row = jt_table_add(table, jt_format(JT_ID, i).text);
        jt_row_set(row, PAST_BYTES, compile->total);
        jt_row_set(row, PAST_ID, compile->id);
        jt_row_set(row, PAST_TIME, compile->time);
        jt_row_set_text(row, PAST_RESULT, compile->result);
    }
    return table;
}

static JtRow *make_row(const JtLedgerEntry *entry, const JtLimitLookup *lookup)
{
    JtRow *row = jt_row_new(&schema, entry->key);
    JtLimits limits = {.memory = entry->limit, .nodes = NAN};
    if (lookup)
        limits = lookup->find(lookup, entry->method, entry->compiler);
    g_autofree char *limit = jt_limits_describe(&limits);
    jt_row_set(row, JT_MEMSTAT_PEAK, entry->peak);
    jt_row_set(row, JT_MEMSTAT_LAST, jt_ledger_last(entry)->total);
    jt_row_set(row, JT_MEMSTAT_NODES, entry->nodes);
    jt_row_set_text(row, JT_MEMSTAT_COMPILER, entry->compiler);
    jt_row_set_text(row, JT_MEMSTAT_RESULT, entry->running ? "running" : jt_ledger_last(entry)->result);
    jt_row_set(row, JT_MEMSTAT_COUNT, entry->count);
    jt_row_set(row, JT_MEMSTAT_HITS, entry->estimated ? NAN : entry->hits);
    jt_row_set_text(row, JT_MEMSTAT_LIMIT, limit);
    jt_row_set(row, JT_MEMSTAT_CEILING, limits.memory);
    jt_row_set(row, JT_MEMSTAT_NODE_CEILING, limits.nodes);
    jt_row_set(row, JT_MEMSTAT_ESTIMATED, entry->estimated);
    jt_row_set_text(row, JT_MEMSTAT_METHOD, entry->method);
    if (entry->arenas)
        jt_row_add_child(row, jt_table_ref(entry->arenas));
    if (entry->phases)
        jt_row_add_child(row, jt_table_ref(entry->phases));
    if (entry->recent->len > 1)
        jt_row_add_child(row, past_compiles(entry));
    return row;
}

static JtTable *collect_compiles(State *state, JtSample *sample, GError **error)
{
    const JtCompileMemory *memory = jt_ask_compile_memory(sample->subject, error);
    if (!memory)
        return NULL;
    if (sample->source->state == JT_TARGET_LIVE)
        jt_sample_pane(sample, &jt_compiles_plugin); /* if the target ends, that pane tells what it was compiling */
    const JtLedger *ledger = memory->ledger;
    bool has_methods = g_hash_table_size(ledger->entries) > 0; /* asking for their ceilings takes two commands */
    const JtLimitLookup *lookup = has_methods ? jt_ask_limit_lookup(sample->subject, NULL) : NULL;
    bool new_ceilings = lookup && lookup->version != state->limits_version;
    if (lookup)
        state->limits_version = lookup->version;
    if (state->table && !new_ceilings && state->built_at == ledger->changes)
        return jt_table_ref(state->table);

    JtTable *table = jt_table_new(&schema);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, ledger->entries);
    for (void *value = NULL; g_hash_table_iter_next(&entries, NULL, &value);) {
        JtLedgerEntry *entry = value;
        if (new_ceilings)
            g_clear_pointer(&entry->row, jt_row_unref);
        if (jt_ledger_is_superseded(ledger, entry))
            continue;
        if (!entry->row)
            entry->row = make_row(entry, lookup);
        jt_table_share(table, entry->row);
    }
    jt_table_explain(table, &memory->basis);
    g_clear_pointer(&state->table, jt_table_unref);
    state->table = jt_table_ref(table);
    state->built_at = ledger->changes;
    return table;
}

static JtTable *collect_jobs(JtSample *sample, GError **error)
{
    const JtJobs *jobs = jt_ask_jobs(sample->subject, error);
    if (!jobs)
        return NULL;
    if (jobs->list->len == 0)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "%s", jobs->basis.none);
    JtTable *table = jt_table_new(&schema);
    jt_memstat_add_jobs(table, jobs);
    return table;
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    if (!jt_subject_has_compiler(sample->subject))
        return collect_jobs(sample, error);
    g_autoptr(JtTable) compiles = collect_compiles(data, sample, error);
    const JtJobs *jobs = jt_ask_jobs(sample->subject, NULL);
    if (!compiles || !jobs)
        return g_steal_pointer(&compiles);

    JtTable *both = jt_table_new(&schema);
    for (guint i = 0; i < compiles->rows->len; i++)
        jt_table_share(both, jt_table_row(compiles, i));
    jt_memstat_add_jobs(both, jobs);
    jt_table_explain(both, &(JtBasis){.caveat = compiles->partial, .none = compiles->reason});
    return both;
}

/* A compile that is under way gets its row from its growth, also in a JVM that keeps figures of those that ended. */
static bool one_look_is_enough(const JtSnapshot *first, G_GNUC_UNUSED const JtTable *pane)
{
    return jt_table_length(jt_snapshot_pane(first, jt_compiles_plugin.schema)) == 0;
}

static void draw_arenas(JtPen *pen, const JtRow *row, int reserved)
{
    const int bar_cells = 16;
    const JtTable *arenas = jt_row_child(row, &jt_arena_schema);
    g_autoptr(GPtrArray) rows = arenas ? jt_query_run(&(JtQuery){.top = 3}, arenas) : g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        double bytes = jt_row_number(rows->pdata[i], JT_ARENA_BYTES);
        double share = bytes / row->cells[JT_MEMSTAT_PEAK].number;
        int cells = share > 0 && share <= 1 ? (int)ceil(share * bar_cells) : 1;
        if (jt_pen_room(pen) - reserved < cells + 18)
            break;
        jt_pen_printf(pen, JT_STYLE_DIM, "%s ", jt_row_name(rows->pdata[i]));
        jt_pen_bar(pen, JT_STYLE_ACCENT, share * bar_cells / cells, NAN, cells);
        jt_pen_printf(pen, JT_STYLE_PLAIN, " %s   ", jt_format(JT_BYTES, bytes).text);
    }
    if (row->cells[JT_MEMSTAT_ESTIMATED].number > 0)
        jt_pen_text(pen, JT_STYLE_DIM, "estimated from page faults: a lower bound   ");
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtTable *past = jt_row_child(scene->row, &past_schema);
    double totals[JT_LEDGER_RECENT];
    int count = (int)MIN(jt_table_length(past), G_N_ELEMENTS(totals));
    for (int i = 0; i < count; i++)
        totals[i] = jt_row_number(jt_table_row(past, i), PAST_BYTES);
    if (g_strcmp0(scene->row->cells[JT_MEMSTAT_RESULT].text, "err") == 0)
        jt_pen_text(pen, JT_STYLE_WARNING, "err: the JIT gave up   ");
    if (jt_row_is_null(scene->row, JT_MEMSTAT_RESULT) && jt_row_is_estimate(scene->row, JT_MEMSTAT_PEAK))
        jt_pen_text(pen, JT_STYLE_PLAIN, "ended, but how is not known   ");
    draw_arenas(pen, scene->row, count ? 16 : 0);
    if (count) {
        jt_pen_text(pen, JT_STYLE_DIM, "by compile ");
        jt_pen_sparkline(pen, JT_STYLE_ACCENT, totals, count, 0, MIN(count, jt_pen_room(pen)));
    }
    jt_pen_newline(pen);
}

const JtPlugin jt_memstat_plugin = {
    .schema = &schema,
    .tab = {.key = "2", .rank = 3, .appeal = 4},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_COMPILE_MEMORY | JT_ASKS_JOBS | JT_ASKS_LIMITS, JT_PANES(&jt_compiles_plugin)},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .one_look_is_enough = one_look_is_enough,
    .draw = {.detail = draw_detail, .gist = jt_memstat_gist},
    .rules = jt_memstat_rules,
};
