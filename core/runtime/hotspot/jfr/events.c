#include "core/runtime/hotspot/jfr/events.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jfr/guest_events.h"
#include "core/runtime/hotspot/jfr/samples.h"
#include "core/runtime/hotspot/jfr/spelling.h"

#include <string.h>

/* A failure's message comes just before its compile's event, on the same thread. */
#define FAILURES 64
/* Format 1 has this before the names that begin with "jdk." in format 2. */
#define OLD_PREFIX "com.oracle."

/* Several types of event can count the same thing, and then only those of the best rank in the recording are read. */
typedef enum { UNRIVALLED, OF_TIME, OF_ALLOCATION, RIVALRIES } Rivalry;

struct JtJfrEvents {
    JtJfrReading reading;
    int best_rank[RIVALRIES];
    char *trigger; /* of a profiler's execution samples */
    JtHeapReading heap;
    struct {
        double id;
        char *message;
    } failures[FAILURES];
};

static double number(const JtJfrEvents *events, const char *field)
{
    return jt_jfr_read_number(&events->reading, field);
}

static const char *text(const JtJfrEvents *events, const char *field, int buffer)
{
    return jt_jfr_read_text(&events->reading, field, buffer);
}

static size_t failure_slot(double id)
{
    return id >= 0 ? (size_t)fmod(id, FAILURES) : 0;
}

static bool read_failure(JtJfrEvents *events, G_GNUC_UNUSED JtJitEvent *event)
{
    size_t slot = failure_slot(number(events, "compileId"));
    events->failures[slot].id = number(events, "compileId");
    jt_set_text(&events->failures[slot].message, text(events, "failureMessage", 0));
    return false;
}

static bool read_compilation(JtJfrEvents *events, JtJitEvent *event)
{
    event->method = jt_jfr_read_method(&events->reading, "method");
    event->identity = jt_jfr_key(events->reading.record, "method");
    event->id = number(events, "compileId");
    event->tier = number(events, "compileLevel");
    event->compiler = jt_compiler_of_tier(event->tier);
    event->osr = number(events, "isOsr") > 0;
    event->memory = number(events, "arenaBytes") > 0 ? number(events, "arenaBytes") : NAN;
    event->seconds = jt_jfr_read_duration(&events->reading);
    if (number(events, "succeded") == 0 || number(events, "succeeded") == 0) {
        size_t slot = failure_slot(event->id);
        event->kind = JT_JIT_FAILED;
        event->reason = events->failures[slot].id == event->id ? events->failures[slot].message : NULL;
    } else {
        event->code_size = number(events, "codeSize");
    }
    return event->method != NULL;
}

/* The event names no compiler, but its thread does. */
static bool read_inlining(JtJfrEvents *events, JtJitEvent *event)
{
    const char *thread = text(events, "eventThread", 0);
    event->compiler = jt_after(thread, "C1 ") ? "c1" : jt_after(thread, "C2 ") ? "c2" : NULL;
    event->method = jt_jfr_read_method(&events->reading, "callee");
    event->caller = jt_jfr_read_method(&events->reading, "caller");
    event->inlined = number(events, "succeeded") > 0;
    event->reason = text(events, "message", 1);
    event->bci = number(events, "bci");
    return event->method != NULL;
}

static bool read_deoptimization(JtJfrEvents *events, JtJitEvent *event)
{
    event->method = jt_jfr_read_method(&events->reading, "method");
    event->bci = number(events, "bci");
    event->reason = text(events, "reason", 0);
    event->action = text(events, "action", 1);
    return event->method != NULL;
}

/* async-profiler writes its settings once, before its first sample. */
static bool read_setting(JtJfrEvents *events, G_GNUC_UNUSED JtJitEvent *event)
{
    if (events->reading.chunk->writer.profiler && g_strcmp0(text(events, "name", 0), "event") == 0) {
        g_free(events->trigger);
        events->trigger = jt_jfr_trigger_of(text(events, "value", 0));
    }
    return false;
}

