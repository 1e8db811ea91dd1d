/* The diagnostic commands that switch a trace on and off. None is cancelled, since they also run while jittop ends. */
#pragma once

#include "core/os/lease.h"
#include "core/runtime/answers.h"
#include "core/runtime/hotspot/attach/attach.h"

typedef struct {

    const char *file;  /* in the lease's folder. A recording's is empty, and only tells a later jittop of it */
    double least_room; /* to start it */
} JtTraceKind;

extern const JtTraceKind jt_trace_kinds[JT_TRACE_COUNT];

/* One jittop's way into one JVM. */
typedef struct {
    JtJvm *jvm;
    JtAttach *attach;
    double timeout;
    const JtLease *lease;
} JtTraceLine;

/* The size that the JVM is given for a trace's files, so that they stay well within `room`. */
double jt_trace_size(JtTrace trace, double room);

/* *traps tells whether the log has traps too. The JVM reports failure as text, which is returned. */
char *jt_trace_start_log(const JtTraceLine *line, JtTrace trace, double size, bool *traps, GError **error);
bool jt_trace_start_recording(const JtTraceLine *line, double size, GError **error);
/* Also removes its files. One that is off already is no failure. */
bool jt_trace_stop(const JtTraceLine *line, JtTrace trace, GError **error);
