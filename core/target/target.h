/* What the user named or a scan found. It usually stands for one process, but a file or a server can hold many,
 * so a sample is a list of snapshots. One thread uses it at a time. */
#pragma once

#include "core/collect/demand.h"
#include "core/collect/settings.h"
#include "core/runtime/subject.h"

typedef struct JtTarget JtTarget;

typedef struct {
    GPtrArray *(*sample)(JtTarget *target, const JtDemand *demand, JtMoment now);
    bool (*act)(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error);
    void (*free)(JtTarget *target);
} JtTargetOps;

struct JtTarget {
    const JtTargetOps *ops;
    const JtSettings *settings; /* they must outlive it */
    const JtIdentity *identity;
    atomic_bool cancelled;   /* may be set from any thread, and ends the waits of a sample under way */
    atomic_int percent_read; /* of a file, while a sample reads it; otherwise 0 */
};

/* A target that runs the plugins on a subject, or on a source with the runtimes that read it. It takes that over. */
JtTarget *jt_target_new(JtSubject *subject, const JtSettings *settings);
JtTarget *jt_target_of_source(JtSource *source, const JtSettings *settings);

void jt_target_free(JtTarget *target);

/* JtSnapshots, at least one. Never fails: what cannot be read is stale or unavailable in them. */
GPtrArray *jt_target_sample(JtTarget *target, const JtDemand *demand, JtMoment now);

/* Runs a request; see JtAction. The outcome is filled as far as it got, also on failure. */
bool jt_target_act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTarget, jt_target_free)
