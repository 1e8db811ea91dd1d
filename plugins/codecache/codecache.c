/* The codecache pane: each code heap, and whether the compiler has stopped. */

#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "plugins/codecache/pane.h"
#include "plugins/registry.h"

#define USUAL_MEGABYTES 240
#define MOST_MEGABYTES 2048

static const JtWord compiler_words[] = {
    [JT_COMPILER_ENABLED] = {"enabled", JT_STYLE_GOOD},
    [JT_COMPILER_STOPPED] = {"stopped", JT_STYLE_BAD},
    [JT_COMPILER_OFF] = {"off", JT_STYLE_PLAIN},
    [JT_COMPILER_UNKNOWN] = {0},
};

static const JtColumn columns[] = {
    [JT_CODECACHE_OCCUPANCY] = {"occupancy", "FULL", JT_SHARE, .keep = 9, .bar = true, .trend = true, .unlisted = true,
                                .help = "Share of the heap in use"},
    [JT_CODECACHE_USED] = {"used", "USED", JT_BYTES, .keep = 8, .caption = "In use", .help = "Bytes in use"},
    [JT_CODECACHE_PEAK] = {"max_used", "MAX USED", JT_BYTES, .keep = 3, .caption = "Most ever in use",
                           .help = "The most that was ever in use"},
    [JT_CODECACHE_SIZE] = {"size", "SIZE", JT_BYTES, .keep = 7, .caption = "Reserved",
                           .help = "Bytes reserved; -XX:ReservedCodeCacheSize sets their sum"},
    [JT_CODECACHE_FREE] = {"free", "FREE", JT_BYTES, .keep = 2, .caption = "Free", .help = "Bytes left"},
    [JT_CODECACHE_COMPILER] = {"compilation", "COMPILER", JT_TEXT, .keep = 6, .words = compiler_words,
                               .caption = "The compiler is",
                               .help = "enabled, stopped for lack of space, or off by a flag"},
    [JT_CODECACHE_FULL_COUNT] = {"full_count", "TIMES FULL", JT_COUNT, .metric = "full_total", .unlisted = true,
                                 .help = "How often the code cache has been full"},
    [JT_CODECACHE_STOPPED_COUNT] = {"stopped_count", "STOPS", JT_COUNT, .metric = "stops_total", .unlisted = true,
                                    .help = "How often the compiler was stopped"},
    [JT_CODECACHE_HEAP] = {"heap", "HEAP", JT_TEXT, .keep = 9, .help = "The code heap"},
};

static const JtSchema schema = {
    .id = "codecache",
    .help = "Where compiled code lives",
    JT_COLUMNS(columns),
    .name = JT_CODECACHE_HEAP,
    .sort = JT_CODECACHE_OCCUPANCY,
};

static void add_row(JtTable *table, const JtCodeHeap *heap, const JtCodeHeaps *heaps)
{
    JtRow *row = jt_table_add(table, heap->name);
    jt_row_set(row, JT_CODECACHE_OCCUPANCY, heap->used / heap->size);
    jt_row_set(row, JT_CODECACHE_USED, heap->used);
    jt_row_set(row, JT_CODECACHE_PEAK, heap->most_used);
    jt_row_set(row, JT_CODECACHE_SIZE, heap->size);
    jt_row_set(row, JT_CODECACHE_FREE, heap->free);
    jt_row_set_text(row, JT_CODECACHE_COMPILER, compiler_words[heaps->compiler].text);
    jt_row_set(row, JT_CODECACHE_FULL_COUNT, heaps->times_full);
    jt_row_set(row, JT_CODECACHE_STOPPED_COUNT, heaps->times_stopped);
    jt_row_set_text(row, JT_CODECACHE_HEAP, heap->name);
}

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    const JtCodeHeaps *heaps = jt_ask_code_heaps(sample->subject, error);
    if (!heaps)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < heaps->list->len; i++)
        add_row(table, &g_array_index(heaps->list, JtCodeHeap, i), heaps);
    jt_table_explain(table, &heaps->basis);
    return table;
}

static bool has_stopped(const JtTable *pane)
{
    return pane->rows->len && g_strcmp0(jt_table_row(pane, 0)->cells[JT_CODECACHE_COMPILER].text,
                                        compiler_words[JT_COMPILER_STOPPED].text) == 0;
}

