#include "plugins/splits/rules.h"

#include "core/collect/alerts.h"
#include "core/model/activity.h"
#include "core/model/query.h"
#include "core/model/tally.h"
#include "plugins/advice.h"
#include "plugins/splits/pane.h"

#define NAMED_SITES 2
#define TELLING_SHARE 0.1

/* A storm that makes its own call sites splits only a few times at each, so there the commonest are those of start-up.
 */
static void append_sites(GString *text, const JtRow *row)
{
    const JtTable *sites = jt_row_child(row, row->schema->details[JT_SPLITS_SITES]);
    g_autoptr(GPtrArray) commonest = sites ? jt_query_run(&(JtQuery){0}, sites) : g_ptr_array_new();
    double least = TELLING_SHARE * jt_row_number(row, JT_SPLITS_SPLITS);
    guint named = 0;
    for (; named < MIN(commonest->len, NAMED_SITES); named++) {
        const JtRow *site = commonest->pdata[named];
        if (jt_row_number(site, JT_TOP_COUNT) < least)
            break;
        g_string_append_printf(text, "%s%.120s", named == 0 ? ", as at " : " and ", jt_row_name(site));
    }
    if (named == 0 && !jt_row_is_null(row, JT_SPLITS_LATEST_SITE))
        g_string_append_printf(text, ", as at %.120s", jt_row_text(row, JT_SPLITS_LATEST_SITE));
}

static bool is_forced(const JtRow *row)
{
    return jt_row_number(row, JT_SPLITS_FORCED) > 0;
}

static char *describe_evidence(const JtRow *row)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.0f times", jt_row_number(row, JT_SPLITS_SPLITS));
    if (jt_row_number(row, JT_SPLITS_RATE) > 0)
        g_string_append_printf(text, ", %s", jt_format(JT_RATE, jt_row_number(row, JT_SPLITS_RATE)).text);
    else if (jt_row_number(row, JT_SPLITS_RATE) == 0)
        g_string_append(text, ", but not lately");
    append_sites(text, row);
    if (is_forced(row))
        g_string_append(text, "; its language copies it for every new call site");
    else if (!jt_row_is_null(row, JT_SPLITS_POLYMORPHIC))
        g_string_append_printf(text, "; %.120s turned polymorphic", jt_row_text(row, JT_SPLITS_POLYMORPHIC));
    return g_string_free(text, FALSE);
}

/* The budget grows with each new call target, so any limit above 0 only slows a storm. No budget binds a forced split,
 * and without forcing, the same call target is split for its polymorphism. */
static char *advise(const JtSnapshot *snapshot, const JtRow *row)
{
    bool is_in_budget = jt_row_number(row, JT_SPLITS_FORCED) == 0;
    const char *options[] = {is_in_budget ? "engine.SplittingGrowthLimit=0" : "engine.Splitting=false", NULL};
    g_autofree char *flags = jt_advice_engine_flags(snapshot, options);
    return g_strconcat("look for code that makes new callers of it, as eval or a new context does, or launch with ",
                       flags, NULL);
}

static void report(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *row)
{
    g_autofree char *evidence = describe_evidence(row);
    g_autofree char *advice = advise(snapshot, row);
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about, "%s keeps being split (%s)", about.subject, evidence);
}

static void check_storm(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_verdict_alarms(row->cells[JT_SPLITS_VERDICT].text, row->cells[JT_SPLITS_FINAL].number > 0))
            g_ptr_array_add(rows, (void *)row);
    }
    jt_rows_sort(rows, JT_SPLITS_SPLITS, false);
    for (guint i = 0; i < MIN(rows->len, JT_ALERTS_A_RULE); i++)
        report(run, snapshot, rows->pdata[i]);
}

const JtRule jt_split_rules[] = {
    {
        .id = "split-storm",
        .severity = JT_WARNING,
        .unit = JT_COUNT,
        .level = 100,
        .blame = JT_BLAMES_JIT,
        .gist = "it {keeps|kept} splitting {}",
        .help = "Splits of a call target that does not let up",
        .check = check_storm,
    },
    {0},
};
