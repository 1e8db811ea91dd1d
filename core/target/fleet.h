/* Targets that are polled together, for the console, the server or the recorder. One thread uses a fleet at a time.
 *
 * Each target has a WATCH, which reports a list of snapshots: one for a process, perhaps many for a file or a server.
 * Each id in those reports has a MEMBER, which keeps the latest snapshot. A target also has a member of its own from
 * the start, so that it shows before it has answered. A fleet SCANS if its plan has `everything` or `followed`.
 *
 * Owners. The fleet owns its members and its watches, and a watch owns its target. Only jt_fleet_update and
 * jt_fleet_free free any of them, so a pointer to a member, or to its watch, is good until the next of those calls.
 *
 * Listed. A member is listed while its watch's latest report has it. Only listed members are in merged tables,
 * recordings and jt_fleet_snapshots. If two watches report one id, the member stays with the one that lists it, and
 * passes to the other when that stops.
 *
 * Held. To keep a pointer across an update, hold the member. A held member is never dropped, though it can be unlisted.
 *
 * Ended. A member has ended when its snapshot is gone. That snapshot has its last data.
 *
 * Dropped. An update drops, and frees, a member that is not held if
 *   1. it is not listed; or
 *   2. the fleet scans, and the member ended more than 10 seconds ago, or 5 minutes if it is open, or has an alert
 *      and rows in a `watched` pane. A server's members are exempt, since the server applies this rule itself.
 * But in a drawn fleet, an open member that has ended stays for good, and stays listed even when its server forgets it.
 * Only a replayed one goes by rule 1, when the replay moves to a sample without it.
 *
 * Watches. A fleet that scans frees a watch when it drops the watch's last member. Any other keeps them to its end. */
#pragma once

#include "core/model/census.h"
#include "core/target/fleet_plan.h"
#include "core/target/member.h"
#include "core/target/scanner.h"

typedef struct {
    const JtSettings *settings;
    JtFleetPlan plan;
    int wake;           /* an eventfd that is readable when there is news */
    JtScanner *scanner; /* NULL unless it scans */
    JtCrew *crew;       /* samples the closed targets; NULL unless the plan has `everything` */
    bool scanned;
    guint left_out; /* targets that the scanner had no descriptors for */
    GPtrArray *watches;
    GPtrArray *members; /* in the order of their arrival */
    GHashTable *by_id;  /* the same members */
    JtTable **merged;   /* by pane: every listed member's rows if it is fleet-wide and the fleet is drawn, or NULL */
    JtCensus census;    /* of the listed members that come through a Prometheus */
} JtFleet;

JtFleet *jt_fleet_new(const JtSettings *settings, JtFleetPlan plan);
/* Waits for the workers, and frees every member, also those that are held. */
void jt_fleet_free(JtFleet *fleet);

/* Takes in new targets and reports, offers the snapshots to the recorder, and drops members. */
void jt_fleet_update(JtFleet *fleet);
/* Asks each watch for what its open members' alerts need, for what they want, and for the `shared` panes. Sends the
 * plan's opening action to those that have not had it. */
void jt_fleet_demand(JtFleet *fleet, guint32 shared);
/* Whether it has taken in the first scan of this host, or needs none. */
bool jt_fleet_has_scanned(const JtFleet *fleet);

/* The member with that id, listed or not, or NULL. */
JtMember *jt_fleet_find(const JtFleet *fleet, const char *id);
/* The member that a row of a merged table came from, or NULL. `row` may be NULL. */
JtMember *jt_fleet_owner(const JtFleet *fleet, const JtRow *row);
/* The listed members' snapshots. */
GPtrArray *jt_fleet_snapshots(const JtFleet *fleet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFleet, jt_fleet_free)
