/* Truffle's languages, in a JVM or as a native program: their traces in a file, or in the log of a running process. */
#include "core/runtime/runtime.h"
#include "core/runtime/truffle/log.h"
#include "core/runtime/truffle/log_file.h"

#define LOGGED_KINDS (JT_DEOPT_KINDS | JT_JIT(SPLIT) | JT_JIT(SPLIT_REFUSED))

typedef struct {
    const JtContext *context;
    JtTruffleLog log;
    bool searched; /* the process's launch, for a log */
    char *path;    /* of that, as jt_truffle_log_path gives it */
    JtTail *lines; /* NULL until it is there */
    bool backlog;  /* the lines being read were written before jittop looked */
} Truffle;

static void *open_truffle(JtContext *context)
{
    if (!context->source->process && !jt_source_is_stream(context->source))
        return NULL;
    Truffle *truffle = g_new0(Truffle, 1);
    truffle->context = context;
    jt_truffle_log_init(&truffle->log);
    return truffle;
}

static void close_truffle(void *state)
{
    Truffle *truffle = state;
    jt_truffle_log_clear(&truffle->log);
    g_clear_pointer(&truffle->lines, jt_tail_free);
    g_free(truffle->path);
    g_free(truffle);
}

static bool identify(void *state)
{
    const JtContext *context = ((const Truffle *)state)->context;
    g_autofree char *path = jt_context_may_be_vm(context) ? jt_truffle_log_path(context->source->process) : NULL;
    if (path)
        context->source->identity.runtime = g_strdup(JT_TRUFFLE);
    return path != NULL;
}

static bool read_event_line(void *state, const JtLine *line)
{
    Truffle *truffle = state;
    return jt_truffle_log_line(&truffle->log, line->text, jt_event_merger_sink(truffle->context->events));
}

static void take_followed_event(JtJitEvent *event, void *state)
{
    const Truffle *truffle = state;
    event->backlog = truffle->backlog;
    jt_jit_emit(jt_event_merger_sink(truffle->context->events), event);
}

static bool read_followed_line(const JtLine *line, void *state)
{
    Truffle *truffle = state;
    return jt_truffle_log_line(&truffle->log, line->text, &(JtJitSink){.take = take_followed_event, .data = truffle});
}

static int open_log(void *state)
{
    const Truffle *truffle = state;
    return jt_truffle_log_open(truffle->context->source->process, truffle->path);
}

static void read_events(void *state)
{
    Truffle *truffle = state;
    const JtContext *context = truffle->context;
    if (!(jt_event_merger_sink(context->events)->kinds & LOGGED_KINDS))
        return;
    if (!truffle->searched) {
        truffle->path = jt_truffle_log_path(context->source->process);
        truffle->searched = true;
        truffle->backlog = true;
    }
    int fd = truffle->path && !truffle->lines ? open_log(truffle) : -1;
    if (fd >= 0)
        truffle->lines = jt_tail_new(fd, open_log, truffle);
    if (truffle->lines) {
        JtDeadline deadline = jt_context_slice(context);
        jt_tail_read(truffle->lines, JT_WHAT_IS_THERE, &deadline, read_followed_line, truffle, NULL);
    }
    if (!truffle->lines || jt_tail_reading(truffle->lines).caught_up)
        truffle->backlog = false;
}

static bool fail_unfollowed(const char *path, GError **error)
{
    if (*path)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "its Truffle log %s is not there yet, or is not a file of its own user", path);
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "it traces to standard error, which is no file; pipe that to `jittop -`, or launch "
                   "it with --log.file=FILE");
}

static bool cover(void *state, JtTopic topic, JtCoverage *coverage, GError **error)
{
    const Truffle *truffle = state;
    if (topic != JT_TOPIC_COMPILES && topic != JT_TOPIC_DEOPTS && topic != JT_TOPIC_SPLITS)
        return false;
    if (truffle->lines) {
        coverage->followed = true;
        return true;
    }
    /* Of the other topics, the JVM that hosts it may still tell. */
    return topic == JT_TOPIC_SPLITS && truffle->path && fail_unfollowed(truffle->path, error);
}

const JtRuntime jt_truffle_runtime = {
    .name = JT_TRUFFLE,
    .open = open_truffle,
    .close = close_truffle,
    .identify = identify,
    .read_events = read_events,
    .read_event_line = read_event_line,
    .answers = {.events = cover},
};
