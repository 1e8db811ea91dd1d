#include "core/runtime/hotspot/jfr/guest_events.h"

#include "core/runtime/guest.h"
#include "core/runtime/hotspot/origins/origins.h"

enum { NAME_TEXT, SOURCE_TEXT, INSTANCE_TEXT, REASON_TEXT };

static const char *const prefixes[] = {"jdk.graal.compiler.truffle.", "org.graalvm.compiler.truffle."};

/* The instance is spelt as in Truffle's log. Without ids, only the source tells namesakes apart. */
static bool read_call_target(const JtJfrReading *reading, JtJitEvent *event)
{
    const char *source = jt_jfr_read_text(reading, "source", INSTANCE_TEXT);
    event->source = jt_guest_read_source(source, reading->texts[SOURCE_TEXT]);
    event->method = jt_jfr_read_text(reading, "rootFunction", NAME_TEXT);
    if (!event->method) /* as for a function that has no name */
        event->method = event->source;
    event->compiler = JT_GUEST_COMPILER;
    event->tier = jt_jfr_read_number(reading, "truffleTier");

    double id = jt_jfr_read_number(reading, "id");
    if (isnan(id)) {
        event->origin = &jt_from_old_guest_jfr;
        event->instance = event->source ? event->source : "";
    } else {
        GString *instance = reading->texts[INSTANCE_TEXT];
        g_string_printf(instance, "engine=%.0f id=%.0f", jt_jfr_read_number(reading, "engineId"), id);
        event->instance = instance->str;
    }
    return event->method != NULL;
}

/* One that failed has an event of its own, with the reason. */
static void tell_compile(const JtJfrReading *reading, JtJitEvent *event, const JtJitSink *sink)
{
    if (!(jt_jfr_read_number(reading, "success") > 0))
        return;
    event->seconds = jt_jfr_read_duration(reading);
    event->code_size = jt_jfr_read_number(reading, "compiledCodeSize");
    if (jt_jfr_field(reading->record->type, "compilationId") >= 0) /* which came in 25.0, after the cap */
        event->cap = JT_GUEST_USUAL_CAP;
    jt_jit_emit(sink, event);
}

static void tell_failure(const JtJfrReading *reading, JtJitEvent *event, const JtJitSink *sink)
{
    const char *reason = jt_jfr_read_text(reading, "failureReason", REASON_TEXT);
    g_autofree char *short_reason = jt_guest_shorten_failure(reason);
    bool is_permanent = jt_jfr_read_number(reading, "permanentFailure") > 0;
    double seconds = jt_jfr_read_duration(reading);
    event->seconds = seconds > 0 ? seconds : NAN; /* 23.1 does not time this event */
    event->reason = short_reason;
    JtJitEvent failure = *event;
    if (is_permanent)
        event->cause = JT_CAUSE_PERMANENT;
    jt_jit_emit(sink, event);
    failure.reason = reason;
    if (is_permanent)
        jt_guest_tell_bar(failure, sink);
}

static void tell_with_reason(const JtJfrReading *reading, JtJitEvent *event, const JtJitSink *sink)
{
    event->reason = jt_jfr_read_text(reading, "reason", REASON_TEXT);
    jt_jit_emit(sink, event);
}

static const struct {
    const char *name;
    JtJitKind kind;
    void (*tell)(const JtJfrReading *reading, JtJitEvent *event, const JtJitSink *sink);
} bindings[] = {
    {"Compilation", JT_JIT_COMPILED, tell_compile},
    {"CompilationFailure", JT_JIT_FAILED, tell_failure},
    {"AssumptionInvalidation", JT_JIT_INVALIDATED, tell_with_reason},
    {"Deoptimization", JT_JIT_TRAPPED, tell_with_reason},
    {"CompilerStatistics", JT_JIT_GUEST_RUNS},
};

int jt_jfr_guest_bind(const char *type)
{
    for (size_t prefix = 0; prefix < G_N_ELEMENTS(prefixes); prefix++) {
        if (!g_str_has_prefix(type, prefixes[prefix]))
            continue;
        for (int i = 0; i < (int)G_N_ELEMENTS(bindings); i++)
            if (g_str_equal(type + strlen(prefixes[prefix]), bindings[i].name))
                return i;
    }
    return -1;
}

bool jt_jfr_guest_is_wanted(const JtJitSink *sink)
{
    return sink->kinds & JT_DEOPT_KINDS;
}

void jt_jfr_guest_read(int binding, const JtJfrReading *reading, double time, const JtJitSink *sink)
{
    JtJitEvent event = jt_jit_event(bindings[binding].kind, &jt_from_guest_jfr, time);
    if (!bindings[binding].tell)
        jt_jit_emit(sink, &event);
    else if (read_call_target(reading, &event))
        bindings[binding].tell(reading, &event, sink);
}
