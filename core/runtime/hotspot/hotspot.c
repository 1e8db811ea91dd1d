/* HotSpot: a JVM on this host, one behind Jolokia, or the files that one has written. This file only hands each
 * question to the part that answers it. */
#include "core/runtime/hotspot/code/heaps.h"
#include "core/runtime/hotspot/code/methods.h"
#include "core/runtime/hotspot/compile_memory/compile_memory.h"
#include "core/runtime/hotspot/events/coverage.h"
#include "core/runtime/hotspot/events/slowest.h"
#include "core/runtime/hotspot/file_formats.h"
#include "core/runtime/hotspot/jfr/writer.h"
#include "core/runtime/hotspot/jolokia/jolokia.h"
#include "core/runtime/hotspot/launch/export.h"
#include "core/runtime/hotspot/launch/jdks.h"
#include "core/runtime/hotspot/launch/launch_flags.h"
#include "core/runtime/hotspot/limits/change.h"
#include "core/runtime/hotspot/limits/leftovers.h"
#include "core/runtime/hotspot/limits/listing.h"
#include "core/runtime/hotspot/logs/strange_lines.h"
#include "core/runtime/hotspot/origins/origins.h"
#include "core/runtime/hotspot/rings/event_history.h"
#include "core/runtime/hotspot/rings/log4j.h"
#include "core/runtime/hotspot/saved/reports.h"
#include "core/runtime/hotspot/stop/releases.h"
#include "core/runtime/hotspot/stop/sentry.h"
#include "core/runtime/hotspot/traces/flight_guard.h"
#include "core/runtime/hotspot/traces/switch.h"
#include "core/runtime/hotspot/usage/cpu_use.h"
#include "core/runtime/hotspot/usage/memory_use.h"
#include "core/runtime/hotspot/vitals.h"
#include "core/runtime/runtime.h"

/* HotSpot files a guest's code under its top tier. Code of a lower one is its own, and proves no compiler. */
#define GUEST_TIER 4

typedef struct {
    JtGuest *guest; /* the context's */
    JtLink link;
    JtTraces *traces;
    JtCodeTracker code;
    JtEventFeed events;
    JtRunningCompiles running;
    JtMemoryFeed memory;
    JtThreads threads;
    JtCpuReader cpu;
    JtAreaReader areas;
    JtHeapReader heaps;
    JtMethodList methods;
    JtLimitListing limits;
    JtDirectiveLookup lookup;
    JtLaunchFlags flags;
    char *note;               /* of its vitals */
    JtSlowestCompile slowest; /* of a file */
    JtStrangeLines strange;
    bool named_by_counters, named_by_memory;
    bool swept; /* of the files that an earlier change to its ceilings has left */
} Hotspot;

static void *open_hotspot(JtContext *context)
{
    const JtSource *source = context->source;
    JtJvm *jvm = jt_context_may_be_vm(context) ? jt_jvm_open(source->process) : NULL;
    if (!jvm && !jt_source_is_of(source, JT_HOTSPOT) && source->state != JT_TARGET_FILE)
        return NULL;
    Hotspot *hotspot = g_new0(Hotspot, 1);
    JtLink *link = &hotspot->link;
    hotspot->guest = &context->guest;
    jt_link_init(link, context, jvm);
    hotspot->traces = jt_traces_new(link);
    jt_code_tracker_init(&hotspot->code, link, &hotspot->running);
    jt_heap_reader_init(&hotspot->heaps);
    jt_event_feed_init(&hotspot->events, link, hotspot->traces, &hotspot->code);
    jt_running_compiles_init(&hotspot->running, link);
    jt_memory_feed_init(&hotspot->memory, link, &hotspot->running, &hotspot->events.files);
    return hotspot;
}

