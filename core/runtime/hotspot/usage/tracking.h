/* Asks a JVM for its Native Memory Tracking, rarely, and only if it was launched with that. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"

/* Starts zeroed. */
typedef struct {
    GArray *categories; /* of JtMemoryCategory, from the last reply; NULL before the first */
    GError *error;      /* why a JVM that tracks its memory has not told of it */
    bool is_decided, is_on;
    double asked_at, pause; /* seconds */
    double asked_rss;
} JtTracking;

/* For a JVM on this host. True if the categories are of this look. */
bool jt_tracking_refresh(JtTracking *tracking, JtLink *link);
void jt_tracking_clear(JtTracking *tracking);
