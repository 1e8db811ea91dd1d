/* A profile with no flight recording: the kernel samples the JVM's threads, and its memory names the code. */
#pragma once

#include "core/runtime/hotspot/code/tracker.h"
#include "core/runtime/hotspot/profile/interpreted.h"
#include "core/runtime/hotspot/profile/sampled_threads.h"

typedef enum {
    JT_SPOTS,   /* only interpreted methods are named, which costs little */
    JT_PROFILE, /* all code is */
    JT_DETAIL_COUNT,
} JtSampleDetail;

typedef struct {
    const JtLink *link;
    JtCodeTracker *code;
    JtSampledThreads *threads; /* NULL while it is off */
    JtInterpretedNames *names;
    double wanted_at[JT_DETAIL_COUNT];
    GError *refusal; /* why the kernel gives no samples */
    double refused_at;
} JtProfiler;

/* Borrows both. */
void jt_profiler_init(JtProfiler *profiler, const JtLink *link, JtCodeTracker *code);
void jt_profiler_clear(JtProfiler *profiler);

/* Starts it, or keeps it on for a while longer. */
bool jt_profiler_want(JtProfiler *profiler, JtSampleDetail detail, GError **error);
/* Goes on with the spots alone, for as long as those are wanted. */
void jt_profiler_stop_profile(JtProfiler *profiler);
void jt_profiler_stop(JtProfiler *profiler);
/* Each look: while it is on, tells of the samples since the last as events. */
void jt_profiler_read(JtProfiler *profiler);

/* For a JVM that cannot be sampled: tells of the methods that have run often and are never compiled, as spots of
 * no weight. False if its memory does not show them. */
bool jt_profiler_tell_uncompiled(JtProfiler *profiler);

/* What its samples leave out, for the user. */
const char *jt_profiler_caveat(const JtProfiler *profiler);
