/* What a fleet is to watch, and what for. */
#pragma once

#include "core/target/recorder.h"

typedef struct {
    GPtrArray *targets;        /* of JtTarget, which the fleet takes and opens; or NULL */
    bool everything;           /* it also follows all on this host, and does not open them */
    const GPtrArray *followed; /* parts of names, whose processes it opens as they come; or NULL */

    bool drawn; /* it keeps history and merged tables, and an open member's last data for good */
    /* Gets the open members' snapshots, or NULL. Unless the fleet is drawn, those then have every pane. */
    JtRecorder *recorder;
    /* Panes that need no attaching, and that closed members have too. One with a row in them is recorded
     * all the same, and if it ends with an alert it is kept as long as an open one. */
    guint32 watched;

    const char *opening;   /* an action that is switched on in each running member once it is open, or NULL */
    JtPosition position;   /* in the recordings among the targets */
    gint64 (*clock)(void); /* microseconds that never step; NULL for g_get_monotonic_time */
} JtFleetPlan;
