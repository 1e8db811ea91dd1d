/* Tells whether a process that has ended was killed for lack of memory, from its cgroup's count of such kills. */
#pragma once

#include "core/os/cgroup.h"

typedef struct {
    JtCgroupKills past; /* those that were not of the watched process */
    double past_at;     /* when they were counted */
    double due;         /* of the next count */
    bool has_risen;     /* at the last count */
} JtOomWatch;

typedef enum { JT_OOM_UNKNOWN, JT_OOM_NOT_KILLED, JT_OOM_KILLED } JtOomAnswer;

/* Each accepts a NULL cgroup. Times are a JtMoment's seconds. */
JtOomWatch jt_oom_watch_start(const JtCgroup *cgroup, double now);
/* Call it whenever the process is seen alive, so that the kills of others are not held against it. */
void jt_oom_watch_follow(JtOomWatch *watch, const JtCgroup *cgroup, double now);
JtOomAnswer jt_oom_watch_ask(const JtOomWatch *watch, const JtCgroup *cgroup, double now);
