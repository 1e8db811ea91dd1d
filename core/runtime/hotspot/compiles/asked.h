/* The compiles that a JVM says it is running or has queued, and how fast each takes memory. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/pacer.h"
#include "core/runtime/hotspot/compiles/growth.h"

#define JT_NO_COMPILE "nothing is being compiled now"
#define JT_NO_FAULTS "this kernel, like gVisor, counts no page faults, so growth is unknown"
#define JT_NO_QUEUE_ON_8 "JDK 8 names running compiles, but not queued ones"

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
} JtAskedCompiles;

void jt_asked_compiles_init(JtAskedCompiles *asked, JtLink *link);
void jt_asked_compiles_clear(JtAskedCompiles *asked);

/* Reads them once a look at most. */
const JtCompiles *jt_asked_compiles_read(JtAskedCompiles *asked, GError **error);
