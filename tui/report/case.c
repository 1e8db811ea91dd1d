#include "tui/report/case.h"

#include "core/model/census.h"
#include "core/model/targets_pane.h"
#include "plugins/registry.h"
#include "tui/report/redact.h"

static const char *why_no_verdict(const JtSnapshot *snapshot)
{
    const char *note = jt_row_text(jt_snapshot_first_row(snapshot, jt_targets_plugin.schema), JT_TARGETS_NOTE);
    if (note && jt_snapshot_is_only_listed(snapshot))
        return note;
    if (snapshot->closed)
        return "its server lists it, but nobody has opened it";
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->failed)
            return pane->reason;
    }
    return "its source gave no verdict";
}

JtCase *jt_case_new(const JtSnapshot *snapshot, const JtTrend *trend)
{
    JtSnapshot *own = jt_redact_snapshot(snapshot);
    if (own->diagnosis == JT_UNDIAGNOSED) {
        own->diagnosis = JT_DIAGNOSIS_UNKNOWN;
        const char *reason = why_no_verdict(own);
        bool has_stop = g_str_has_suffix(reason, "?") || g_str_has_suffix(reason, ".");
        own->summary = g_strdup_printf("jittop cannot tell: %s%s", reason, has_stop ? "" : ".");
    }
    JtCase *self = g_new(JtCase, 1);
    *self = (JtCase){.snapshot = own, .trend = trend};
    return self;
}

void jt_case_free(JtCase *self)
{
    jt_snapshot_unref(self->snapshot);
    g_free(self);
}

const JtRow *jt_case_vitals(const JtCase *self)
{
    return jt_snapshot_first_row(self->snapshot, jt_targets_plugin.schema);
}

bool jt_case_is_log(const JtCase *self)
{
    return jt_target_row_is_file(jt_case_vitals(self));
}
