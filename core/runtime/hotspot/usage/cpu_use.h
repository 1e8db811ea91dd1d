/* Where a JVM's CPU goes, from its threads in /proc. */
#pragma once

#include "core/os/thread_meter.h"
#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/hotspot/usage/gc_counters.h"

#define JT_PAUSE_MARKS (JT_METER_SLICES + 1)

/* Starts zeroed. */
typedef struct {
    JtThreadMeter meter;
    JtPauses pauses[JT_PAUSE_MARKS]; /* at the end of each of the meter's slices, and of the one before them */
    JtCpuUse answer;
    bool has_answered;
} JtCpuReader;

/* NULL with no error for a file. */
const JtCpuUse *jt_cpu_reader_read(JtCpuReader *reader, const JtLink *link, GError **error);
void jt_cpu_reader_clear(JtCpuReader *reader);
