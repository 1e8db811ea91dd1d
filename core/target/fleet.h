/* Targets that are polled together. Each has a worker, and each snapshot that a worker reports is a member.
 * One thread uses a fleet at a time. */
#pragma once

#include "core/model/history.h"
#include "core/target/recorder.h"
#include "core/target/scanner.h"
#include "core/target/watch.h"

typedef struct {
    JtWatch *watch;       /* shared by the processes of one file or server */
    JtSnapshot *snapshot; /* never NULL; it has no panes until the first sample */
    JtDemand served;      /* what that snapshot was made for */
    JtHistory *history;   /* NULL unless the fleet is drawn */
    bool open;
    guint32 wanted; /* panes that somebody is looking at */
    bool detail;
    bool halted;     /* the user has stopped the reading of its file */
    bool greeted;    /* it has been sent the plan's opening action */
    gint64 heard_at; /* g_get_monotonic_time() of the latest snapshot */
    gint64 ended_at; /* the time of the first snapshot in which it was gone */
    bool listed;     /* the worker's latest report had it */
    int holds;       /* while something refers to it, it is not dropped */
} JtMember;

typedef struct {
    GPtrArray *targets;        /* of JtTarget, which the fleet takes and opens; or NULL */
    bool everything;           /* it also follows all on this host, and does not open them */
    const GPtrArray *followed; /* parts of names, whose processes it opens as they come; or NULL */

    bool drawn; /* it keeps history and merged tables, and an open member's last data for good */

    const char *opening; /* an action that is switched on in each running member once it is open, or NULL */
    JtRecorder *
        recorder; /* gets the open members' snapshots, or NULL. Unless the fleet is drawn, those then have every pane */
    JtPosition position; /* in the recordings among the targets */
} JtFleetPlan;

typedef struct {
    const JtSettings *settings;
    JtFleetPlan plan;
    int wake; /* an eventfd that is readable when there is news */
    JtScanner *scanner;
    bool scanned;
    GPtrArray *watches;
    GPtrArray *members;
    GHashTable *by_id;
    JtTable **merged; /* for each fleet-wide plugin, every member's rows */
} JtFleet;

JtFleet *jt_fleet_new(const JtSettings *settings, JtFleetPlan plan);
void jt_fleet_free(JtFleet *fleet);

/* Takes in new targets and snapshots. A member that has ended is dropped after a while, unless it is held. */
void jt_fleet_update(JtFleet *fleet);
/* Asks each worker for what its open members' alerts need and for what they want, and all for `shared` panes. */
void jt_fleet_demand(JtFleet *fleet, guint32 shared);
/* Whether it has taken in the first scan of this host, or needs none. */
bool jt_fleet_has_scanned(const JtFleet *fleet);

/* The member that a row of a merged table came from, or NULL. */
JtMember *jt_fleet_owner(const JtFleet *fleet, const JtRow *row);
/* The listed members' snapshots. */
GPtrArray *jt_fleet_snapshots(const JtFleet *fleet);

const JtHistory *jt_member_history(const JtMember *member);
/* Whether its snapshot was made for somebody who looks at that pane. If so and the pane is absent, none will come. */
bool jt_member_was_asked(const JtMember *member, int pane);
/* Makes *slot refer to `member`, which may be NULL. */
void jt_member_hold(JtMember **slot, JtMember *member);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFleet, jt_fleet_free)
