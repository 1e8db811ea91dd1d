/* Samples where one thread of another process runs, through perf_event_open(2). The kernel takes the samples, so the
 * thread gets no signal and runs nothing for them. */
#pragma once

#include "core/os/memory.h"

/* So many samples fit between two readings. */
#define JT_SAMPLER_ROOM 100

typedef struct {
    JtAddress instruction, frame;
    /* A copy of the top of the thread's stack, which starts at `stack_pointer`. */
    JtAddress stack_pointer;
    const guint8 *stack;
    size_t stack_size;
} JtCpuSample;

typedef struct JtCpuSampler JtCpuSampler;

/* `rate` is in samples for each second that the thread runs in user space. Fails with JT_ERROR_GONE if the thread has
 * ended, and with JT_ERROR_REFUSED if the kernel has no room for one more sampler. */
JtCpuSampler *jt_cpu_sampler_open(pid_t thread, double rate, GError **error);
void jt_cpu_sampler_free(JtCpuSampler *sampler);

/* The oldest sample that has not been read. It lasts until the next call. */
bool jt_cpu_sampler_next(JtCpuSampler *sampler, JtCpuSample *sample);
/* A word of the sample's stack, or 0 if the copy lacks it. */
guint64 jt_cpu_sample_word(const JtCpuSample *sample, JtAddress address);
