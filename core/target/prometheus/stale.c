#include "core/target/prometheus/stale.h"

#include "core/model/standing.h"

JtSnapshot *jt_snapshot_new_stale(const JtSnapshot *snapshot, const char *reason, JtGap gap)
{
    JtSnapshot *stale = jt_snapshot_copy(snapshot);
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *before = snapshot->panes->pdata[i];
        if (before->state == JT_PANE_UNAVAILABLE)
            continue;
        JtTable *pane = jt_table_new_without_data(before->schema, before, reason);
        pane->failed = gap == JT_GAP_FAILED;
        jt_snapshot_put_pane(stale, pane);
    }
    if ((gap == JT_GAP_FAILED || stale->state == JT_TARGET_GONE) && stale->diagnosis != JT_UNDIAGNOSED) {
        stale->diagnosis = JT_DIAGNOSIS_UNKNOWN;
        g_free(stale->summary);
        stale->summary = g_strdup_printf("There is no verdict: %s%s", reason, g_str_has_suffix(reason, "?") ? "" : ".");
        const JtTable *targets = jt_snapshot_targets_pane(stale);
        if (targets)
            jt_snapshot_put_standing(stale, targets->schema);
    }
    return stale;
}
