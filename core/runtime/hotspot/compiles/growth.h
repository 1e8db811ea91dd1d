/* How much memory a running compile has taken, from its thread's page faults. docs/panes.md gives the method. */
#pragma once

#include "core/runtime/hotspot/compiles/huge_pages.h"
#include "core/runtime/hotspot/compiles/queue.h"

/* What was read of the JVM at one moment, beside its compiles. */
typedef struct {
    double seconds;
    const GArray *threads; /* of JtThread; may be NULL */
    double compile_time;   /* seconds spent in all finished compiles; NAN if unknown */
    double bailouts;
    JtPaging paging;  /* since the last look */
    double footprint; /* the process's anonymous memory, read after the threads; 0 or NAN if unknown */
} JtGrowthReading;

typedef struct JtGrowth JtGrowth;

JtGrowth *jt_growth_new(void);
void jt_growth_free(JtGrowth *growth);

/* The most page faults that one of these JtThreads has had since the last look. */
double jt_growth_most_faults(const JtGrowth *growth, const GArray *threads);
/* Sets the age, growth and CPU time of each JtQueueEntry. Growth is NAN while its owner is in doubt. */
void jt_growth_update(JtGrowth *growth, const JtGrowthReading *reading, GArray *compiles);
