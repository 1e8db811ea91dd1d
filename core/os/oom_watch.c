#include "core/os/oom_watch.h"

#include <math.h>

#define SECONDS_BETWEEN_COUNTS 5
/* A parent also counts the kills of every other service, so an older count tells nothing about one of them. */
#define OLDEST_PARENT_COUNT_SECONDS 30

JtOomWatch jt_oom_watch_start(const JtCgroup *cgroup, double now)
{
    return (JtOomWatch){.past = jt_cgroup_kills(cgroup), .past_at = now, .due = now + SECONDS_BETWEEN_COUNTS};
}

void jt_oom_watch_follow(JtOomWatch *watch, const JtCgroup *cgroup, double now)
{
    if (now < watch->due)
        return;
    watch->due = now + SECONDS_BETWEEN_COUNTS;
    JtCgroupKills kills = jt_cgroup_kills(cgroup);
    if (isnan(kills.own) && !isnan(watch->past.own)) /* the process is ending, and its cgroup has gone */
        return;
    /* A kill is counted before its victim has ended, so a rise is taken as past only at the second count. */
    watch->has_risen = kills.own > watch->past.own && !watch->has_risen;
    if (watch->has_risen)
        return;
    watch->past = kills;
    watch->past_at = now;
}

JtOomAnswer jt_oom_watch_ask(const JtOomWatch *watch, const JtCgroup *cgroup, double now)
{
    JtCgroupKills kills = jt_cgroup_kills(cgroup);
    if (kills.own > watch->past.own)
        return JT_OOM_KILLED;
    if (kills.own == watch->past.own)
        return JT_OOM_NOT_KILLED;
    bool is_recent = now - watch->past_at <= OLDEST_PARENT_COUNT_SECONDS;
    if (isnan(kills.own) && kills.parent > watch->past.parent && is_recent)
        return JT_OOM_KILLED;
    return JT_OOM_UNKNOWN;
}
