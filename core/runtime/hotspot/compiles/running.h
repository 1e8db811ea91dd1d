/* The compiles that a JVM is running or has queued, by the best route that is open. */
#pragma once

#include "core/runtime/hotspot/compiles/asked.h"
#include "core/runtime/hotspot/compiles/lookout.h"

typedef struct {
    JtLink *link;
    JtAskedCompiles asked;
    JtLookout *lookout; /* while its memory is read */

    /* Of the last look. The answers borrow from the sightings. */
    JtSightings sightings;
    bool were_seen;
    bool has_last; /* they are those of the JVM's last moment */
    JtCompiles seen, with_queue;
    char *caveat;
    guint64 seen_in; /* the number of that look */
} JtRunningCompiles;

void jt_running_compiles_init(JtRunningCompiles *running, JtLink *link);
void jt_running_compiles_clear(JtRunningCompiles *running);
/* Until its memory is next read. */
void jt_running_compiles_stop_watching(JtRunningCompiles *running);

/* Both read once a look at most. The first stops the JVM at a safepoint only where its memory is closed. */
const JtCompiles *jt_running_compiles_read(JtRunningCompiles *running, GError **error);
const JtCompiles *jt_running_compiles_read_with_queue(JtRunningCompiles *running, GError **error);
/* Of a JVM that has ended: what the lookout saw last. NULL if there was none. */
const JtCompiles *jt_running_compiles_read_last(JtRunningCompiles *running);
/* What its memory has shown. Whoever reads the ended compiles removes them. */
JtSightings *jt_running_compiles_sightings(JtRunningCompiles *running);
