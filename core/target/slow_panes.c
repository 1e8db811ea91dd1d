#include "core/target/slow_panes.h"

#include "core/model/census.h"

/* The next read is due after a quarter of the time so far, within these bounds. */
#define SHARE_OF_AGE 4
#define SOONEST_US ((gint64)G_USEC_PER_SEC)
#define LATEST_US ((gint64)10 * G_USEC_PER_SEC)

JtDemand jt_slow_panes_trim(const JtSlowPanes *slow, JtDemand demand, gint64 now)
{
    if (now < slow->due)
        demand.panes &= ~demand.slow;
    return demand;
}

/* `earlier` may be NULL. */
static JtSnapshot *copy_with_panes(const JtSnapshot *snapshot, const JtSnapshot *earlier, const GPtrArray *schemas)
{
    JtSnapshot *copy = jt_snapshot_copy(snapshot);
    for (guint i = 0; i < schemas->len; i++) {
        const JtSchema *schema = schemas->pdata[i];
        const JtTable *pane = jt_snapshot_pane(earlier, schema);
        if (pane && !jt_snapshot_pane(snapshot, schema))
            g_ptr_array_add(copy->panes, jt_table_ref(pane));
    }
    return copy;
}

void jt_slow_panes_complete(JtSlowPanes *slow, GPtrArray *snapshots, const JtDemand *trimmed,
                            const JtPlugin *const *plugins, gint64 now)
{
    if (!trimmed->slow)
        return;
    if (trimmed->panes & trimmed->slow) {
        if (!slow->last_read)
            slow->began = now;
        jt_slow_panes_clear(slow);
        slow->last_read = jt_snapshots_copy(snapshots);
        slow->due = now + CLAMP((now - slow->began) / SHARE_OF_AGE, SOONEST_US, LATEST_US);
        return;
    }
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, trimmed->slow);
    for (guint i = 0; i < snapshots->len; i++) {
        if (jt_snapshot_is_only_listed(snapshots->pdata[i]))
            continue;
        g_autoptr(JtSnapshot) snapshot = snapshots->pdata[i];
        const JtSnapshot *earlier = jt_snapshots_find(slow->last_read, snapshot->identity.id);
        snapshots->pdata[i] = copy_with_panes(snapshot, earlier, schemas);
    }
}

void jt_slow_panes_clear(JtSlowPanes *slow)
{
    g_clear_pointer(&slow->last_read, g_ptr_array_unref);
}
