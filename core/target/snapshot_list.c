#include "core/target/snapshot_list.h"

#include "core/model/error.h"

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
        g_autofree char *who = jt_identity_describe(&snapshot->identity);
        return jt_fail(error, JT_ERROR_FAILED, "cannot read %s: %s", who, pane->reason);
    }
    return true;
}

bool jt_snapshots_check_read(const GPtrArray *snapshots, const GPtrArray *schemas, GError **error)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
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
