#include "core/runtime/hotspot/events/coverage.h"

#include "core/runtime/hotspot/jfr/writer.h"
#include "core/runtime/hotspot/traces/flight_guard.h"

#include <string.h>

/* An armed JVM counts each method's compiles itself, from its start. */
#define FIRST_COUNTING_RELEASE 23

static bool has_heard(const JtEventFeed *feed, unsigned kinds)
{
    return jt_event_merger_heard(feed->link->context->events)->kinds & kinds;
}

static bool has_heard_recording(const JtEventFeed *feed)
{
    return feed->recording.origin || jt_event_merger_has_heard_from(feed->link->context->events, &jt_from_jfr);
}

static bool cover_compiles(JtEventFeed *feed, JtCoverage *coverage, GError **error)
{
    jt_code_tracker_follow(feed->code);
    jt_own_files_read(&feed->files);
    if (has_heard_recording(feed) && !jt_code_tracker_tells_events(feed->code))
        coverage->basis.caveat = "a recording has only the compiles over its threshold";
    if (has_heard(feed, JT_ENDED_COMPILES) || jt_traces_is_on(feed->traces, JT_TRACE_COMPILES))
        return true;
    if (!feed->link->jvm)
        return false;
    return jt_fail(error, JT_ERROR_SWITCHED_OFF, "the JVM has told of no compile yet; --trace counts them");
}

/* `has_rings` says whether the JVM has answered for its rings. */
static const char *describe_deopt_route(const JtEventFeed *feed, bool has_rings)
{
    if (jt_traces_log_traps(feed->traces))
        return "counting every compile and trap since the trace began";
    if (jt_traces_is_on(feed->traces, JT_TRACE_COMPILES))
        return "counting every compile since the trace began, and sampling traps";
    if (jt_code_tracker_tells_events(feed->code) && has_rings)
        return "lower bounds, from its memory and from sampling traps; --trace counts all";
    if (jt_code_tracker_tells_events(feed->code) && jt_link_release(feed->link) == 8)
        return "lower bounds, from its memory; traps need JDK 11";
    if (jt_code_tracker_tells_events(feed->code))
        return "lower bounds, from its memory; traps need an answer on the attach socket";
    if (feed->sampler.ringless || !jt_link_may_send(feed->link, NULL) || jt_link_release(feed->link) == 8)
        return "sampling one compile a look from the JVM's counters, so counts are lower bounds";
    return "sampling the JVM's latest compiles and traps, not counting; --trace counts";
}

static const char *describe_recorded_deopts(const JtEventFeed *feed)
{
    const JtEventMerger *merger = feed->link->context->events;
    if (jt_event_merger_has_heard_from(merger, &jt_from_old_guest_jfr))
        return "this Truffle records no ids, so a row adds up a function's copies, and a recompile counts only after "
               "its code was lost; Java's compiles are those over the recording's threshold";
    if (jt_event_merger_has_heard_from(merger, &jt_from_guest_jfr))
        return "all of Truffle's compiles, and those of Java that are over the recording's threshold";
    return "a recording has only the compiles over its threshold, and no traps before JDK 17";
}

static bool cover_deopts(JtEventFeed *feed, JtCoverage *coverage, GError **error)
{
    if (!jt_link_is_running(feed->link)) {
        if (has_heard_recording(feed))
            coverage->basis.caveat = describe_recorded_deopts(feed);
        return false;
    }
    bool by_memory = jt_code_tracker_tells_events(feed->code);
    bool is_counted = by_memory || jt_traces_is_on(feed->traces, JT_TRACE_COMPILES);
    bool sampled = jt_event_feed_sample_rings(feed, is_counted ? NULL : error);
    /* The JVM's count is by name, so it adds up classes that memory tells apart. */
    coverage->counts_compiles = jt_link_release(feed->link) >= FIRST_COUNTING_RELEASE && !by_memory;
    coverage->basis.caveat = describe_deopt_route(feed, sampled);
    const char *ending = jt_traces_ending(feed->traces, JT_TRACE_COMPILES);
    if (ending) {
        g_free(feed->caveat);
        feed->caveat =
            g_strconcat(ending, "; now ", by_memory ? coverage->basis.caveat : "sampling, not counting", NULL);
        coverage->basis.caveat = feed->caveat;
    }
    return sampled || is_counted;
}

static bool cover_inlining(JtEventFeed *feed, JtCoverage *coverage, GError **error)
{
    jt_own_files_read(&feed->files);
    if (jt_traces_is_on(feed->traces, JT_TRACE_INLINING)) {
        coverage->basis.caveat = "only compiles since the trace began";
        return true;
    }
    const char *ending = jt_traces_ending(feed->traces, JT_TRACE_INLINING);
    coverage->basis.caveat = ending;
    if (has_heard(feed, JT_JIT(CALL)))
        return true;
    if (ending)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s", ending);
    if (!feed->link->jvm)
        return false;
    return jt_fail(error, JT_ERROR_SWITCHED_OFF,
                   "the JVM tells of inlining only on demand, since that slows its compiles; --exact starts a trace");
}

/* For a JVM on this host. `what` names the samples. */
static bool fail_unrecorded(const JtEventFeed *feed, const char *what, GError **error)
{
    const char *ending = jt_traces_ending(feed->traces, JT_TRACE_RECORDING);
    if (ending)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s", ending);
    g_autoptr(GError) cause = NULL;
    if (!jt_flight_check_history(jt_link_process(feed->link), &cause))
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s", cause->message);
    if (jt_link_release(feed->link) < JT_FIRST_LIVE_RECORDING)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "%s come from a flight recording, and this JVM is too old for one to be read while it runs; "
                       "open the file of `jcmd PID JFR.start settings=profile duration=30s filename=app.jfr`",
                       what);
    return jt_fail(error, JT_ERROR_SWITCHED_OFF,
                   "%s come from a flight recording, and this JVM has none running on disk; --exact starts one", what);
}

