#include "core/target/target.h"

#include "core/collect/alerts.h"
#include "core/collect/collector.h"

typedef struct {
    JtSubject *subject;
    JtCollector *collector;
    JtAlerter *alerter;
} Part;

typedef struct {
    JtTarget target;
    GArray *parts; /* the source itself, then the processes that runtimes have found in it */
} Collected;

static Part *part_at(const Collected *collected, guint index)
{
    return &g_array_index(collected->parts, Part, index);
}

static void add_part(Collected *collected, JtSubject *subject)
{
    JtSource *source = subject->context.source;
    const JtSettings *settings = collected->target.settings;
    source->cancelled = &collected->target.cancelled;
    source->percent_read = &collected->target.percent_read;
    Part part = {
        .subject = subject, .collector = jt_collector_new(subject, settings), .alerter = jt_alerter_new(settings)};
    g_array_append_val(collected->parts, part);
}

static JtSnapshot *sample_part(const Part *part, const JtSettings *settings, const JtDemand *demand, JtMoment now)
{
    JtSnapshot *snapshot = jt_collector_sample(part->collector, demand, now);
    jt_alerter_run(part->alerter, snapshot);
    jt_plugins_conclude(settings->plugins, snapshot, JT_NOW);
    return snapshot;
}

static GPtrArray *sample(JtTarget *target, const JtDemand *demand, JtMoment now)
{
    Collected *collected = (Collected *)target;
    GPtrArray *snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, sample_part(part_at(collected, 0), target->settings, demand, now));
    for (JtSource *found = NULL; (found = jt_subject_take_process(part_at(collected, 0)->subject));)
        add_part(collected, jt_subject_new(found, &target->settings->policy));
    /* The processes stand in for the file that holds them, unless it has an error to show. */
    if (collected->parts->len > 1 && !jt_collector_has_failed(part_at(collected, 0)->collector))
        g_ptr_array_set_size(snapshots, 0);
    for (guint i = 1; i < collected->parts->len; i++)
        g_ptr_array_add(snapshots, sample_part(part_at(collected, i), target->settings, demand, now));
    return snapshots;
}

static bool act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    JtCollector *collector = part_at((Collected *)target, 0)->collector;
    return jt_collector_act(collector, request, outcome, error);
}

static void free_collected(JtTarget *target)
{
    Collected *collected = (Collected *)target;
    for (guint i = collected->parts->len; i-- > 0;) { /* a process borrows from the file that holds it */
        jt_alerter_free(part_at(collected, i)->alerter);
        jt_collector_free(part_at(collected, i)->collector);
        jt_subject_free(part_at(collected, i)->subject);
    }
    g_array_unref(collected->parts);
    g_free(collected);
}

JtTarget *jt_target_new(JtSubject *subject, const JtSettings *settings)
{
    static const JtTargetOps ops = {.sample = sample, .act = act, .free = free_collected};
    Collected *collected = g_new(Collected, 1);
    *collected = (Collected){
        .target = {.ops = &ops, .settings = settings, .identity = &subject->context.source->identity},
        .parts = g_array_new(FALSE, FALSE, sizeof(Part)),
    };
    add_part(collected, subject);
    return &collected->target;
}

JtTarget *jt_target_of_source(JtSource *source, const JtSettings *settings)
{
    return jt_target_new(jt_subject_new(source, &settings->policy), settings);
}

void jt_target_free(JtTarget *target)
{
    target->ops->free(target);
}

GPtrArray *jt_target_sample(JtTarget *target, const JtDemand *demand, JtMoment now)
{
    return target->ops->sample(target, demand, now);
}

bool jt_target_act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    if (target->settings->policy.readonly)
        return jt_fail(error, JT_ERROR_REFUSED, "--readonly forbids changes");
    if (!target->ops->act(target, request, outcome, error))
        return false;
    if (request->mode == JT_FOR_REAL && target->settings->on_change)
        target->settings->on_change(target->identity, request, outcome);
    return true;
}
