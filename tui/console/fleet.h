/* The targets that the console shows. Each has a worker, and each snapshot that a worker reports is a member. */
#pragma once

#include "core/poll/scanner.h"
#include "core/poll/watch.h"

typedef struct {
    JtWatch *watch;       /* shared by the processes of one file or server */
    JtSnapshot *snapshot; /* never NULL; it has no panes until the first sample */
    JtHistory *history;
    bool open;
    gint64 heard_at; /* g_get_monotonic_time() of the latest snapshot */
    bool listed;     /* the worker's latest report had it */
    int holds;       /* while something refers to it, it is not dropped */
} JtMember;

typedef struct {
    const JtSettings *settings;
    int wake; /* an eventfd that is readable when there is news */
    JtScanner *scanner;
    GPtrArray *watches;
    GPtrArray *members;
    GHashTable *by_id;
    JtTable **merged; /* for each fleet-wide plugin, every member's rows */
} JtFleet;

/* Takes the JtTargets out of `targets` and opens them. With NULL, it follows all on this host, and opens none. */
JtFleet *jt_fleet_new(const JtSettings *settings, GPtrArray *targets);
void jt_fleet_free(JtFleet *fleet);

/* Takes in new targets and snapshots. A member that has ended is dropped after a while, unless it is open or held. */
void jt_fleet_update(JtFleet *fleet);

/* Asks `shown` for these panes as well, and every member for what its alerts need. */
void jt_fleet_demand(JtFleet *fleet, const JtMember *shown, guint32 panes, bool detail);

/* The member that a row of a merged table came from, or NULL. */
JtMember *jt_fleet_owner(const JtFleet *fleet, const JtRow *row);

/* Makes *slot refer to `member`, which may be NULL. */
void jt_member_hold(JtMember **slot, JtMember *member);
