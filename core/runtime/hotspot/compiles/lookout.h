/* Watches a JVM's compiler threads through its memory, on a thread of its own. It looks often while a compile runs, so
 * what it finds does not depend on jittop's interval, and a compile that ends between two samples is seen too. */
#pragma once

#include "core/runtime/hotspot/compiles/growth.h"

/* A compile that has grown less is neither named between looks nor kept once it has ended. */
#define JT_NOTABLE_GROWTH (1 << 20)

/* The arrays are of JtQueueEntry. */
typedef struct {
    GArray *running, *ended;
    double most_growth; /* of all running compiles together, since the last call */
} JtSightings;

typedef struct JtLookout JtLookout;

/* The JVM's memory must be open, and the JVM must outlive the lookout. */
JtLookout *jt_lookout_new(const JtJvm *jvm);
void jt_lookout_free(JtLookout *lookout);

/* Looks now, and brings `sightings`, which start zeroed, up to date. It adds to the ended ones, so that none is lost in
 * a look that does not want them. The JVM has just been refreshed. False if its compiler threads cannot be found in its
 * memory. */
bool jt_lookout_take(JtLookout *lookout, const JtJvm *jvm, JtSightings *sightings);
void jt_sightings_clear(JtSightings *sightings);
