#include "core/runtime/hotspot/jfr/events.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/origins/origins.h"

#include <string.h>

/* A failure's message comes just before its compile's event, on the same thread. */
#define FAILURES 64

struct JtJfrEvents {
    JtJfrPools *pools;
    const JtJfrRecord *record;
    GString *texts[3];
    bool samples_allocations; /* then the events of TLABs would count them again */
    bool samples_execution;   /* and so would the samples by CPU time of JDK 25 */
    struct {
        double id;
        char *message;
    } failures[FAILURES];
};

static double number(const JtJfrEvents *events, const char *field)
{
    return jt_jfr_number(events->record, field);
}

static const char *text(JtJfrEvents *events, const char *field, int buffer)
{
    return jt_jfr_text(events->pools, events->record, field, g_string_truncate(events->texts[buffer], 0));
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
    event->method = jt_jfr_method(events->pools, events->record, "method");
    event->identity = jt_jfr_key(events->record, "method");
    event->id = number(events, "compileId");
    event->tier = number(events, "compileLevel");
    event->compiler = jt_compiler_of_tier(event->tier);
    event->osr = number(events, "isOsr") > 0;
    event->memory = number(events, "arenaBytes") > 0 ? number(events, "arenaBytes") : NAN;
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
    event->method = jt_jfr_method(events->pools, events->record, "callee");
    event->caller = jt_jfr_method(events->pools, events->record, "caller");
    event->inlined = number(events, "succeeded") > 0;
    event->reason = text(events, "message", 1);
    event->bci = number(events, "bci");
    return event->method != NULL;
}

static bool read_deoptimization(JtJfrEvents *events, JtJitEvent *event)
{
    event->method = jt_jfr_method(events->pools, events->record, "method");
    event->bci = number(events, "bci");
    event->reason = text(events, "reason", 0);
    event->action = text(events, "action", 1);
    return event->method != NULL;
}

static bool read_sample(JtJfrEvents *events, JtJitEvent *event)
{
    jt_jfr_stack(events->pools, events->record, JT_JFR_DEEPEST_STACK, event);
    return event->depth > 0;
}

/* `[[Ljava/lang/String;` is `java.lang.String[][]`. */
static const char *spell_class(const char *name, GString *into)
{
    static const char *const primitives[] = {"Bbyte", "Cchar", "Ddouble", "Ffloat",
                                             "Iint",  "Jlong", "Sshort",  "Zboolean"};
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions + (dimensions && name[dimensions] == 'L');
    jt_buffer_set(into, element, strcspn(element, ";"));
    for (size_t i = 0; dimensions && i < G_N_ELEMENTS(primitives); i++)
        if (name[dimensions] == *primitives[i])
            g_string_assign(into, primitives[i] + 1);
    while (dimensions--)
        g_string_append(into, "[]");
    return g_strdelimit(into->str, "/", '.');
}

static bool read_allocation(JtJfrEvents *events, JtJitEvent *event)
{
    const char *class = text(events, "objectClass", 0);
    jt_jfr_stack(events->pools, events->record, 2, event);
    event->class = class ? spell_class(class, events->texts[1]) : NULL;
    event->weight = fmax(number(events, "weight"), fmax(number(events, "tlabSize"), number(events, "allocationSize")));
    return event->weight >= 0;
}

static bool read_statistics(JtJfrEvents *events, JtJitEvent *event)
{
    return (event->weight = number(events, "compileCount")) >= 0;
}

static bool read_launch(JtJfrEvents *events, JtJitEvent *event)
{
    event->method = text(events, "javaArguments", 0);
    event->reason = text(events, "jvmArguments", 1);
    event->action = jt_after(text(events, "jvmVersion", 2), "JRE (");
    event->id = number(events, "pid");
    return true;
}

enum { ALLOCATION_SAMPLE, IN_TLAB, OUTSIDE_TLAB, EXECUTION_SAMPLE, CPU_TIME_SAMPLE };

static const struct {
    const char *name;
    JtJitKind kind;
    bool (*read)(JtJfrEvents *events, JtJitEvent *event);
} bindings[] = {
    [ALLOCATION_SAMPLE] = {"jdk.ObjectAllocationSample", JT_JIT_ALLOCATION, read_allocation},
    [IN_TLAB] = {"jdk.ObjectAllocationInNewTLAB", JT_JIT_ALLOCATION, read_allocation},
    [OUTSIDE_TLAB] = {"jdk.ObjectAllocationOutsideTLAB", JT_JIT_ALLOCATION, read_allocation},
    [EXECUTION_SAMPLE] = {"jdk.ExecutionSample", JT_JIT_SAMPLE, read_sample},
    [CPU_TIME_SAMPLE] = {"jdk.CPUTimeSample", JT_JIT_SAMPLE, read_sample},
    {"jdk.Compilation", JT_JIT_COMPILED, read_compilation},
    {"jdk.CompilationFailure", JT_JIT_COMPILED, read_failure},
    {"jdk.CompilerInlining", JT_JIT_CALL, read_inlining},
    {"jdk.Deoptimization", JT_JIT_TRAPPED, read_deoptimization},
    {"jdk.CompilerStatistics", JT_JIT_TOTAL, read_statistics},
    {"jdk.JVMInformation", JT_JIT_LAUNCH, read_launch},
};

JtJfrEvents *jt_jfr_events_new(void)
{
    JtJfrEvents *events = g_new0(JtJfrEvents, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(events->texts); i++)
        events->texts[i] = g_string_new(NULL);
    return events;
}

void jt_jfr_events_free(JtJfrEvents *events)
{
    for (size_t i = 0; i < G_N_ELEMENTS(events->texts); i++)
        g_string_free(events->texts[i], TRUE);
    for (size_t i = 0; i < FAILURES; i++)
        g_free(events->failures[i].message);
    g_free(events);
}

int jt_jfr_events_bind(const JtJfrType *type)
{
    for (int i = 0; type && i < (int)G_N_ELEMENTS(bindings); i++)
        if (g_str_equal(type->name, bindings[i].name))
            return i;
    return -1;
}

void jt_jfr_events_announce(JtJfrEvents *events, int binding)
{
    events->samples_allocations |= binding == ALLOCATION_SAMPLE;
    events->samples_execution |= binding == EXECUTION_SAMPLE;
}

bool jt_jfr_events_wanted(const JtJfrEvents *events, int binding, const JtJitSink *sink)
{
    return binding >= 0 && sink->kinds >> bindings[binding].kind & 1 &&
           !(events->samples_allocations && (binding == IN_TLAB || binding == OUTSIDE_TLAB)) &&
           !(events->samples_execution && binding == CPU_TIME_SAMPLE);
}

void jt_jfr_events_read(JtJfrEvents *events, int binding, JtJfrPools *pools, const JtJfrRecord *record, double time,
                        const JtJitSink *sink)
{
    JtJitEvent event = jt_jit_event(bindings[binding].kind, &jt_from_jfr, time);
    events->pools = pools;
    events->record = record;
    if (bindings[binding].read(events, &event))
        jt_jit_emit(sink, &event);
}