static void close_hotspot(void *state)
{
    Hotspot *hotspot = state;
    jt_traces_free(hotspot->traces);
    jt_event_feed_clear(&hotspot->events);
    jt_running_compiles_clear(&hotspot->running);
    jt_memory_feed_clear(&hotspot->memory);
    jt_cpu_reader_clear(&hotspot->cpu);
    jt_area_reader_clear(&hotspot->areas);
    jt_heap_reader_clear(&hotspot->heaps);
    jt_code_tracker_clear(&hotspot->code);
    jt_method_list_clear(&hotspot->methods);
    jt_limit_listing_clear(&hotspot->limits);
    jt_directive_lookup_clear(&hotspot->lookup);
    jt_launch_flags_clear(&hotspot->flags);
    jt_strange_lines_clear(&hotspot->strange);
    jt_link_clear(&hotspot->link);
    jt_slowest_compile_clear(&hotspot->slowest);
    g_free(hotspot->note);
    g_free(hotspot);
}

/* A JVM that was opened while it started tells its name and version later. */
static void name_jvm(Hotspot *hotspot)
{
    const JtJvm *jvm = hotspot->link.jvm;
    JtIdentity *identity = &hotspot->link.context->source->identity;
    bool knows_more = jvm->counters || (jvm->reads_memory && !hotspot->named_by_memory);
    if (hotspot->named_by_counters || (identity->version && !knows_more))
        return;
    hotspot->named_by_counters = jt_jvm_has_all_counters(jvm);
    hotspot->named_by_memory = jvm->reads_memory;
    g_free(identity->name);
    g_free(identity->version);
    identity->name = jt_jvm_name(jvm);
    identity->version = jt_jvm_version(jvm);
}

static bool identify(void *state)
{
    Hotspot *hotspot = state;
    JtJvm *jvm = hotspot->link.jvm;
    hotspot->link.context->source->identity.runtime = g_strdup(jvm->openj9 ? "openj9" : JT_HOTSPOT);
    jt_jvm_refresh_counters(jvm);
    name_jvm(hotspot);
    return true;
}

static bool tracks_memory(const Hotspot *hotspot)
{
    return hotspot->link.context->look.questions & JT_ASKS_COMPILE_MEMORY;
}

static bool reads_file(const Hotspot *hotspot)
{
    return hotspot->link.context->source->state == JT_TARGET_FILE;
}

static void notice_guest(const Hotspot *hotspot)
{
    hotspot->guest->is_present |= hotspot->link.jvm->compilers->of_guest->len > 0;
    hotspot->guest->fears_recording = !jt_flight_check_guest(&hotspot->link, NULL);
}

static bool refresh(void *state, GError **error)
{
    Hotspot *hotspot = state;
    JtEventMerger *merger = hotspot->link.context->events;
    jt_event_merger_want(merger, JT_JIT(LAUNCH));
    if (tracks_memory(hotspot))
        jt_event_merger_want(merger, JT_ENDED_COMPILES);
    if (reads_file(hotspot))
        jt_event_merger_want(merger, JT_JIT(TOTAL) | JT_JIT(CODE_HEAP));
    if (!jt_link_refresh(&hotspot->link, error))
        return false;
    if (!jt_link_reads_memory(&hotspot->link)) { /* as when the user has closed it */
        jt_running_compiles_stop_watching(&hotspot->running);
        jt_profiler_stop(&hotspot->events.profiler);
    }
    if (hotspot->link.jvm) {
        name_jvm(hotspot);
        notice_guest(hotspot);
    }
    return true;
}

static void read_events(void *state)
{
    Hotspot *hotspot = state;
    JtLink *link = &hotspot->link;
    if (!link->jvm)
        return;
    if (!link->context->policy.readonly && jt_link_may_send(link, NULL)) {
        jt_traces_sweep(hotspot->traces);
        if (!hotspot->swept)
            hotspot->swept = jt_leftovers_sweep(link);
    }
    jt_traces_review(hotspot->traces);
    jt_event_feed_follow(&hotspot->events);
}

