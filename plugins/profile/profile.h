/* What the profile plugin offers to the other panes that come from Flight Recorder. */
#pragma once

#include "core/collect/sample.h"
#include "plugins/profile/samples.h"

/* For a plugin that needs this one. */
JtSamples *jt_profile_samples(JtSample *sample);
/* Takes over a table of samples, and marks it stale once a running JVM has stopped recording. */
JtTable *jt_profile_stale_if_ended(const JtCoverage *coverage, JtTable *taken);
