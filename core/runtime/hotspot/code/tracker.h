/* Follows a JVM's compiled code through its memory, and tells of each compile and invalidation as an event. */
#pragma once

#include "core/runtime/hotspot/compiles/running.h"
#include "core/runtime/hotspot/memory/census.h"
#include "core/runtime/hotspot/memory/code_map.h"

typedef struct {
    const JtLink *link;
    JtRunningCompiles *running;
    JtCodeMap *map;     /* NULL until it is first needed */
    GArray *census;     /* of JtNotedMethod, or NULL */
    GHashTable *told;   /* what has been told of each method, by its address */
    bool has_forgotten; /* some of those were dropped, so a method that seems new may not be */
    bool names_all;     /* all new code is to be named at once, as a profile needs */
    bool is_current;    /* the latest update succeeded */
    guint64 updated_in; /* the number of the look */
    double updated_at, census_at;
} JtCodeTracker;

/* Borrows both. */
void jt_code_tracker_init(JtCodeTracker *tracker, const JtLink *link, JtRunningCompiles *running);
void jt_code_tracker_clear(JtCodeTracker *tracker);

/* Reads what has changed, once a look at most. False where the JVM's memory does not tell. */
bool jt_code_tracker_follow(JtCodeTracker *tracker);
/* Reads all code again, and all classes unless that was done lately. */
bool jt_code_tracker_read_all(JtCodeTracker *tracker);
/* The JtNotedMethods, read again unless that was done lately. NULL where the JVM's memory does not tell. */
const GArray *jt_code_tracker_census(JtCodeTracker *tracker);
/* Whether it has told of this look's compiles, so that samples of them would add nothing. */
bool jt_code_tracker_tells_events(const JtCodeTracker *tracker);