static bool read_event_line(void *state, const JtLine *line)
{
    Hotspot *hotspot = state;
    bool understood = jt_event_feed_read_line(&hotspot->events, line);
    hotspot->strange.understood += understood;
    return understood;
}

static bool read_line(void *state, const JtLine *line)
{
    Hotspot *hotspot = state;
    jt_strange_lines_examine(&hotspot->strange, line->text);
    return jt_memory_feed_line(&hotspot->memory, line);
}

static void take_filed_event(Hotspot *hotspot, const JtJitEvent *event)
{
    jt_slowest_compile_add(&hotspot->slowest, event);
    if (jt_origin_is_jfr(event->origin))
        jt_jfr_recording_add(&hotspot->events.recording, event,
                             jt_event_merger_sink(hotspot->link.context->events)->kinds);
}

static void on_event(void *state, JtJitEvent *event)
{
    Hotspot *hotspot = state;
    jt_event_find_cause(event);
    if (JT_DEOPT_KINDS & 1U << event->kind && jt_is_guest_root(event->method)) {
        event->nameless = true;
        hotspot->guest->is_present |= event->tier == GUEST_TIER;
    }
    if (reads_file(hotspot))
        take_filed_event(hotspot, event);
    if (event->kind == JT_JIT_SAMPLE)
        jt_event_feed_examine_sample(&hotspot->events, event);
    if (!jt_link_is_running(&hotspot->link))
        jt_launch_flags_take_event(&hotspot->flags, event);
    if (event->kind == JT_JIT_LAUNCH)
        jt_event_feed_take_launch(&hotspot->events, event);
    else if (JT_ENDED_COMPILES & 1U << event->kind && tracks_memory(hotspot))
        jt_memory_feed_event(&hotspot->memory, event);
}

static JtRecordedJvm recorded_jvm(const Hotspot *hotspot)
{
    return (JtRecordedJvm){.version = hotspot->link.context->source->identity.version,
                           .options = hotspot->events.options};
}

static bool describe_file(Hotspot *hotspot, JtVitals *vitals)
{
    const char *caveat = hotspot->slowest.caveat;
    if (!caveat)
        caveat = jt_jfr_recording_doubt(&hotspot->events.recording);
    vitals->basis = (JtBasis){.route = "file", .caveat = caveat};
    vitals->damage = jt_strange_lines_damage(&hotspot->strange);
    return caveat || vitals->damage;
}

static bool answer_vitals(void *state, JtVitals *vitals)
{
    Hotspot *hotspot = state;
    if (!jt_link_is_running(&hotspot->link))
        return describe_file(hotspot, vitals);
    jt_jvm_read_vitals(&hotspot->link, &hotspot->running, vitals, &hotspot->note);
    return true;
}

static const JtThreads *answer_threads(void *state, G_GNUC_UNUSED GError **error)
{
    Hotspot *hotspot = state;
    if (!jt_link_is_running(&hotspot->link))
        return NULL;
    hotspot->threads = jt_jvm_read_threads(&hotspot->link);
    return &hotspot->threads;
}

static const JtCpuUse *answer_cpu_use(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_cpu_reader_read(&hotspot->cpu, &hotspot->link, error);
}

static const JtMemoryUse *answer_memory_use(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_area_reader_read(&hotspot->areas, &hotspot->link, &hotspot->running, error);
}

static const JtCompiles *answer_compiles(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_running_compiles_read_with_queue(&hotspot->running, error);
}

static const JtCompiles *answer_running_compiles(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_running_compiles_read(&hotspot->running, error);
}

static const JtCompiles *answer_last_compiles(void *state, G_GNUC_UNUSED GError **error)
{
    Hotspot *hotspot = state;
    return jt_running_compiles_read_last(&hotspot->running);
}

static const JtCodeHeaps *answer_code_heaps(void *state, GError **error)
{
    Hotspot *hotspot = state;
    if (hotspot->events.recording.origin)
        return jt_recorded_cache_read(&hotspot->events.recording.cache, recorded_jvm(hotspot), error);
    return jt_heap_reader_read(&hotspot->heaps, &hotspot->link, error);
}

