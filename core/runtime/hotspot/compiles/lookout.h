/* Watches a JVM's compiler threads through its memory, on a thread of its own. It looks often while a compile runs, so
 * what it finds does not depend on jittop's interval, and a compile that ends between two samples is seen too. */
#pragma once

#include "core/runtime/hotspot/compiles/sightings.h"

typedef struct JtLookout JtLookout;

/* The JVM's memory must be open, and the JVM must outlive the lookout. */
JtLookout *jt_lookout_new(const JtJvm *jvm);
void jt_lookout_free(JtLookout *lookout);

/* Looks now, and brings the sightings up to date. The JVM has just been refreshed. False if its compiler threads cannot
 * be found in its memory. */
bool jt_lookout_take(JtLookout *lookout, const JtJvm *jvm, JtSightings *sightings);
/* Of a JVM that has ended: the JtQueueEntries of the compiles that it last saw, in place of those in `running`. */
void jt_lookout_take_last(JtLookout *lookout, GArray *running);
