#include "core/runtime/truffle/follower.h"

#include "core/runtime/truffle/launch.h"

/* A process's start is known only to about a second. */
#define CLOCK_SLACK 2

static double seconds_of(gint64 microseconds)
{
    return (double)microseconds / G_USEC_PER_SEC;
}

/* A `Timestamp` is on the monotonic clock, which jittop shares. */
static double to_wall_clock(const JtTruffleLog *log, double time)
{
    if (log->is_utc)
        return time;
    JtMoment now = jt_moment_now();
    return seconds_of(now.time) - (now.seconds - time);
}

/* The file is appended to, so it can begin with what an earlier process wrote. A time in the future is of an earlier
 * boot. Splits have no time, and start again from 0 in each process. */
static bool is_of_earlier_process(const JtLogFollower *follower, const JtJitEvent *event)
{
    if (!((JT_DEOPT_KINDS | JT_JIT(SPLIT_SPAN)) & 1U << event->kind))
        return false;
    double time = isnan(event->time) ? to_wall_clock(follower->log, follower->log->time) : event->time;
    double started = seconds_of(follower->context->source->identity.started);
    return time < started - CLOCK_SLACK || time > seconds_of(g_get_real_time()) + CLOCK_SLACK;
}

static void take_event(JtJitEvent *event, void *data)
{
    const JtLogFollower *follower = data;
    event->backlog = !follower->is_current;
    if (event->backlog) {
        event->time = to_wall_clock(follower->log, event->time);
        if (is_of_earlier_process(follower, event))
            return;
    }
    jt_jit_emit(jt_event_merger_sink(follower->context->events), event);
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
