#include "tui/cli/fleet_output.h"

#include "core/model/census.h"
#include "tui/cli/text_table.h"

#include <stdio.h>

#define MOST_JVMS_TOLD 50

void jt_print_fleet_table(const GPtrArray *listed, const JtSchema *targets)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < listed->len; i++)
        g_ptr_array_add(rows, (void *)jt_snapshot_first_row(listed->pdata[i], targets));
    if (rows->len)
        jt_print_table(targets, rows, (JtTableStyle){.only_filled = true, .ids = true});
}

void jt_print_fleet_pane(const GPtrArray *listed, const GPtrArray *chosen, const JtSchema *targets)
{
    JtCensus census = jt_census_of(listed);
    g_autofree char *counts = jt_census_describe(&census);
    const JtSnapshot *first = listed->pdata[0];
    jt_print_line("%s  %s", counts, jt_format_clock(first->time).text);
    putchar('\n');
    if (chosen->len == listed->len)
        jt_print_line("%s", targets->id);
    else
        jt_print_line("%s, %u of %u rows", targets->id, chosen->len, listed->len);
    jt_print_fleet_table(chosen, targets);
}

static void print_rules(const GPtrArray *listed)
{
    g_autoptr(GArray) rules = jt_census_of_rules(listed);
    for (guint i = 0; i < rules->len; i++) {
        const JtRuleCount *count = &g_array_index(rules, JtRuleCount, i);
        jt_print_line("%s %s: %u JVM%s", jt_severity_name(count->severity), count->rule, count->jvms,
                      count->jvms == 1 ? "" : "s");
    }
}

void jt_print_fleet_alerts(const GPtrArray *listed)
{
    guint alerting = 0;
    for (guint i = 0; i < listed->len; i++) {
        const JtSnapshot *snapshot = listed->pdata[i];
        guint count = snapshot->alerts->len;
        if (count == 0 || ++alerting > MOST_JVMS_TOLD)
            continue;
        g_autofree char *who = jt_snapshot_describe(snapshot);
        jt_print_line("%s: %u alert%s", who, count, count > 1 ? "s" : "");
        jt_print_alerts(snapshot);
    }
    if (alerting > MOST_JVMS_TOLD)
        jt_print_line("and %u more with alerts; --format csv prints all", alerting - MOST_JVMS_TOLD);
    if (alerting > 0)
        putchar('\n');
    print_rules(listed);
    JtCensus census = jt_census_of(listed);
    g_autofree char *counts = jt_census_describe(&census);
    jt_print_line("%s", counts);
}