/* For a recording in a file. */
static bool fail_lacking(const JtEventFeed *feed, const char *what, GError **error)
{
    if (feed->link->context->source->reading.damage)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "what could be read has no %s", what);
    if (feed->recording.profiler)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s has recorded no %s here", feed->recording.profiler, what);
    if (feed->recording.origin == &jt_from_openj9_jfr)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "OpenJ9 has recorded no %s here", what);
    return jt_fail(error, JT_ERROR_UNSUPPORTED, "this recording has no %s; make one with settings=profile", what);
}

/* For what only a flight recording has. */
static bool cover_recorded(JtEventFeed *feed, unsigned kinds, const char *what, JtCoverage *coverage, GError **error)
{
    jt_own_files_read(&feed->files);
    if (kinds & JT_STACKS)
        coverage->basis.caveat = jt_jfr_recording_describe_samples(&feed->recording);
    bool is_foreign = jt_jfr_recording_is_foreign(&feed->recording);
    if (!is_foreign && feed->options && !strstr(feed->options, "+DebugNonSafepoints"))
        coverage->advice =
            "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints would place samples in inlined code better";
    if (feed->files.is_recording || jt_traces_is_on(feed->traces, JT_TRACE_RECORDING))
        return true;
    if (feed->link->jvm) {
        const char *ending = jt_traces_ending(feed->traces, JT_TRACE_RECORDING);
        coverage->ended = ending ? ending : "the recording has ended; --exact starts another";
    }
    if (has_heard_recording(feed) && has_heard(feed, kinds))
        return true;
    if (feed->link->jvm)
        return fail_unrecorded(feed, what, error);
    if (!has_heard_recording(feed))
        return false;
    return fail_lacking(feed, what, error);
}

/* A recording has callers too, so it is preferred while it runs, and its samples stay on show when it ends. */
static bool cover_samples(JtEventFeed *feed, JtCoverage *coverage, GError **error)
{
    g_autoptr(GError) unrecorded = NULL;
    if (cover_recorded(feed, JT_STACKS, "samples", coverage, &unrecorded)) {
        jt_profiler_stop_profile(&feed->profiler);
        coverage->basis.none =
            "the recording has no sample yet: no Java code is running, or it leaves out jdk.ExecutionSample";
        return true;
    }
    if (!unrecorded || !feed->link->jvm)
        return unrecorded && jt_fail_again(error, unrecorded);

    g_autoptr(GError) unsampled = NULL;
    if (!jt_profiler_want(&feed->profiler, JT_PROFILE, &unsampled))
        return jt_fail(error, unrecorded->code, "%s. jittop cannot sample it by itself: %s", unrecorded->message,
                       unsampled->message);
    *coverage = (JtCoverage){
        .basis.caveat = jt_profiler_caveat(&feed->profiler),
        .basis.none = "no sample yet: no Java code is running",
    };
    return true;
}

/* A file's samples cover the topic by themselves, so this only explains why it has none. */
static bool explain_uninterpreted(const JtEventFeed *feed, GError **error)
{
    if (!feed->recording.origin || has_heard(feed, JT_JIT(SAMPLE)))
        return false;
    if (feed->recording.samples.untyped > 0)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this recording's samples do not tell whether code is interpreted");
    return fail_lacking(feed, "samples of CPU time", error);
}

/* The kernel's samples tell a method's size, so here they are preferred to a recording's. */
static bool cover_interpreter(JtEventFeed *feed, JtCoverage *coverage, GError **error)
{
    if (!feed->link->jvm)
        return explain_uninterpreted(feed, error);
    g_autoptr(GError) unsampled = NULL;
    coverage->basis.none = "no sample yet";
    if (jt_profiler_want(&feed->profiler, JT_SPOTS, &unsampled))
        return true;
    if (cover_recorded(feed, JT_JIT(SAMPLE), "samples", coverage, NULL) && !coverage->ended)
        return true;
    if (!jt_profiler_tell_uncompiled(&feed->profiler))
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "jittop cannot sample it: %s", unsampled->message);
    g_free(feed->unsampled);
    feed->unsampled = g_strconcat("jittop cannot sample it: ", unsampled->message, NULL);
    coverage->basis.caveat = feed->unsampled;
    coverage->basis.none = "no method that has run often is barred from being compiled";
    return true;
}

bool jt_event_feed_cover(JtEventFeed *feed, JtTopic topic, JtCoverage *coverage, GError **error)
{
    switch (topic) {
    case JT_TOPIC_COMPILES:
        return cover_compiles(feed, coverage, error);
    case JT_TOPIC_DEOPTS:
        return cover_deopts(feed, coverage, error);
    case JT_TOPIC_INLINING:
        return cover_inlining(feed, coverage, error);
    case JT_TOPIC_SAMPLES:
        return cover_samples(feed, coverage, error);
    case JT_TOPIC_INTERPRETER:
        return cover_interpreter(feed, coverage, error);
    case JT_TOPIC_STACKS:
        return cover_recorded(feed, JT_STACKS, "stacks", coverage, error);
    case JT_TOPIC_ALLOCATIONS:
        return cover_recorded(feed, JT_JIT(ALLOCATION), "allocation samples", coverage, error);
    default:
        return false;
    }
}
