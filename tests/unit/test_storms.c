/* Follows a growing Truffle log on a test clock. */
#include "core/target/resolve.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <stdio.h>

/* Splits one target `rate` times a second until `stop`. Returns the first second with that verdict, or -1. */
static int first_verdict(const char *verdict, double rate, int stop)
{
    g_autofree char *path = NULL;
    FILE *log = fdopen(g_file_open_tmp(NULL, &path, NULL), "w");
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(GPtrArray) targets = jt_targets_resolve((char *[]){path, NULL}, settings, NULL);
    JtDemand demand = {JT_PANE_BIT(jt_plugins_index(jt_plugins, &jt_splits_plugin)), .open = true};
    int found = -1;
    for (int second = 0, splits = 0; second < 600 && found < 0; second++) {
        for (; second < stop && splits < second * rate; splits++)
            fprintf(log, "[engine] split %3d-1a2b3c4d-4 f |AST 4|SourceSection a.rb~1:0\n", splits);
        fflush(log);
        g_autoptr(GPtrArray) snapshots = jt_target_sample(
            targets->pdata[0], &demand, (JtMoment){1000 + second, (gint64)(1000 + second) * G_USEC_PER_SEC});
        const JtSnapshot *snapshot = snapshots->pdata[0];
        if (g_strcmp0(jt_row_text(jt_snapshot_first_row(snapshot, jt_splits_plugin.schema),
                                  jt_schema_find(jt_splits_plugin.schema, "verdict")),
                      verdict) != 0)
            continue;
        found = second;
        assert_int_equal(snapshot->alerts->len && !((const JtAlert *)snapshot->alerts->pdata[0])->until,
                         g_str_equal(verdict, "storm"));
    }
    fclose(log);
    g_unlink(path);
    return found;
}

TEST(one_split_a_second_is_named_within_three_minutes)
{
    assert_in_range(first_verdict("storm", 1, 600), 60, 180);
}

TEST(a_fast_storm_is_named_within_half_a_minute)
{
    assert_in_range(first_verdict("storm", 100, 600), 10, 30);
}

TEST(a_burst_is_no_storm_and_converges)
{
    assert_int_equal(first_verdict("storm", 100, 5), -1);
    assert_in_range(first_verdict("converged", 100, 5), 30, 40);
}

TEST(a_storm_that_stops_converges_and_its_alert_resolves)
{
    assert_in_range(first_verdict("converged", 100, 60), 85, 100);
}

RUN(T(one_split_a_second_is_named_within_three_minutes), T(a_fast_storm_is_named_within_half_a_minute),
    T(a_burst_is_no_storm_and_converges), T(a_storm_that_stops_converges_and_its_alert_resolves))
