#include "tui/report/fleet.h"

#include "core/model/census.h"
#include "core/model/targets_pane.h"
#include "plugins/registry.h"
#include "tui/report/redact.h"

#define MOST_ROWS 50

static void add_rules(JtPage *page, const GPtrArray *listed)
{
    static const JtGridColumn columns[] = {
        {"Severity", JT_CELLS_WORDS}, {"JVMs", JT_CELLS_FIGURES}, {"Rule", JT_CELLS_NAMES}};
    g_autoptr(GArray) rules = jt_census_of_rules(listed);
    if (rules->len == 0)
        return;
    jt_page_add(page, JT_BLOCK_HEADING, "Alerts by rule");
    JtGrid *grid = jt_page_add_grid(page, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < MIN(rules->len, MOST_ROWS); i++) {
        const JtRuleCount *count = &g_array_index(rules, JtRuleCount, i);
        JtFigure jvms = jt_format(JT_COUNT, count->jvms);
        g_autofree char *rule = jt_redact_text(count->rule);
        jt_grid_add_row(grid, (const char *[]){jt_severity_name(count->severity), jvms.text, rule}, NAN);
    }
}

static void add_jvm(JtGrid *grid, const JtSnapshot *snapshot)
{
    const JtRow *row = jt_snapshot_first_row(snapshot, jt_targets_plugin.schema);
    g_autofree char *described = jt_snapshot_describe(snapshot);
    g_autofree char *who = jt_redact_text(described);
    g_autofree char *rule = jt_redact_text(jt_row_text(row, JT_TARGETS_ALERT));
    g_autofree char *id = jt_redact_text(snapshot->identity.id);
    bool is_judged = jt_snapshot_standing(snapshot) != JT_STANDS_UNJUDGED;
    JtDiagnosis diagnosis = is_judged && snapshot->diagnosis ? snapshot->diagnosis : JT_DIAGNOSIS_UNKNOWN;
    jt_grid_add_row(grid, (const char *[]){jt_diagnosis_name(diagnosis), is_judged ? rule : "not judged", id, who},
                    NAN);
}

/* All but those that are known to have no alert. */
static void add_worst(JtPage *page, const GPtrArray *listed, const JtCensus *census)
{
    static const JtGridColumn columns[] = {{"Verdict", JT_CELLS_VERDICTS},
                                           {"Worst alert", JT_CELLS_WORDS},
                                           {"Id", JT_CELLS_WORDS},
                                           {"JVM", JT_CELLS_NAMES}};
    guint notable = census->total - census->of[JT_STANDS_QUIET];
    if (notable == 0)
        return;
    jt_page_add(page, JT_BLOCK_HEADING, "The worst");
    JtGrid *grid = jt_page_add_grid(page, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < listed->len && grid->rows->len < MOST_ROWS; i++)
        if (jt_snapshot_standing(listed->pdata[i]) != JT_STANDS_QUIET)
            add_jvm(grid, listed->pdata[i]);
    if (notable > MOST_ROWS)
        jt_page_printf(page, JT_BLOCK_REMARK, "And %u more. --format json has every JVM.", notable - MOST_ROWS);
}

void jt_add_fleet(JtPage *page, const GPtrArray *listed)
{
    JtCensus census = jt_census_of(listed);
    g_autofree char *counts = jt_census_describe(&census);
    const JtSnapshot *first = listed->pdata[0];
    jt_page_add(page, JT_BLOCK_TARGET, "JVMs in Prometheus");
    jt_page_add_fact(page, "Listed", "%s", counts);
    jt_page_add_fact(page, "As of", "%s UTC", jt_format_utc((double)first->time / G_USEC_PER_SEC, "%F %T").text);
    add_rules(page, listed);
    add_worst(page, listed, &census);
    jt_page_add(page, JT_BLOCK_REMARK,
                "This is what Prometheus has, and no JVM was opened. For all that can be seen of one, name it as "
                "URL#ID.");
}