static bool read_execution_sample(JtJfrEvents *events, JtJitEvent *event)
{
    const char *trigger = events->reading.chunk->writer.profiler ? events->trigger : NULL;
    return jt_jfr_read_sample(&events->reading, trigger, event);
}

static bool read_cpu_sample(JtJfrEvents *events, JtJitEvent *event)
{
    return jt_jfr_read_sample(&events->reading, NULL, event);
}

static bool read_wall_sample(JtJfrEvents *events, JtJitEvent *event)
{
    return jt_jfr_read_sample(&events->reading, JT_BY_WALL_CLOCK, event);
}

static bool read_allocation(JtJfrEvents *events, JtJitEvent *event)
{
    return jt_jfr_read_allocation(&events->reading, event);
}

static bool read_statistics(JtJfrEvents *events, JtJitEvent *event)
{
    return (event->weight = number(events, "compileCount")) >= 0;
}

static bool read_launch(JtJfrEvents *events, JtJitEvent *event)
{
    event->method = text(events, "javaArguments", 0);
    event->reason = text(events, "jvmArguments", 1);
    event->action = jt_jfr_spell_version(text(events, "jvmVersion", 2), events->reading.texts[3]);
    event->id = number(events, "pid");
    return true;
}

static bool read_heap(JtJfrEvents *events, JtHeapNews news, JtJitEvent *event)
{
    events->heap = (JtHeapReading){
        .news = news,
        .name = text(events, "codeBlobType", 0),
        .size = number(events, "reservedTopAddress") - number(events, "startAddress"),
        .free = number(events, "unallocatedCapacity"),
        .times_full = number(events, "fullCount"),
    };
    event->heap = &events->heap;
    return true;
}

static bool read_heap_statistics(JtJfrEvents *events, JtJitEvent *event)
{
    return read_heap(events, JT_HEAP_MEASURED, event);
}

static bool read_full_heap(JtJfrEvents *events, JtJitEvent *event)
{
    return read_heap(events, JT_HEAP_FILLED, event);
}

static bool read_cache_configuration(JtJfrEvents *events, JtJitEvent *event)
{
    read_heap(events, JT_CACHE_RESERVED, event);
    events->heap.size = number(events, "reservedSize");
    return true;
}

static bool read_restart(JtJfrEvents *events, JtJitEvent *event)
{
    return read_heap(events, JT_CACHE_REOPENED, event);
}

static const struct {
    const char *name;
    JtJitKind kind;
    bool (*read)(JtJfrEvents *events, JtJitEvent *event);
    Rivalry rivalry;
    int rank;
} bindings[] = {
    {"jdk.ObjectAllocationSample", JT_JIT_ALLOCATION, read_allocation, OF_ALLOCATION, .rank = 2},
    {"datadog.ObjectSample", JT_JIT_ALLOCATION, read_allocation, OF_ALLOCATION, .rank = 1},
    {"jdk.ObjectAllocationInNewTLAB", JT_JIT_ALLOCATION, read_allocation, OF_ALLOCATION, .rank = 0},
    {"jdk.ObjectAllocationOutsideTLAB", JT_JIT_ALLOCATION, read_allocation, OF_ALLOCATION, .rank = 0},
    {"jdk.ExecutionSample", JT_JIT_SAMPLE, read_execution_sample, OF_TIME, .rank = 3},
    {"jdk.CPUTimeSample", JT_JIT_SAMPLE, read_cpu_sample, OF_TIME, .rank = 2},
    {"datadog.ExecutionSample", JT_JIT_SAMPLE, read_cpu_sample, OF_TIME, .rank = 1},
    {"profiler.WallClockSample", JT_JIT_SAMPLE, read_wall_sample, OF_TIME, .rank = 0},
    {"datadog.MethodSample", JT_JIT_SAMPLE, read_wall_sample, OF_TIME, .rank = 0},
    {"jdk.ActiveSetting", JT_JIT_SAMPLE, read_setting},
    {"jdk.Compilation", JT_JIT_COMPILED, read_compilation},
    {"jdk.CompilationFailure", JT_JIT_COMPILED, read_failure},
    {"jdk.CompilerInlining", JT_JIT_CALL, read_inlining},
    {"jdk.Deoptimization", JT_JIT_TRAPPED, read_deoptimization},
    {"jdk.CompilerStatistics", JT_JIT_TOTAL, read_statistics},
    {"jdk.JVMInformation", JT_JIT_LAUNCH, read_launch},
    {"jdk.CodeCacheStatistics", JT_JIT_CODE_HEAP, read_heap_statistics},
    {"jdk.CodeCacheFull", JT_JIT_CODE_HEAP, read_full_heap},
    {"jdk.CodeCacheConfiguration", JT_JIT_CODE_HEAP, read_cache_configuration},
    {"jdk.JITRestart", JT_JIT_CODE_HEAP, read_restart},
};

