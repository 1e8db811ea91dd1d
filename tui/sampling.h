/* Sampling for the commands that print: every target at once, so that a stuck one costs one timeout in all. */
#pragma once

#include "core/poll/target.h"

/* The JtSnapshots of all these JtTargets, in order. */
GPtrArray *jt_sample_all(const GPtrArray *targets, JtDemand demand);

/* Sleeps until a time on the clock of jt_moment_now. */
void jt_sleep_until(double seconds);
