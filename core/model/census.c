#include "core/model/census.h"

#include "core/model/targets_pane.h"

#include <string.h>

bool jt_snapshot_is_from_prometheus(const JtSnapshot *snapshot)
{
    const JtRow *row = jt_snapshot_targets_row(snapshot);
    bool is_opened_on_host = snapshot->identity.address && jt_row_text(row, JT_TARGETS_SEVERITY);
    return g_strcmp0(jt_row_text(row, JT_TARGETS_ACCESS), "prometheus") == 0 || is_opened_on_host;
}

bool jt_snapshot_is_only_listed(const JtSnapshot *snapshot)
{
    return snapshot->closed && jt_snapshot_is_from_prometheus(snapshot);
}

static bool is_stale(const JtSnapshot *snapshot)
{
    return jt_snapshot_targets_pane(snapshot)->state != JT_PANE_OK && snapshot->state != JT_TARGET_GONE;
}

JtStanding jt_snapshot_standing(const JtSnapshot *snapshot)
{
    const JtRow *row = jt_snapshot_targets_row(snapshot);
    if (jt_row_number(row, JT_TARGETS_ALERTS) > 0) {
        bool is_critical = g_strcmp0(jt_row_text(row, JT_TARGETS_SEVERITY), jt_severity_name(JT_CRITICAL)) == 0;
        return is_critical ? JT_STANDS_CRITICAL : JT_STANDS_WARNED;
    }
    if (jt_row_is_null(row, JT_TARGETS_ALERTS) || snapshot->state == JT_TARGET_GONE || is_stale(snapshot))
        return JT_STANDS_UNJUDGED;
    return JT_STANDS_QUIET;
}

char *jt_snapshot_describe(const JtSnapshot *snapshot)
{
    const JtIdentity *who = &snapshot->identity;
    if (!jt_snapshot_is_from_prometheus(snapshot))
        return jt_identity_describe(who);
    const char *container = jt_row_text(jt_snapshot_targets_row(snapshot), JT_TARGETS_CONTAINER);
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
    JtStanding standing = jt_snapshot_standing(snapshot);
    census->of[standing]++;
    if (standing == JT_STANDS_QUIET && snapshot->diagnosis == JT_DIAGNOSIS_UNKNOWN)
        census->unknown++;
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

static int compare_rule_counts(const void *left, const void *right)
{
    const JtRuleCount *a = left;
    const JtRuleCount *b = right;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    if (a->jvms != b->jvms)
        return a->jvms > b->jvms ? -1 : 1;
    return strcmp(a->rule, b->rule);
}

/* `places` holds each rule's index in `counts`. */
static void count_rules(GArray *counts, GHashTable *places, const JtSnapshot *snapshot)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if (!g_hash_table_contains(places, alert->rule)) {
            g_hash_table_insert(places, alert->rule, GUINT_TO_POINTER(counts->len));
            g_array_append_val(counts, ((JtRuleCount){.rule = alert->rule}));
        }
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, alert->rule));
        JtRuleCount *count = &g_array_index(counts, JtRuleCount, place);
        count->severity = MAX(count->severity, alert->severity);
        if (g_hash_table_add(counted, alert->rule))
            count->jvms++;
    }
}

GArray *jt_census_of_rules(const GPtrArray *snapshots)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(JtRuleCount));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < snapshots->len; i++)
        count_rules(counts, places, snapshots->pdata[i]);
    g_array_sort(counts, compare_rule_counts);
    return counts;
}

guint jt_census_alerting(const JtCensus *census)
{
    return census->of[JT_STANDS_CRITICAL] + census->of[JT_STANDS_WARNED];
}

char *jt_census_describe_one(const JtCensus *census, JtStanding standing)
{
    static const char *const words[] = {
        [JT_STANDS_CRITICAL] = "critical",
        [JT_STANDS_WARNED] = "warning",
        [JT_STANDS_UNJUDGED] = "not judged",
        [JT_STANDS_QUIET] = "with no alert",
    };
    return census->of[standing] ? g_strdup_printf("%u %s", census->of[standing], words[standing]) : NULL;
}

char *jt_census_describe(const JtCensus *census)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u JVM%s", census->total, census->total == 1 ? "" : "s");
    if (census->total && census->stale == census->total)
        g_string_append(text, ", stale");
    const char *separator = ": ";
    for (JtStanding standing = 0; standing < JT_STANDINGS; standing++) {
        g_autofree char *part = jt_census_describe_one(census, standing);
        if (!part)
            continue;
        g_string_append_printf(text, "%s%s", separator, part);
        separator = ", ";
    }
    if (census->unknown)
        g_string_append_printf(text, " (%u of them with the verdict unknown)", census->unknown);
    return g_string_free(text, FALSE);
}