/* Those of guest_events.h are numbered on from these. */
enum { FIRST_OF_GUEST = G_N_ELEMENTS(bindings) };

JtJfrEvents *jt_jfr_events_new(void)
{
    JtJfrEvents *events = g_new0(JtJfrEvents, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(events->reading.texts); i++)
        events->reading.texts[i] = g_string_new(NULL);
    return events;
}

void jt_jfr_events_free(JtJfrEvents *events)
{
    for (size_t i = 0; i < G_N_ELEMENTS(events->reading.texts); i++)
        g_string_free(events->reading.texts[i], TRUE);
    for (size_t i = 0; i < FAILURES; i++)
        g_free(events->failures[i].message);
    g_free(events->trigger);
    g_free(events);
}

int jt_jfr_events_bind(const JtJfrType *type)
{
    if (!type)
        return -1;
    const char *name = g_str_has_prefix(type->name, OLD_PREFIX) ? type->name + strlen(OLD_PREFIX) : type->name;
    for (int i = 0; i < (int)G_N_ELEMENTS(bindings); i++)
        if (g_str_equal(name, bindings[i].name))
            return i;
    int of_guest = jt_jfr_guest_bind(name);
    return of_guest < 0 ? -1 : FIRST_OF_GUEST + of_guest;
}

void jt_jfr_events_announce(JtJfrEvents *events, int binding)
{
    if (binding < 0 || binding >= FIRST_OF_GUEST)
        return;
    int *best = &events->best_rank[bindings[binding].rivalry];
    *best = MAX(*best, bindings[binding].rank);
}

bool jt_jfr_events_wanted(const JtJfrEvents *events, int binding, const JtJitSink *sink)
{
    if (binding >= FIRST_OF_GUEST)
        return jt_jfr_guest_is_wanted(sink);
    return binding >= 0 && sink->kinds >> bindings[binding].kind & 1 &&
           bindings[binding].rank >= events->best_rank[bindings[binding].rivalry];
}

/* Such events would add up to one method that seems hot, or in a storm. */
static bool lacks_name(const JtJitEvent *event)
{
    const char *method = event->depth > 0 ? event->frames[0].method : event->method;
    return g_strcmp0(method, JT_JFR_UNKNOWN_METHOD) == 0;
}

void jt_jfr_events_read(JtJfrEvents *events, int binding, const JtJfrChunk *chunk, const JtJfrRecord *record,
                        const JtJitSink *sink)
{
    events->reading.chunk = chunk;
    events->reading.record = record;
    double time = chunk->start + (number(events, "startTime") - chunk->start_ticks) / chunk->frequency;
    if (!isfinite(time))
        time = NAN;
    if (binding >= FIRST_OF_GUEST) {
        jt_jfr_guest_read(binding - FIRST_OF_GUEST, &events->reading, time, sink);
        return;
    }
    JtJitEvent event = jt_jit_event(bindings[binding].kind, chunk->writer.origin, time);
    event.profiler = chunk->writer.profiler;
    if (bindings[binding].read(events, &event) && !(chunk->is_short && lacks_name(&event)))
        jt_jit_emit(sink, &event);
}
