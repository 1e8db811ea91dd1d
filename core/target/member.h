/* One process or file in a fleet, with its latest snapshot. fleet.h says how long it lives. */
#pragma once

#include "core/model/history.h"
#include "core/target/watch.h"

#define JT_MOST_PANES 32

typedef struct {
    /* The fleet keeps these. */
    JtWatch *watch;       /* borrowed from the fleet, and shared by the processes of one file or server */
    JtSnapshot *snapshot; /* never NULL; it has no panes until the first sample */
    JtDemand served;      /* what that snapshot was made for */
    JtHistory *history;   /* NULL unless the fleet is drawn; see jt_member_keep_history */
    gint64 heard_at;      /* on the fleet's clock, of the latest snapshot; once it has ended, of the first to say so */
    gint64 ended_at;      /* once it has ended, the earliest `time` of a snapshot that says so */
    bool listed;
    bool greeted; /* it has been sent the plan's opening action */

    /* The fleet's user sets these, and jt_fleet_demand passes them on. */
    bool open;      /* jittop may attach to it. The fleet sets this too, for a target that was named */
    guint32 wanted; /* panes that somebody is looking at */
    bool detail;
    bool halted; /* the user has stopped the reading of its file */

    /* The console's notes on its panes, which outlast the snapshots that had those. */
    guint32 learnt;             /* panes that it has answered for */
    guint32 filled;             /* those that it has been seen to fill */
    char *needs[JT_MOST_PANES]; /* for one that it cannot fill, why not; freed with the member */

    int holds; /* see jt_member_hold */
} JtMember;

/* For the fleet. A new member is listed and closed. */
JtMember *jt_member_new(const JtIdentity *identity, gint64 now);
void jt_member_free(JtMember *member);
void jt_member_take_snapshot(JtMember *member, const JtSnapshot *snapshot, const JtDemand *served, gint64 now);

/* Before it takes that snapshot. Sparklines cost kilobytes, so of the JVMs that a Prometheus only lists, none has them
 * unless it is held. */
void jt_member_keep_history(JtMember *member, const JtSnapshot *next);

bool jt_member_has_ended(const JtMember *member);
/* May be NULL. */
const JtHistory *jt_member_history(const JtMember *member);
/* Whether its snapshot was made for somebody who looks at that pane. If so and the pane is absent, none will come. */
bool jt_member_was_asked(const JtMember *member, int pane);
/* Makes *slot refer to `member`, which may be NULL, and holds that in place of the one before. */
void jt_member_hold(JtMember **slot, JtMember *member);