static void draw_summary(JtPen *pen, const JtScene *scene)
{
    if (has_stopped(scene->pane))
        jt_pen_paragraph(pen, JT_STYLE_BAD,
                         "The compiler has stopped: the code cache is full, and new code is interpreted.");
}

static char *gist(const JtScene *scene)
{
    double occupancy = jt_row_number(scene->row, JT_CODECACHE_OCCUPANCY);
    if (isnan(occupancy))
        return NULL;
    return g_strdup_printf("This part of the code cache is %s full.", jt_format(JT_SHARE, occupancy).text);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    const JtSeries *series = jt_history_series(scene->history, scene->row, JT_CODECACHE_OCCUPANCY);
    jt_pen_text(pen, JT_STYLE_DIM, "in use ");
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, 1, 20);
    if (!isnan(cells[JT_CODECACHE_FULL_COUNT].number))
        jt_pen_printf(pen, JT_STYLE_PLAIN, "  cache full %s times",
                      jt_format(JT_COUNT, cells[JT_CODECACHE_FULL_COUNT].number).text);
    if (!isnan(cells[JT_CODECACHE_STOPPED_COUNT].number))
        jt_pen_printf(pen, JT_STYLE_PLAIN, "  compiler stopped %s times",
                      jt_format(JT_COUNT, cells[JT_CODECACHE_STOPPED_COUNT].number).text);
    jt_pen_newline(pen);
}

static double add_up(const JtTable *pane, int column)
{
    double sum = 0;
    for (guint i = 0; i < pane->rows->len; i++)
        sum += jt_row_number(jt_table_row(pane, i), column);
    return sum;
}

/* Twice the size, and no less than a JVM has by default. */
static char *advise(const JtTable *pane)
{
    double megabytes = round(add_up(pane, JT_CODECACHE_SIZE) / (1 << 20));
    if (megabytes >= MOST_MEGABYTES)
        return g_strdup("it cannot be larger, so look for classes that are generated without end");
    return g_strdup_printf("enlarge it at the next launch, with -XX:ReservedCodeCacheSize=%.0fm",
                           fmin(fmax(2 * megabytes, USUAL_MEGABYTES), MOST_MEGABYTES));
}

static void check_occupancy(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        const JtValue *cells = row->cells;
        if (!jt_rule_passed(run, jt_row_name(row), cells[JT_CODECACHE_OCCUPANCY].number))
            continue;
        g_autofree char *advice = advise(pane);
        JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
        jt_rule_report(run, about, "'%s' is %s full (%s of %s), and the compiler stops when the cache fills",
                       about.subject, jt_format(JT_SHARE, cells[JT_CODECACHE_OCCUPANCY].number).text,
                       jt_format(JT_BYTES, cells[JT_CODECACHE_USED].number).text,
                       jt_format(JT_BYTES, cells[JT_CODECACHE_SIZE].number).text);
    }
}

static void check_stopped(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    if (!has_stopped(pane) || !jt_rule_passed(run, snapshot->identity.name, 1))
        return;
    g_autofree char *advice = advise(pane);
    JtCase about = {.subject = snapshot->identity.name, .row = jt_table_row(pane, 0), .advice = advice};
    jt_rule_report(run, about,
                   "the compiler has stopped because the code cache is full (%s of %s), so new hot code stays "
                   "interpreted",
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_USED)).text,
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_SIZE)).text);
}

static const JtRule rules[] = {
    {
        .id = "code-cache",
        .severity = JT_WARNING,
        .unit = JT_SHARE,
        .level = 0.9,
        .blame = JT_BLAMES_JIT,
        .gist = "its code cache is nearly full",
        .help = "Share of a code heap in use",
        .check = check_occupancy,
    },
    {
        .id = "compiler-stopped",
        .severity = JT_CRITICAL,
        .unit = JT_COUNT,
        .level = 0,
        .blame = JT_BLAMES_JIT,
        .gist = "its code cache is full, and the compiler has stopped",
        .help = "The compiler has stopped for lack of space",
        .check = check_stopped,
    },
    {0},
};

const JtPlugin jt_codecache_plugin = {
    .schema = &schema,
    .tab = {.key = "C"},
    .traits = JT_CONTINUOUS,
    .needs = {.questions = JT_ASKS_CODE_HEAPS},
    .collect = collect,
    .draw = {.summary = draw_summary, .detail = draw_detail, .gist = gist},
    .rules = rules,
};
