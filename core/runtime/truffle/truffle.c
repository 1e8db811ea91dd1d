/* Truffle's languages, in a JVM or as a native program: their traces in a file or in the log of a running process, and
 * the description of an engine that its host has noticed. */
#include "core/runtime/runtime.h"
#include "core/runtime/truffle/follower.h"
#include "core/runtime/truffle/launch.h"

#define SPLIT_KINDS (JT_JIT(SPLIT) | JT_JIT(SPLIT_REFUSED))
/* A program may start its engine at any time. */
#define SEARCH_SECONDS 10
/* A recording tells of the engine every second. */
#define RECORDED_SECONDS 5

typedef struct {
    JtContext *context;
    JtTruffleLog log;
    JtLogFollower follower;
    bool has_launch;
    JtTruffleLaunch launch;
    double searched_at; /* for an engine */
    bool is_described;
    double cap;                /* of this process: INFINITY for none, and NAN if it is not known */
    const JtOrigin *lasting;   /* the best origin of its compiles that goes on for as long as the target does */
    const JtOrigin *recording; /* of a running target, which may end */
    double recorded_at;
} Truffle;

static void *open_truffle(JtContext *context)
{
    if (!context->source->process && !jt_source_is_stream(context->source))
        return NULL;
    Truffle *truffle = g_new(Truffle, 1);
    *truffle = (Truffle){.context = context, .searched_at = -INFINITY, .cap = NAN};
    truffle->follower = (JtLogFollower){.context = context, .log = &truffle->log};
    jt_truffle_log_init(&truffle->log);
    return truffle;
}

static void close_truffle(void *state)
{
    Truffle *truffle = state;
    jt_log_follower_clear(&truffle->follower);
    jt_truffle_log_clear(&truffle->log);
    jt_truffle_launch_clear(&truffle->launch);
    g_free(truffle);
}

static bool identify(void *state)
{
    const JtContext *context = ((const Truffle *)state)->context;
    if (!jt_context_may_be_vm(context))
        return false;
    g_auto(JtTruffleLaunch) launch = jt_truffle_launch_read(context->source->process);
    if (launch.log_path)
        context->source->identity.runtime = g_strdup(JT_TRUFFLE);
    return launch.log_path != NULL;
}

static void read_launch(Truffle *truffle)
{
    if (truffle->has_launch)
        return;
    truffle->has_launch = true;
    truffle->launch = jt_truffle_launch_read(truffle->context->source->process);
    truffle->follower.path = truffle->launch.log_path;
}

/* An engine without JVMCI only interprets, so it has no JIT to look at. */
static void search_engine(Truffle *truffle)
{
    JtContext *context = truffle->context;
    if (context->guest.is_present || context->look.now.seconds - truffle->searched_at < SEARCH_SECONDS)
        return;
    truffle->searched_at = context->look.now.seconds;
    read_launch(truffle);
    context->guest.is_present = truffle->launch.allows_jvmci && jt_truffle_is_loaded(context->source->process);
}

static void describe_engine(Truffle *truffle)
{
    const JtProcess *process = truffle->context->source->process;
    JtGuest *guest = &truffle->context->guest;
    if (truffle->is_described || !guest->is_present || !process)
        return;
    truffle->is_described = true;
    read_launch(truffle);
    g_autofree char *version = jt_truffle_find_version(process);
    g_strlcpy(guest->version, version ? version : "", sizeof guest->version);
    guest->is_embedded = truffle->launch.is_embedded;
    truffle->cap = isnan(truffle->launch.cap) ? jt_truffle_usual_cap(version) : truffle->launch.cap;
}

static void choose_route(Truffle *truffle)
{
    const JtOrigin *best = truffle->lasting;
    bool is_recorded =
        truffle->recording && truffle->context->look.now.seconds - truffle->recorded_at < RECORDED_SECONDS;
    if (is_recorded && (!best || truffle->recording->rank > best->rank))
        best = truffle->recording;
    truffle->context->guest.route = best ? best->route : NULL;
}

/* A log that has yet to tell of a compile is still the route, if the launch has asked for that. */
static void expect_logged_compiles(Truffle *truffle)
{
    if (truffle->lasting == &jt_from_truffle_log || !truffle->launch.traces_compiles)
        return;
    g_auto(JtFd) log = jt_truffle_log_open(truffle->context->source->process, truffle->launch.log_path);
    if (log >= 0)
        truffle->lasting = &jt_from_truffle_log;
}

