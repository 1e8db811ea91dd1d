/* What a JVM's counters say of its collector, its heap and its classes. A figure that they lack is NAN. */
#pragma once

#include "core/runtime/hotspot/jvm/perfdata.h"

/* Times by the clock since the JVM began, in its own ticks. Each grows only when an operation ends. */
typedef struct {
    double collections;
    double operations; /* all that the VM thread has run, collections included */
    bool is_collecting;
} JtPauses;

JtPauses jt_pauses_read(const JtPerfData *counters);
/* The share of the VM thread's work between two readings that was collecting. */
double jt_pauses_gc_share(const JtPauses *before, const JtPauses *after);

/* In bytes. */
double jt_heap_used(const JtPerfData *counters);
double jt_heap_maximum(const JtPerfData *counters);
