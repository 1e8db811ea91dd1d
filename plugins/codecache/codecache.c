/* The codecache pane: each code heap from `Compiler.codecache`, and whether the compiler has stopped. */
#include "plugins/codecache/codecache.h"

#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/text.h"
#include "plugins/registry.h"

#include <string.h>

enum { OCCUPANCY, USED, PEAK, SIZE, FREE, COMPILER, FULL_COUNT, STOPPED_COUNT, HEAP };

static const JtWord compiler_words[] = {{"enabled", JT_STYLE_GOOD}, {"stopped", JT_STYLE_BAD}, {0}};

static const JtColumn columns[] = {
    [OCCUPANCY] = {"occupancy", "FULL", JT_SHARE, .keep = 9, .bar = true, .trend = true,
                   .help = "Share of the heap in use"},
    [USED] = {"used", "USED", JT_BYTES, .keep = 8, .help = "Bytes in use"},
    [PEAK] = {"max_used", "MAX USED", JT_BYTES, .keep = 3, .help = "The most that was ever in use"},
    [SIZE] = {"size", "SIZE", JT_BYTES, .keep = 7, .help = "Bytes reserved; -XX:ReservedCodeCacheSize sets their sum"},
    [FREE] = {"free", "FREE", JT_BYTES, .keep = 2, .help = "Bytes left"},
    [COMPILER] = {"compilation", "COMPILER", JT_TEXT, .keep = 6, .words = compiler_words,
                  .help = "enabled, stopped for lack of space, or off by a flag"},
    [FULL_COUNT] = {"full_count", "TIMES FULL", JT_COUNT, .metric = "full_total",
                    .help = "How often the code cache has been full"},
    [STOPPED_COUNT] = {"stopped_count", "STOPS", JT_COUNT, .metric = "stops_total",
                       .help = "How often the compiler was stopped"},
    [HEAP] = {"heap", "HEAP", JT_TEXT, .keep = 9, .help = "The code heap"},
};

static const JtSchema schema = {"codecache", "Where compiled code lives", JT_COLUMNS(columns), HEAP, .sort = OCCUPANCY};

static double kilobytes_after(const char *line, const char *key)
{
    return jt_leading_number(jt_after(line, key)) * 1024;
}

static void add_heap(JtTable *table, const char *name, const char *line)
{
    if (jt_table_find(table, name) || table->rows->len >= JT_MAX_CODE_HEAPS)
        return;
    JtRow *row = jt_table_add(table, name);
    jt_row_set_text(row, HEAP, name);
    jt_row_set(row, SIZE, kilobytes_after(line, " size="));
    jt_row_set(row, USED, kilobytes_after(line, " used="));
    jt_row_set(row, PEAK, kilobytes_after(line, " max_used="));
    jt_row_set(row, FREE, kilobytes_after(line, " free="));
    jt_row_set(row, OCCUPANCY, row->cells[USED].number / row->cells[SIZE].number);
}

JtTable *jt_codecache_parse(const char *reply, GError **error)
{
    g_autoptr(JtTable) table = jt_table_new(&schema);
    g_autofree char *copy = g_strdup(reply);
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *name = jt_after(line, "CodeHeap '");
        g_autofree char *heap = name ? g_strndup(name, strcspn(name, "'")) : NULL;
        /* After the heaps, this line is their total. */
        if (heap || (strstr(line, "CodeCache: size=") && table->rows->len == 0))
            add_heap(table, heap ? heap : "code cache", line);
    }
    const char *status = jt_after(reply, "ompilation: ");
    if (!status || table->rows->len == 0)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's reply to Compiler.codecache was cut off; try again");
    bool by_flag = g_str_has_prefix(status, "disabled (interpreter mode)");
    for (guint i = 0; i < table->rows->len; i++) {
        JtRow *row = table->rows->pdata[i];
        jt_row_set_text(row, COMPILER, g_str_has_prefix(status, "enabled") ? "enabled" : by_flag ? "off" : "stopped");
        jt_row_set(row, FULL_COUNT, jt_leading_number(jt_after(reply, "full_count=")));
        jt_row_set(row, STOPPED_COUNT, jt_leading_number(jt_after(reply, "stopped_count=")));
    }
    return g_steal_pointer(&table);
}

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *reply = jt_sample_query(sample, "Compiler.codecache", sample->jit_idle, &cause);
    if (reply)
        return jt_codecache_parse(reply, error);
    bool old = jt_java_release(sample->source->identity.version) == 8 && jt_error_is(cause, JT_ERROR_UNSUPPORTED);
    return jt_fail_null(error, cause->code, "%s%s", cause->message, old ? "; the pane needs JDK 11 or later" : "");
}

static bool has_stopped(const JtTable *pane)
{
    return pane->rows->len && g_strcmp0(jt_table_row(pane, 0)->cells[COMPILER].text, "stopped") == 0;
}

static void draw_summary(JtPen *pen, const JtScene *scene)
{
    if (has_stopped(scene->pane))
        jt_pen_paragraph(pen, JT_STYLE_BAD,
                         "The compiler has stopped: the code cache is full, and new code is interpreted.");
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    const JtSeries *series = jt_history_series(scene->history, scene->row, OCCUPANCY);
    jt_pen_text(pen, JT_STYLE_DIM, "in use ");
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, 1, 20);
    jt_pen_printf(pen, JT_STYLE_PLAIN, "  cache full %s times, compiler stopped %s times",
                  jt_format(JT_COUNT, cells[FULL_COUNT].number).text,
                  jt_format(JT_COUNT, cells[STOPPED_COUNT].number).text);
    jt_pen_newline(pen);
}

static void check_occupancy(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_rule_passed(run, jt_row_name(row), row->cells[OCCUPANCY].number))
            jt_rule_report(run, jt_row_name(row),
                           "'%s' is %s full (%s of %s), and the compiler stops when the cache fills; "
                           "raise -XX:ReservedCodeCacheSize at the next launch",
                           jt_row_name(row), jt_format(JT_SHARE, row->cells[OCCUPANCY].number).text,
                           jt_format(JT_BYTES, row->cells[USED].number).text,
                           jt_format(JT_BYTES, row->cells[SIZE].number).text);
    }
}

static void check_stopped(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    if (jt_rule_passed(run, snapshot->identity.name, has_stopped(pane)))
        jt_rule_report(run, snapshot->identity.name,
                       "the compiler has stopped because the code cache is full, so new hot code stays interpreted; "
                       "raise -XX:ReservedCodeCacheSize at the next launch");
}

static const JtRule rules[] = {
    {"code-cache", JT_WARNING, JT_SHARE, 0.9, false, "Share of a code heap in use", check_occupancy},
    {"compiler-stopped", JT_CRITICAL, JT_COUNT, 0, false, "The compiler has stopped for lack of space", check_stopped},
    {0},
};

const JtPlugin jt_codecache_plugin = {
    .schema = &schema,
    .key = "C",
    .continuous = true,
    .collect = collect,
    .draw_summary = draw_summary,
    .draw_detail = draw_detail,
    .rules = rules,
};
