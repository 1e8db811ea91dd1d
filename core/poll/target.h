/* A target: a source, the plugins' state for it, and its alerts. One thread uses it at a time. */
#pragma once

#include "core/poll/sample.h"

typedef struct JtTarget JtTarget;

/* Takes over the source. The settings must outlive the target. */
JtTarget *jt_target_new(JtSource *source, const JtSettings *settings);
void jt_target_free(JtTarget *target);
const JtIdentity *jt_target_identity(const JtTarget *target);

/* Never fails: what cannot be read is stale or unavailable in the snapshot. */
JtSnapshot *jt_target_sample(JtTarget *target, JtDemand demand, JtMoment now);

/* Runs a request; see JtAction. The outcome is filled as far as it got, also on failure. */
bool jt_target_act(JtTarget *target, const json_t *request, bool dry_run, JtOutcome *outcome, GError **error);

/* May be called from any thread. Ends the waits of a sample under way. */
void jt_target_cancel(JtTarget *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTarget, jt_target_free)