static bool refresh(void *state, G_GNUC_UNUSED GError **error)
{
    Truffle *truffle = state;
    const JtLook *look = &truffle->context->look;
    if (!truffle->context->source->process || !look->open)
        return true;
    if (look->acts || look->questions & (JT_ASKS_EVENTS | JT_ASKS_THREADS))
        search_engine(truffle);
    describe_engine(truffle);
    expect_logged_compiles(truffle);
    choose_route(truffle);
    return true;
}

static void note_origin(Truffle *truffle, const JtOrigin *origin)
{
    if (truffle->context->source->process && origin->timing == JT_TIMED_BY_EPOCH) {
        truffle->recording = origin;
        truffle->recorded_at = truffle->context->look.now.seconds;
    } else if (!truffle->lasting || origin->rank > truffle->lasting->rank) {
        truffle->lasting = origin;
    }
    choose_route(truffle);
}

static void on_event(void *state, JtJitEvent *event)
{
    Truffle *truffle = state;
    if (!event->origin->guest)
        return;
    truffle->context->guest.is_present = true;
    describe_engine(truffle);
    if ((JT_DEOPT_KINDS | JT_JIT(GUEST_RUNS)) & 1U << event->kind)
        note_origin(truffle, event->origin);
    if (event->kind == JT_JIT_COMPILED && !isnan(truffle->cap))
        event->cap = isinf(truffle->cap) ? NAN : truffle->cap;
}

static bool read_event_line(void *state, const JtLine *line)
{
    Truffle *truffle = state;
    return jt_truffle_log_line(&truffle->log, line->text, jt_event_merger_sink(truffle->context->events));
}

static void read_events(void *state)
{
    Truffle *truffle = state;
    if (!(jt_event_merger_sink(truffle->context->events)->kinds & (JT_DEOPT_KINDS | SPLIT_KINDS)))
        return;
    read_launch(truffle);
    if (truffle->follower.path)
        jt_log_follower_read(&truffle->follower);
}

static bool fail_unfollowed(const JtTruffleLaunch *launch, GError **error)
{
    if (*launch->log_path)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "its Truffle log %s is not there yet, or is not a file of its own user", launch->log_path);
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "it traces to standard error, which is no file; pipe that to `jittop -`, or launch it with %s",
                   launch->is_embedded ? "-Dpolyglot.log.file=FILE" : "--log.file=FILE");
}

static bool fail_untraced(const JtTruffleLaunch *launch, GError **error)
{
    g_autofree char *flags = jt_guest_flags(launch->is_embedded, jt_guest_split_trace);
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "only Truffle's trace shows splits, and a running engine cannot start that; launch it with %s",
                   flags);
}

/* An embedder can ask for the traces in its code, and leave only the file to the command line. */
static bool cover_splits(const Truffle *truffle, JtCoverage *coverage, GError **error)
{
    const JtContext *context = truffle->context;
    const JtTruffleLaunch *launch = &truffle->launch;
    bool has_splits = jt_event_merger_heard(context->events)->kinds & SPLIT_KINDS;
    if (truffle->follower.lines && (launch->traces_splits || has_splits)) {
        coverage->followed = true;
        return true;
    }
    if (launch->traces_splits)
        return fail_unfollowed(launch, error);
    bool is_running_engine = context->source->process && (context->guest.is_present || launch->log_path);
    return is_running_engine && fail_untraced(launch, error);
}

static bool cover(void *state, JtTopic topic, JtCoverage *coverage, GError **error)
{
    const Truffle *truffle = state;
    if (topic == JT_TOPIC_SPLITS)
        return cover_splits(truffle, coverage, error);
    bool is_logged = (topic == JT_TOPIC_COMPILES || topic == JT_TOPIC_DEOPTS) && truffle->follower.lines;
    coverage->followed |= is_logged;
    return is_logged;
}

const JtRuntime jt_truffle_runtime = {
    .name = JT_TRUFFLE,
    .open = open_truffle,
    .close = close_truffle,
    .identify = identify,
    .refresh = refresh,
    .read_events = read_events,
    .read_event_line = read_event_line,
    .on_event = on_event,
    .answers = {.events = cover},
};
