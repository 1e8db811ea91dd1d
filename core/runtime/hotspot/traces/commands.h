/* The diagnostic commands that switch a tap on and off. None is cancelled, since they also run while jittop ends. */
#pragma once

#include "core/os/lease.h"
#include "core/runtime/source.h"

typedef enum { JT_TAP_COMPILES, JT_TAP_INLINING, JT_TAP_RECORDING, JT_TAP_COUNT } JtTap;

typedef struct {
    const char *what;
    const char *file;  /* in the lease's folder. A recording's is empty, and only tells a later jittop of it */
    double least_room; /* to start it */
} JtTapKind;

extern const JtTapKind jt_tap_kinds[JT_TAP_COUNT];

/* One jittop's way into one JVM. */
typedef struct {
    JtSource *source;
    double timeout;
    const JtLease *lease;
} JtTapLine;

/* The size that the JVM is given for a tap's files, so that they stay well within `room`. */
double jt_tap_size(JtTap tap, double room);

/* *traps tells whether the log has traps too. The JVM reports failure as text, which is returned. */
char *jt_tap_start_log(const JtTapLine *line, JtTap tap, double size, bool *traps, GError **error);
bool jt_tap_start_recording(const JtTapLine *line, double size, GError **error);
/* Also removes its files. One that is off already is no failure. */
bool jt_tap_stop(const JtTapLine *line, JtTap tap, GError **error);
