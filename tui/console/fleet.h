/* The targets that the console shows, each with its worker, its latest snapshot and its history. */
#pragma once

#include "core/poll/scanner.h"
#include "core/poll/watch.h"

typedef struct {
    JtWatch *watch;
    JtSnapshot *snapshot; /* never NULL; it has no panes until the first sample */
    JtHistory *history;
    bool open;
    gint64 heard_at; /* g_get_monotonic_time() of the latest snapshot */
} JtMember;

typedef struct {
    const JtSettings *settings;
    int wake; /* an eventfd that is readable when there is news */
    JtScanner *scanner;
    GPtrArray *members;
    JtTable *overview; /* every member's row of the first pane */
} JtFleet;

/* Takes the JtTargets out of `targets` and opens them. With NULL, it follows all on this host, and opens none. */
JtFleet *jt_fleet_new(const JtSettings *settings, GPtrArray *targets);
void jt_fleet_free(JtFleet *fleet);

/* Takes in new targets and snapshots. A target that has ended is dropped after a while, unless it is open or `kept`. */
void jt_fleet_update(JtFleet *fleet, const JtMember *kept);

/* Asks `shown` for these panes as well, and every member for what its alerts need. */
void jt_fleet_demand(JtFleet *fleet, const JtMember *shown, guint32 panes, bool detail);

JtMember *jt_fleet_find(const JtFleet *fleet, const char *id);
