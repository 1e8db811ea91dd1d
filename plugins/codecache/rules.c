#include "plugins/codecache/rules.h"

#include "core/collect/alerts.h"
#include "core/model/query.h"
#include "core/runtime/answers.h"
#include "plugins/codecache/pane.h"
#include "plugins/registry.h"
#include "plugins/remedies.h"

#define USUAL_MEGABYTES 240
#define MOST_MEGABYTES 2048
/* For a cache of unknown size: over twice the default. */
#define AMPLE_MEGABYTES 512
#define FULL_OCCUPANCY 0.9
#define FAR_FROM_FULL 0.5
/* A cache churns if it is this full, new code would fill the rest within this time, and this share of that is freed. */
#define CHURNING_OCCUPANCY 0.6
#define CHURNING_SECONDS 60
#define CHURNING_SHARE 0.5

static bool compiler_is(const JtTable *pane, const char *word)
{
    const JtRow *any = jt_table_length(pane) ? jt_table_row(pane, 0) : NULL;
    return g_strcmp0(jt_row_text(any, JT_CODECACHE_COMPILER), word) == 0;
}

bool jt_compiler_has_stopped(const JtTable *pane)
{
    return compiler_is(pane, JT_STOPPED_COMPILER);
}

bool jt_compiler_has_restarted(const JtTable *pane)
{
    return compiler_is(pane, JT_RESTARTED_COMPILER);
}

static bool tells_of_stop(const JtTable *pane)
{
    return jt_compiler_has_stopped(pane) || jt_compiler_has_restarted(pane);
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

static double find_most(const JtTable *pane, int column)
{
    double most = NAN;
    for (guint i = 0; i < pane->rows->len; i++)
        most = fmax(most, jt_row_number(jt_table_row(pane, i), column));
    return most;
}

/* The compiler also stops when the system refuses the memory for a cache that has room. */
static bool was_never_near_full(const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (!(jt_row_number(row, JT_CODECACHE_PEAK) < FAR_FROM_FULL * jt_row_number(row, JT_CODECACHE_SIZE)))
            return false;
    }
    return true;
}

/* Other advice than a larger -XX:ReservedCodeCacheSize, or NULL if that would help. */
static const char *why_size_is_no_cure(const JtTable *pane)
{
    if (jt_table_find(pane, JT_OPENJ9_CODE_CACHE))
        return "enlarge it at the next launch, with OpenJ9's -Xcodecachetotal";
    if (pane->rows->len > 1 && has_room(pane) && !tells_of_stop(pane))
        return "another heap has room and takes its code; -XX:ProfiledCodeHeapSize and -XX:NonProfiledCodeHeapSize "
               "divide the cache";
    if (tells_of_stop(pane) && was_never_near_full(pane))
        return "it was never half full, so a larger one would not help: look for a system that is out of memory, or "
               "try another build of the JDK";
    if (round(add_up(pane, JT_CODECACHE_SIZE) / (1 << 20)) >= MOST_MEGABYTES)
        return "it cannot be larger, so look for classes that are generated without end";
    return NULL;
}

/* Twice the size, and no less than a JVM has by default. One heap is at most about half of a cache. */
static double choose_megabytes(const JtTable *pane)
{
    double whole = round(add_up(pane, JT_CODECACHE_SIZE) / (1 << 20));
    double largest_heap = round(find_most(pane, JT_CODECACHE_SIZE) / (1 << 20));
    double megabytes = isnan(whole) ? fmax(4 * largest_heap, AMPLE_MEGABYTES) : fmax(2 * whole, USUAL_MEGABYTES);
    return fmin(megabytes, MOST_MEGABYTES);
}

