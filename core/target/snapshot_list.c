#include "core/target/snapshot_list.h"

#include "core/model/census.h"
#include "core/model/error.h"
#include "core/model/targets_pane.h"

bool jt_snapshots_any(const GPtrArray *snapshots, JtTargetState state)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        if (snapshot->state == state)
            return true;
    }
    return false;
}

void jt_snapshots_drop_gone(GPtrArray *snapshots)
{
    for (guint i = snapshots->len; i-- > 0;) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        if (snapshot->state == JT_TARGET_GONE)
            g_ptr_array_remove_index(snapshots, i);
    }
}

void jt_snapshots_prefer_living(GPtrArray *snapshots)
{
    if (jt_snapshots_any(snapshots, JT_TARGET_LIVE))
        jt_snapshots_drop_gone(snapshots);
}

typedef enum { LISTED, NOT_LISTED } Kind;

static GPtrArray *those_of_kind(const GPtrArray *snapshots, Kind kind)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < snapshots->len; i++)
        if (jt_snapshot_is_only_listed(snapshots->pdata[i]) == (kind == LISTED))
            g_ptr_array_add(chosen, snapshots->pdata[i]);
    return chosen;
}

GPtrArray *jt_snapshots_listed(const GPtrArray *snapshots)
{
    return those_of_kind(snapshots, LISTED);
}

GPtrArray *jt_snapshots_not_listed(const GPtrArray *snapshots)
{
    return those_of_kind(snapshots, NOT_LISTED);
}

GPtrArray *jt_snapshots_query_listed(const GPtrArray *listed, const JtSchema *targets, JtQuery query)
{
    g_autoptr(JtTable) all = jt_table_new(targets);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < listed->len; i++) {
        const JtRow *row = jt_snapshot_first_row(listed->pdata[i], targets);
        jt_table_share(all, row);
        g_hash_table_insert(owners, (void *)row, listed->pdata[i]);
    }
    if (!query.sort || jt_schema_find(targets, query.sort) < 0)
        query.sort = targets->columns[JT_TARGETS_SEVERITY].id;
    g_autoptr(GPtrArray) rows = jt_query_run(&query, all);
    GPtrArray *chosen = g_ptr_array_sized_new(rows->len);
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(chosen, g_hash_table_lookup(owners, rows->pdata[i]));
    return chosen;
}

/* A server lists a JVM for a while after its end, beside the one that took its place. */
static bool has_successor(const JtSnapshot *snapshot, const GPtrArray *snapshots)
{
    if (snapshot->state != JT_TARGET_GONE || !snapshot->identity.address)
        return false;
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *other = snapshots->pdata[i];
        if (other->state == JT_TARGET_LIVE && g_strcmp0(other->identity.host, snapshot->identity.host) == 0 &&
            g_strcmp0(other->identity.name, snapshot->identity.name) == 0)
            return true;
    }
    return false;
}

static bool check_read(const JtSnapshot *snapshot, const GPtrArray *schemas, GError **error)
{
    if (snapshot->timeline && snapshot->identity.runtime)
        return true; /* a recorded failure is data */
    for (guint i = 0; i < schemas->len; i++) {
        const JtSchema *schema = schemas->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema);
        if (!pane || !pane->failed)
            continue;
        if (snapshot->state != JT_TARGET_LIVE)
            return jt_fail(error, JT_ERROR_FAILED, "%s: %s", snapshot->identity.name, pane->reason);
        g_autofree char *who = jt_snapshot_describe(snapshot);
        return jt_fail(error, JT_ERROR_FAILED, "cannot read %s: %s", who, pane->reason);
    }
    return true;
}

bool jt_snapshots_check_read(const GPtrArray *snapshots, const GPtrArray *schemas, GError **error)
{
    JtCensus census = jt_census_of(snapshots);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        if (census.stale < census.total && jt_snapshot_is_only_listed(snapshot))
            continue;
        if (!has_successor(snapshot, snapshots) && !check_read(snapshot, schemas, error))
            return false;
    }
    return true;
}

/* That is one snapshot, of no runtime, with the error in each pane. */
bool jt_snapshots_are_of_unreadable_file(const GPtrArray *snapshots)
{
    const JtSnapshot *first = snapshots->pdata[0];
    if (snapshots->len > 1 || first->state != JT_TARGET_FILE || first->identity.runtime || first->panes->len == 0)
        return false;
    const JtTable *pane = first->panes->pdata[0];
    return pane->failed;
}
