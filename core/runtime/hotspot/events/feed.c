#include "core/runtime/hotspot/events/feed.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jfr/writer.h"
#include "core/runtime/java_launch.h"

#define LONGEST_VERSION 32

void jt_event_feed_init(JtEventFeed *feed, JtLink *link, JtTraces *traces, JtCodeTracker *code)
{
    *feed = (JtEventFeed){.link = link, .traces = traces, .code = code};
    jt_profiler_init(&feed->profiler, link, code);
    jt_own_files_init(&feed->files, link, traces);
    jt_jfr_recording_init(&feed->recording);
    jt_hotspot_log_init(&feed->log);
    jt_hotspot_log_init(&feed->inlining_log);
}

void jt_event_feed_clear(JtEventFeed *feed)
{
    jt_profiler_clear(&feed->profiler);
    jt_own_files_clear(&feed->files);
    jt_jfr_recording_clear(&feed->recording);
    jt_hotspot_log_clear(&feed->log);
    jt_hotspot_log_clear(&feed->inlining_log);
    g_free(feed->options);
    g_free(feed->caveat);
    g_free(feed->unsampled);
}

static const JtJitSink *sink_of(const JtEventFeed *feed)
{
    return jt_event_merger_sink(feed->link->context->events);
}

bool jt_event_feed_read_line(JtEventFeed *feed, const JtLine *line)
{
    return jt_hotspot_log_line(&feed->log, line->text, sink_of(feed));
}

static bool read_compiles_line(const JtLine *line, void *data)
{
    JtEventFeed *feed = data;
    feed->had_lines = true;
    return jt_event_feed_read_line(feed, line);
}

static void take_only_calls(JtJitEvent *event, void *feed)
{
    if (event->kind == JT_JIT_CALL)
        jt_jit_emit(sink_of(feed), event);
}

/* This log has the compiles only so that calls can be tied to them. */
static bool read_inlining_line(const JtLine *line, void *data)
{
    JtEventFeed *feed = data;
    JtJitSink calls = {.take = take_only_calls, .data = feed, .kinds = JT_JIT(CALL)};
    feed->had_lines = true;
    return jt_hotspot_log_line(&feed->inlining_log, line->text, &calls);
}

static void follow_trace(JtEventFeed *feed, JtTrace trace, JtLineReader reader)
{
    JtTail *lines = jt_traces_lines(feed->traces, trace);
    if (!lines)
        return;
    double compiles = jt_compile_progress(feed->link); /* first, so that all it counts have written their lines */
    JtDeadline deadline = jt_deadline(JT_SLICE_SECONDS, feed->link->context->source->cancelled);
    feed->had_lines = false;
    jt_tail_read(lines, JT_WHAT_IS_THERE, &deadline, reader, feed, NULL);
    jt_traces_check_flow(feed->traces, trace, feed->had_lines, compiles);
}

static void search_launch(JtEventFeed *feed)
{
    if (feed->searched_launch)
        return;
    feed->searched_launch = true;
    g_autoptr(GPtrArray) options = jt_launch_options(jt_link_process(feed->link), NULL);
    if (!options)
        return;
    g_ptr_array_add(options, NULL);
    g_free(feed->options);
    feed->options = g_strjoinv(" ", (char **)options->pdata);
}

static void tell_total(const JtEventFeed *feed)
{
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL, &jt_from_counters, 0);
    total.weight = jt_link_total_compiles(feed->link);
    if (!isnan(total.weight))
        jt_jit_emit(sink_of(feed), &total);
}

void jt_event_feed_follow(JtEventFeed *feed)
{
    tell_total(feed);
    bool has_listeners = sink_of(feed)->kinds & ~JT_JIT(LAUNCH);
    if (has_listeners) {
        search_launch(feed);
        follow_trace(feed, JT_TRACE_COMPILES, read_compiles_line);
        follow_trace(feed, JT_TRACE_INLINING, read_inlining_line);
    }
    /* After the traces. The first to tell of a compile counts, and each origin has identities of its own. */
    if (sink_of(feed)->kinds & JT_JIT(OWN_INVALIDATIONS))
        jt_code_tracker_follow(feed->code);
    jt_profiler_read(&feed->profiler);
    /* jittop's own recording rotates, so it is read whether or not anybody asks, and once more after its end. */
    bool is_own = jt_traces_is_on(feed->traces, JT_TRACE_RECORDING) || feed->files.records_for_us;
    bool tells_of_guest = feed->link->context->guest.is_present && sink_of(feed)->kinds & JT_DEOPT_KINDS;
    if (is_own || tells_of_guest)
        jt_own_files_read(&feed->files);
}

bool jt_event_feed_sample_rings(JtEventFeed *feed, GError **error)
{
    guint64 look = feed->link->context->look.number;
    if (feed->sampled_in == look)
        return true;
    feed->sampled_in = look;
    unsigned kinds = 0;
    if (!jt_traces_is_on(feed->traces, JT_TRACE_COMPILES) && !jt_code_tracker_tells_events(feed->code))
        kinds |= JT_JIT(COMPILED);
    if (!jt_traces_log_traps(feed->traces))
        kinds |= JT_JIT(TRAPPED);
    return jt_ring_sampler_read(&feed->sampler, feed->link, kinds, sink_of(feed), error);
}

void jt_event_feed_take_launch(JtEventFeed *feed, const JtJitEvent *launch)
{
    JtIdentity *identity = &feed->link->context->source->identity;
    if (!feed->options)
        feed->options = g_strdup(launch->reason);
    /* A vendor's own version can come first: "Zulu 8.90) (1.8.0_472-b08)". */
    const char *version = launch->action;
    if (version && !g_ascii_isdigit(*version))
        version = jt_after(version, ") (");
    if (version && !identity->version)
        identity->version = g_strndup(version, MIN(strcspn(version, "+-)"), LONGEST_VERSION));
    if (launch->id >= 1 && launch->id < G_MAXINT && !identity->pid)
        identity->pid = (int)launch->id;
}

/* A recording has no method's size, but a bytecode past the limit shows that its method is. */
void jt_event_feed_examine_sample(const JtEventFeed *feed, JtJitEvent *sample)
{
    if (sample->depth == 0 || sample->frames[0].type != JT_FRAME_INTERPRETED)
        return;
    if (sample->frames[0].bci < JT_HUGE_METHOD_LIMIT || sample->origin == &jt_from_openj9_jfr)
        return;
    bool has_other_cause =
        feed->options && (strstr(feed->options, "-DontCompileHugeMethods") || strstr(feed->options, "-Xint"));
    if (!has_other_cause)
        sample->cause = JT_CAUSE_TOO_LARGE;
}
