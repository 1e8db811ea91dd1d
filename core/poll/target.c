#include "core/poll/target.h"

#include "core/poll/alerts.h"
#include "core/poll/collector.h"

struct JtTarget {
    JtSource *source;
    const JtSettings *settings;
    JtCollector *collector;
    JtAlerter *alerter;
};

JtTarget *jt_target_new(JtSource *source, const JtSettings *settings)
{
    JtTarget *target = g_new(JtTarget, 1);
    *target = (JtTarget){source, settings, jt_collector_new(source, settings), jt_alerter_new(settings)};
    return target;
}

void jt_target_free(JtTarget *target)
{
    jt_alerter_free(target->alerter);
    jt_collector_free(target->collector);
    jt_source_free(target->source);
    g_free(target);
}

const JtIdentity *jt_target_identity(const JtTarget *target)
{
    return &target->source->identity;
}

JtSnapshot *jt_target_sample(JtTarget *target, JtDemand demand, JtMoment now)
{
    JtSnapshot *snapshot = jt_collector_sample(target->collector, demand, now);
    jt_alerter_run(target->alerter, snapshot);
    return snapshot;
}

bool jt_target_act(JtTarget *target, const json_t *request, bool dry_run, JtOutcome *outcome, GError **error)
{
    if (target->settings->readonly)
        return jt_fail(error, JT_ERROR_REFUSED, "--readonly forbids changes");
    return jt_collector_act(target->collector, request, dry_run, outcome, error);
}

void jt_target_cancel(JtTarget *target)
{
    target->source->cancelled = true;
}