static JtMethods *answer_methods(void *state, GError **error)
{
    Hotspot *hotspot = state;
    if (!jt_link_is_running(&hotspot->link))
        return NULL;
    return jt_method_list_read(&hotspot->methods, &hotspot->code, &hotspot->link, error);
}

static const JtCompileMemory *answer_compile_memory(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_memory_feed_read(&hotspot->memory, error);
}

static const JtLimitList *answer_limits(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_limit_listing_read(&hotspot->limits, &hotspot->link, error);
}

static const JtLimitLookup *answer_limit_lookup(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_directive_lookup_read(&hotspot->lookup, &hotspot->link, error);
}

static const JtFlags *answer_flags(void *state, GError **error)
{
    Hotspot *hotspot = state;
    return jt_launch_flags_read(&hotspot->flags, &hotspot->link, error);
}

static bool answer_events(void *state, JtTopic topic, JtCoverage *coverage, GError **error)
{
    Hotspot *hotspot = state;
    return jt_event_feed_cover(&hotspot->events, topic, coverage, error);
}

static void add_rings(void *state, JtRingScope scope, JtRings *rings, GError **error)
{
    JtLink *link = &((Hotspot *)state)->link;
    if (!jt_link_is_running(link))
        return;
    rings->basis.none = "reading the JVM's rings";
    if (scope == JT_ALL_RINGS)
        jt_event_history_add_rings(link, rings, error);
    if (jt_link_has_mbeans(link))
        jt_log4j_add_rings(link, rings);
}

static bool change_ceilings(void *state, JtEditor editor, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Hotspot *hotspot = state;
    return jt_ceilings_change(&hotspot->link, &hotspot->running, editor, request, outcome, error);
}

static bool switch_trace(void *state, JtTrace trace, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Hotspot *hotspot = state;
    return jt_trace_switch(&hotspot->link, hotspot->traces, trace, request, outcome, error);
}

static bool post_sentry(void *state, JtSentry **sentry, GError **error)
{
    Hotspot *hotspot = state;
    *sentry = jt_jvm_sentry_new(&hotspot->link, error);
    return *sentry != NULL;
}

static bool allows_stop(const char *version)
{
    return jt_stop_check_release(version, JT_OWN_MACHINE, NULL);
}

static const JtLaunching launching = {
    .node_flag = jt_export_node_flag,
    .allows_stop = allows_stop,
    .flags_for = jt_export_flags,
    .file_for = jt_export_directives,
    .find_launcher = jt_find_launcher,
};

const JtRuntime jt_hotspot_runtime = {
    .name = JT_HOTSPOT,
    .open = open_hotspot,
    .close = close_hotspot,
    .identify = identify,
    .refresh = refresh,
    .read_events = read_events,
    .reports = jt_hotspot_reports,
    .read_event_line = read_event_line,
    .read_line = read_line,
    .lines_answer = JT_ASKS_COMPILE_MEMORY,
    .on_event = on_event,
    .answers =
        {
            .vitals = answer_vitals,
            .threads = answer_threads,
            .cpu_use = answer_cpu_use,
            .memory_use = answer_memory_use,
            .compiles = answer_compiles,
            .running_compiles = answer_running_compiles,
            .last_compiles = answer_last_compiles,
            .code_heaps = answer_code_heaps,
            .methods = answer_methods,
            .compile_memory = answer_compile_memory,
            .limits = answer_limits,
            .limit_lookup = answer_limit_lookup,
            .flags = answer_flags,
            .events = answer_events,
            .rings = add_rings,
        },
    .changes = {.ceilings = change_ceilings, .trace = switch_trace, .sentry = post_sentry},
    .file_formats = &jt_hotspot_file_formats,
    .agent = &jt_jolokia_agent,
    .launching = &launching,
};
