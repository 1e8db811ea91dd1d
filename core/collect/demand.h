/* What a viewer wants of a target. */
#pragma once

#include "core/model/snapshot.h"

/* What only a recording heeds. */
typedef struct {
    JtPosition position;
    bool history;      /* the samples before it too, for sparklines */
    bool every_target; /* instead of one sample, each target's last, with all its alerts */
} JtReplayDemand;

/* What only a server with its many targets heeds. */
typedef struct {
    char focus[JT_ID_SIZE]; /* the target that is being looked at */
    guint32 focus_only;     /* the panes that are for it alone */
    bool children;          /* child tables that cost nothing extra are worth sending */
} JtServerDemand;

/* A set of panes has one bit a plugin, by index. */
typedef struct {
    guint32 panes;
    guint32 unseen; /* those of them that only alerts need: what is costly and raises none can be left out */
    guint32 slow;   /* those of them that are only recorded, and are read now and then */
    bool open;      /* the user named or opened the target, so jittop may attach */
    bool detail;    /* child tables that cost an extra call are worth fetching */
    bool one_shot;  /* skip nothing to save cost, and read a pipe to its end */
    bool fixed;     /* no later sample asks for other panes, so those need not hear events */
    bool halted;    /* the user has stopped the reading of a file */
    JtReplayDemand replay;
    JtServerDemand server;
} JtDemand;

/* Whether a sample made for `made` has all that `wanted` asks for. */
bool jt_demand_covers(const JtDemand *made, const JtDemand *wanted);
