#include "core/model/census.h"

#include "core/model/targets_pane.h"

/* NULL unless it has that pane, with its row. */
static const JtTable *targets_pane(const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (g_str_equal(pane->schema->id, "targets"))
            return pane->rows->len ? pane : NULL;
    }
    return NULL;
}

static const JtRow *targets_row(const JtSnapshot *snapshot)
{
    const JtTable *pane = targets_pane(snapshot);
    return pane ? jt_table_row(pane, 0) : NULL;
}

bool jt_snapshot_is_from_prometheus(const JtSnapshot *snapshot)
{
    const JtRow *row = targets_row(snapshot);
    return jt_target_row_is_from(row, "prometheus") || jt_row_text(row, JT_TARGETS_SEVERITY);
}

bool jt_snapshot_is_only_listed(const JtSnapshot *snapshot)
{
    return snapshot->closed && jt_snapshot_is_from_prometheus(snapshot);
}

static bool is_stale(const JtSnapshot *snapshot)
{
    return targets_pane(snapshot)->state != JT_PANE_OK && snapshot->state != JT_TARGET_GONE;
}

JtStanding jt_snapshot_standing(const JtSnapshot *snapshot)
{
    const JtRow *row = targets_row(snapshot);
    if (jt_row_number(row, JT_TARGETS_ALERTS) > 0) {
        bool is_critical = g_strcmp0(jt_row_text(row, JT_TARGETS_SEVERITY), jt_severity_name(JT_CRITICAL)) == 0;
        return is_critical ? JT_STANDS_CRITICAL : JT_STANDS_WARNED;
    }
    if (snapshot->diagnosis == JT_UNDIAGNOSED || snapshot->state == JT_TARGET_GONE || is_stale(snapshot))
        return JT_STANDS_UNJUDGED;
    if (snapshot->diagnosis == JT_DIAGNOSIS_UNKNOWN || snapshot->diagnosis == JT_DIAGNOSIS_AT_FAULT)
        return JT_STANDS_IN_DOUBT;
    return JT_STANDS_QUIET;
}

char *jt_snapshot_describe(const JtSnapshot *snapshot)
{
    const JtIdentity *who = &snapshot->identity;
    if (!jt_snapshot_is_from_prometheus(snapshot))
        return jt_identity_describe(who);
    const char *container = jt_row_text(targets_row(snapshot), JT_TARGETS_CONTAINER);
    GString *text = g_string_new(who->name);
    if (who->pid)
        g_string_append_printf(text, " (pid %d)", who->pid);
    if (container)
        g_string_append_printf(text, " in %s", container);
    if (who->host)
        g_string_append_printf(text, " on %s", who->host);
    return g_string_free(text, FALSE);
}

void jt_census_add(JtCensus *census, const JtSnapshot *snapshot)
{
    if (!jt_snapshot_is_from_prometheus(snapshot))
        return;
    census->total++;
    census->of[jt_snapshot_standing(snapshot)]++;
    if (is_stale(snapshot))
        census->stale++;
}

JtCensus jt_census_of(const GPtrArray *snapshots)
{
    JtCensus census = {0};
    for (guint i = 0; i < snapshots->len; i++)
        jt_census_add(&census, snapshots->pdata[i]);
    return census;
}

guint jt_census_alerting(const JtCensus *census)
{
    return census->of[JT_STANDS_CRITICAL] + census->of[JT_STANDS_WARNED];
}

char *jt_census_describe_one(const JtCensus *census, JtStanding standing)
{
    static const char *const words[] = {
        [JT_STANDS_CRITICAL] = "critical",   [JT_STANDS_WARNED] = "warning",      [JT_STANDS_IN_DOUBT] = "in doubt",
        [JT_STANDS_UNJUDGED] = "not judged", [JT_STANDS_QUIET] = "with no alert",
    };
    return census->of[standing] ? g_strdup_printf("%u %s", census->of[standing], words[standing]) : NULL;
}

char *jt_census_describe(const JtCensus *census)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u JVM%s", census->total, census->total == 1 ? "" : "s");
    const char *separator = ": ";
    for (JtStanding standing = 0; standing < JT_STANDINGS; standing++) {
        g_autofree char *part = jt_census_describe_one(census, standing);
        if (!part)
            continue;
        g_string_append_printf(text, "%s%s", separator, part);
        separator = ", ";
    }
    return g_string_free(text, FALSE);
}
