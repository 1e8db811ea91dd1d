#include "plugins/codecache/rules.h"

#include "core/collect/alerts.h"
#include "core/model/query.h"
#include "plugins/codecache/pane.h"
#include "plugins/registry.h"

#define USUAL_MEGABYTES 240
#define MOST_MEGABYTES 2048
/* A cache churns if it is this full, new code would fill the rest within this time, and this share of that is freed. */
#define CHURNING_OCCUPANCY 0.6
#define CHURNING_SECONDS 60
#define CHURNING_SHARE 0.5

bool jt_compiler_has_stopped(const JtTable *pane)
{
    const JtRow *any = jt_table_length(pane) ? jt_table_row(pane, 0) : NULL;
    return g_strcmp0(jt_row_text(any, JT_CODECACHE_COMPILER), JT_STOPPED_COMPILER) == 0;
}

static double add_up(const JtTable *pane, int column)
{
    double sum = 0;
    for (guint i = 0; i < pane->rows->len; i++)
        sum += jt_row_number(jt_table_row(pane, i), column);
    return sum;
}

static bool has_room(const JtTable *pane)
{
    return add_up(pane, JT_CODECACHE_USED) < CHURNING_OCCUPANCY * add_up(pane, JT_CODECACHE_SIZE);
}

/* When one heap is full, new code goes to the next. */
static bool spills_over(const JtSnapshot *snapshot, const JtAlert *alert, G_GNUC_UNUSED JtSpan span)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, jt_codecache_plugin.schema);
    return !alert->until && jt_table_length(pane) > 1 && has_room(pane);
}

/* Twice the size, and no less than a JVM has by default. */
static char *advise(const JtTable *pane)
{
    if (pane->rows->len > 1 && has_room(pane) && !jt_compiler_has_stopped(pane))
        return g_strdup("another heap has room and takes its code; -XX:ProfiledCodeHeapSize and "
                        "-XX:NonProfiledCodeHeapSize divide the cache");
    double megabytes = round(add_up(pane, JT_CODECACHE_SIZE) / (1 << 20));
    if (megabytes >= MOST_MEGABYTES)
        return g_strdup("it cannot be larger, so look for classes that are generated without end");
    return g_strdup_printf("enlarge it at the next launch, with -XX:ReservedCodeCacheSize=%.0fm",
                           fmin(fmax(2 * megabytes, USUAL_MEGABYTES), MOST_MEGABYTES));
}

/* A JVM that may throw code away keeps its cache from filling, and pays by compiling the same methods again. */
static bool is_churning(const JtTable *pane)
{
    const JtRow *any = jt_table_row(pane, 0);
    double size = add_up(pane, JT_CODECACHE_SIZE);
    double used = add_up(pane, JT_CODECACHE_USED);
    double making = jt_row_number(any, JT_CODECACHE_MAKING);
    bool would_fill = used >= CHURNING_OCCUPANCY * size && making > 0 && making * CHURNING_SECONDS >= size - used;
    return would_fill && jt_row_number(any, JT_CODECACHE_FREEING) >= CHURNING_SHARE * making;
}

static void report_churn(JtRuleRun *run, const JtTable *pane)
{
    g_autoptr(GPtrArray) fullest = jt_query_run(&(JtQuery){.top = 1}, pane);
    const JtRow *row = fullest->pdata[0];
    if (!jt_rule_passed(run, jt_row_name(row), 1))
        return;
    g_autofree char *advice = advise(pane);
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about,
                   "the code cache holds %s of %s, and has room only because code is thrown away: %s is made and %s "
                   "freed each second",
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_USED)).text,
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_SIZE)).text,
                   jt_format(JT_BYTES, jt_row_number(row, JT_CODECACHE_MAKING)).text,
                   jt_format(JT_BYTES, jt_row_number(row, JT_CODECACHE_FREEING)).text);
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
    if (pane->rows->len > 0 && is_churning(pane))
        report_churn(run, pane);
}

static void check_stopped(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    if (!jt_compiler_has_stopped(pane) || !jt_rule_passed(run, snapshot->identity.name, 1))
        return;
    g_autofree char *advice = advise(pane);
    JtCase about = {.subject = snapshot->identity.name, .row = jt_table_row(pane, 0), .advice = advice};
    jt_rule_report(run, about,
                   "the compiler has stopped because the code cache is full (%s of %s), so new hot code stays "
                   "interpreted",
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_USED)).text,
                   jt_format(JT_BYTES, add_up(pane, JT_CODECACHE_SIZE)).text);
}

const JtRule jt_codecache_rules[] = {
    {
        .id = "code-cache",
        .severity = JT_WARNING,
        .unit = JT_SHARE,
        .level = 0.9,
        .blame = JT_BLAMES_JIT,
        .is_excused = spills_over,
        .gist = "its code cache {is|was} too full",
        .help = "Share of a code heap in use. A cache that churns counts as full",
        .check = check_occupancy,
    },
    {
        .id = "compiler-stopped",
        .severity = JT_CRITICAL,
        .unit = JT_COUNT,
        .level = 0,
        .blame = JT_BLAMES_JIT,
        .gist = "its code cache {is|was} full, and the compiler {has|had} stopped",
        .help = "The compiler has stopped for lack of space",
        .check = check_stopped,
    },
    {0},
};
