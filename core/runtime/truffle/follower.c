#include "core/runtime/truffle/follower.h"

#include "core/runtime/truffle/launch.h"

/* A process's start is known only to about a second. */
#define START_SLACK 2

static double seconds_of(gint64 microseconds)
{
    return (double)microseconds / G_USEC_PER_SEC;
}

/* A `Timestamp` is on the monotonic clock, which jittop shares. One from the future is of an earlier boot. */
static double to_wall_clock(const JtTruffleLog *log, double time)
{
    if (log->is_utc)
        return time;
    JtMoment now = jt_moment_now();
    return time <= now.seconds ? seconds_of(now.time) - (now.seconds - time) : NAN;
}

static void take_event(JtJitEvent *event, void *data)
{
    const JtLogFollower *follower = data;
    const JtContext *context = follower->context;
    event->backlog = !follower->is_current;
    if (event->backlog) {
        event->time = to_wall_clock(follower->log, event->time);
        /* The file is appended to, so it can begin with what an earlier process wrote. */
        if (event->time < seconds_of(context->source->identity.started) - START_SLACK)
            return;
    }
    jt_jit_emit(jt_event_merger_sink(context->events), event);
}

static bool read_line(const JtLine *line, void *data)
{
    JtLogFollower *follower = data;
    return jt_truffle_log_line(follower->log, line->text, &(JtJitSink){.take = take_event, .data = follower});
}

static int open_log(void *data)
{
    const JtLogFollower *follower = data;
    return jt_truffle_log_open(follower->context->source->process, follower->path);
}

/* The splits after the last line with a time were made between then and now. */
static void end_backlog(JtLogFollower *follower)
{
    JtMoment now = jt_moment_now();
    double time = follower->log->is_utc ? seconds_of(now.time) : now.seconds;
    jt_truffle_log_reach(follower->log, time, &(JtJitSink){.take = take_event, .data = follower});
    follower->is_current = true;
}

void jt_log_follower_read(JtLogFollower *follower)
{
    if (!follower->lines) {
        int fd = open_log(follower);
        if (fd < 0) {
            follower->is_current = true;
            return;
        }
        follower->lines = jt_tail_new(fd, open_log, follower);
    }
    JtDeadline deadline = jt_context_slice(follower->context);
    jt_tail_read(follower->lines, JT_WHAT_IS_THERE, &deadline, read_line, follower, NULL);
    if (!follower->is_current && jt_tail_reading(follower->lines).caught_up)
        end_backlog(follower);
}

void jt_log_follower_clear(JtLogFollower *follower)
{
    g_clear_pointer(&follower->lines, jt_tail_free);
}