static char *advise(const JtTable *pane)
{
    const char *other_advice = why_size_is_no_cure(pane);
    if (other_advice)
        return g_strdup(other_advice);
    bool knows_size = !isnan(add_up(pane, JT_CODECACHE_SIZE));
    return g_strdup_printf("enlarge it at the next launch, with -XX:ReservedCodeCacheSize=%.0fm%s",
                           choose_megabytes(pane), knows_size ? "" : " or twice what it had, if that is more");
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

/* A saved summary has no rates, so stops that are over stand for churn there. */
static bool keeps_filling(const JtTable *pane)
{
    return find_most(pane, JT_CODECACHE_STOPPED_COUNT) > 0 && !has_room(pane) && !tells_of_stop(pane);
}

double jt_advised_code_cache(const JtTable *pane)
{
    if (jt_table_length(pane) == 0 || why_size_is_no_cure(pane))
        return NAN;
    bool is_short = tells_of_stop(pane) || keeps_filling(pane) || is_churning(pane) ||
                    find_most(pane, JT_CODECACHE_OCCUPANCY) > FULL_OCCUPANCY;
    return is_short ? choose_megabytes(pane) : NAN;
}

/* In brackets after a blank, or empty where a file has no figures. */
static char *describe_use(const JtTable *pane)
{
    double used = add_up(pane, JT_CODECACHE_USED);
    double size = add_up(pane, JT_CODECACHE_SIZE);
    if (isnan(used) || isnan(size))
        return g_strdup("");
    return g_strdup_printf(" (%s of %s)", jt_format(JT_BYTES, used).text, jt_format(JT_BYTES, size).text);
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

static void report_earlier_stops(JtRuleRun *run, const JtTable *pane)
{
    g_autoptr(GPtrArray) fullest = jt_query_run(&(JtQuery){.top = 1}, pane);
    const JtRow *row = fullest->pdata[0];
    if (!jt_rule_passed(run, jt_row_name(row), 1))
        return;
    g_autofree char *advice = advise(pane);
    g_autofree char *use = describe_use(pane);
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about, "the code cache%s has filled before, and the compiler's count of stops is %s", use,
                   jt_format(JT_COUNT, jt_row_number(row, JT_CODECACHE_STOPPED_COUNT)).text);
}

static void check_occupancy(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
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
    else if (snapshot->state == JT_TARGET_FILE && keeps_filling(pane))
        report_earlier_stops(run, pane);
}

static void check_stopped(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    if (!tells_of_stop(pane) || !jt_rule_passed(run, snapshot->identity.name, 1))
        return;
    g_autofree char *advice = advise(pane);
    JtCase about = {.subject = snapshot->identity.name, .row = jt_table_row(pane, 0), .advice = advice};
    g_autofree char *use = describe_use(pane);
    if (jt_compiler_has_restarted(pane))
        jt_rule_report(run, about,
                       "the compiler stopped because the code cache was full, and started again; the JVM does not "
                       "warn of each stop");
    else
        jt_rule_report(run, about,
                       "the compiler has stopped because the code cache is full%s, so new hot code stays interpreted",
                       use);
}

void jt_remedy_code_cache(const JtSnapshot *snapshot, G_GNUC_UNUSED const JtRow *row, JtRemedies *remedies)
{
    double megabytes = jt_advised_code_cache(jt_snapshot_pane(snapshot, jt_codecache_plugin.schema));
    g_autofree char *flag = g_strdup_printf("-XX:ReservedCodeCacheSize=%.0fm", megabytes);
    if (!isnan(megabytes))
        jt_remedies_add_flag(remedies, flag);
}

const JtRule jt_codecache_rules[] = {
    {
        .id = "code-cache",
        .severity = JT_WARNING,
        .unit = JT_SHARE,
        .level = FULL_OCCUPANCY,
        .blame = JT_BLAMES_JIT,
        .is_excused = spills_over,
        .remedy = jt_remedy_code_cache,
        .gist = "its code cache {is|was} too full",
        .help = "Share of a code heap in use. A cache that churns counts as full",
        .check = check_occupancy,
    },
    {
        .id = JT_STOPPED_RULE,
        .severity = JT_CRITICAL,
        .unit = JT_COUNT,
        .level = 0,
        .blame = JT_BLAMES_JIT,
        .remedy = jt_remedy_code_cache,
        .gist = "its code cache {is|was} full, and the compiler {has|had} stopped",
        .help = "The compiler has stopped for lack of space",
        .check = check_stopped,
    },
    {0},
};
