/* Makes what Prometheus has of a JVM into the snapshot of an open target, which says why that is all. */
#pragma once

#include "core/collect/plugin.h"

typedef struct {
    const char *cause;  /* why the JVM's own server is not asked, or gives nothing */
    const char *advice; /* the way to more; or NULL */
    JtGap gap;          /* whether that is a failure */
} JtShortfall;

/* Gives a snapshot that is not shared yet its overview, and a reason for each of `panes` that it lacks. */
void jt_second_hand_complete(JtSnapshot *snapshot, guint32 panes, const JtShortfall *shortfall,
                             const JtPlugin *const *plugins);
