/* Keeps a sampler on each of a JVM's threads that run Java code. With too many for that, it keeps those that run. */
#pragma once

#include "core/os/cpu_sampler.h"
#include "core/runtime/hotspot/jvm/jvm.h"

typedef struct JtSampledThreads JtSampledThreads;

/* `rate` is that of jt_cpu_sampler_open. */
JtSampledThreads *jt_sampled_threads_new(double rate);
void jt_sampled_threads_free(JtSampledThreads *threads);

/* Takes the samples since the last call. */
void jt_sampled_threads_drain(JtSampledThreads *threads, void (*take)(const JtCpuSample *sample, void *data),
                              void *data);
/* Follows the threads that have started and ended. Fails if none can be sampled. */
bool jt_sampled_threads_review(JtSampledThreads *threads, const JtJvm *jvm, JtPeeker *peeker, GError **error);
/* How many threads ran unsampled, for want of room, before the last review. */
guint jt_sampled_threads_missed(const JtSampledThreads *threads);
