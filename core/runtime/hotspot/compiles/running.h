/* The compiles that a JVM is running or has queued, and how fast each takes memory. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/pacer.h"
#include "core/runtime/hotspot/compiles/growth.h"

typedef struct {
    JtLink *link;
    JtGrowth *growth;
    JtPagingMeter paging;
    JtPacer pacer;

    /* Of the last reading. */
    GArray *entries; /* of JtQueueEntry, which the answer borrows from; NULL if it failed */
    JtCompiles answer;
    GError *error;
    double rss;
    bool had_spike;

    guint64 asked_in; /* the number of the look */
} JtRunningCompiles;

void jt_running_compiles_init(JtRunningCompiles *running, JtLink *link);
void jt_running_compiles_clear(JtRunningCompiles *running);

/* Reads them once a look at most. */
const JtCompiles *jt_running_compiles_read(JtRunningCompiles *running, GError **error);
