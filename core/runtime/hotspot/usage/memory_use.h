/* Where a JVM's RSS is. docs/usage.md gives the method. */
#pragma once

#include "core/runtime/hotspot/compiles/running.h"
#include "core/runtime/hotspot/usage/division.h"
#include "core/runtime/hotspot/usage/tracking.h"

/* Starts zeroed. */
typedef struct {
    JtDivision division;
    JtTracking tracking;
    bool knew_stacks;                      /* at the last measurement, from the JVM's memory */
    double metaspace_used, loaded_by_then; /* the counters as of the last collection, in bytes */
    char *caveat;
    JtMemoryUse answer;
} JtAreaReader;

/* NULL with no error for a file. */
const JtMemoryUse *jt_area_reader_read(JtAreaReader *reader, JtLink *link, JtRunningCompiles *running, GError **error);
void jt_area_reader_clear(JtAreaReader *reader);
