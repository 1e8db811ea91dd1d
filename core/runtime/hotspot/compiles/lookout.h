/* Watches a JVM's compiler threads through its memory, on a thread of its own. It looks often while a compile runs, so
 * what it finds does not depend on jittop's interval, and a compile that ends between two samples is seen too. */
#pragma once

#include "core/runtime/hotspot/compiles/growth.h"
#include "core/runtime/hotspot/memory/java_method.h"
#include "core/runtime/hotspot/memory/java_threads.h"

/* A compile that has grown less is neither named between looks nor kept once it has ended. */
#define JT_NOTABLE_GROWTH (1 << 20)

/* A compile that was seen to run, and has ended. One that fails leaves no other sign of whose it was. */
typedef struct {
    JtRunningTask task;
    JtJavaMethod method;
} JtAttempt;

typedef struct {
    GArray *running;    /* of JtQueueEntry */
    GArray *grown;      /* of JtQueueEntry: the notable ones that have ended */
    GArray *attempts;   /* of JtAttempt. They are gathered only while the JVM's compiles are failing */
    double most_growth; /* of all running compiles together */
} JtSightings;

typedef struct JtLookout JtLookout;

/* The JVM's memory must be open, and the JVM must outlive the lookout. */
JtLookout *jt_lookout_new(const JtJvm *jvm);
void jt_lookout_free(JtLookout *lookout);

/* Looks now, and brings the sightings up to date. Ended compiles are added to those that their reader has not yet
 * removed. The JVM has just been refreshed. False if its compiler threads cannot be found in its memory. */
bool jt_lookout_take(JtLookout *lookout, const JtJvm *jvm, JtSightings *sightings);

void jt_sightings_init(JtSightings *sightings);
void jt_sightings_clear(JtSightings *sightings);
