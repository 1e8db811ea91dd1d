/* What the profile plugin offers to the other panes that come from Flight Recorder. */
#pragma once

#include "core/collect/sample.h"
#include "plugins/profile/samples.h"

#define JT_RECORD_ACTION "profile.record"

/* For a plugin that `uses` this one. */
JtSamples *jt_profile_samples(const JtSample *sample);
/* Reads on in a running recording. Fails, saying how to get `what`, if there is none and no event of `kinds` was heard.
 */
bool jt_profile_hear(JtSample *sample, unsigned kinds, const char *what, GError **error);
/* Takes over a table of samples, and marks it stale once a running JVM has stopped recording. */
JtTable *jt_profile_stale_if_ended(const JtSample *sample, JtTable *taken);
const char *jt_profile_exact_label(const JtSnapshot *snapshot);

extern const JtSchema jt_caller_schema, jt_callee_schema;

/* Gives the rows, which are in the order of the methods, their busiest callers and callees. */
void jt_profile_add_calls(const JtSamples *samples, JtTable *table);
