/* What has been seen of a JVM's compiles through its memory. */
#pragma once

#include "core/runtime/hotspot/compiles/queue.h"
#include "core/runtime/hotspot/memory/java_method.h"
#include "core/runtime/hotspot/memory/java_threads.h"

/* A compile that has grown less is neither named between looks nor kept once it has ended. */
#define JT_NOTABLE_GROWTH (1 << 20)
#define JT_MOST_ENDED 4096

/* A compile that was seen to run, and has ended. One that fails leaves no other sign of whose it was. */
typedef struct {
    JtRunningTask task;
    JtJavaMethod method;
} JtAttempt;

typedef struct {
    GArray *running;     /* of JtQueueEntry */
    GArray *grown;       /* of JtQueueEntry: the notable ones that have ended */
    GArray *attempts;    /* of JtAttempt. They are gathered only while the JVM's compiles are failing */
    double most_growth;  /* of all running compiles together */
    double thread_peaks; /* the growth of each thread's largest compile, summed */
} JtSightings;

void jt_sightings_init(JtSightings *sightings);
void jt_sightings_clear(JtSightings *sightings);

/* Moves all but the running compiles. Ended ones are added to those that the reader of `to` has not yet removed. */
void jt_sightings_hand_over(JtSightings *from, JtSightings *to);
