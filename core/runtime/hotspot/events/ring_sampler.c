#include "core/runtime/hotspot/events/ring_sampler.h"

#include "core/model/error.h"
#include "core/model/method.h"
#include "core/model/text.h"
#include "core/runtime/hotspot/origins/origins.h"
#include "core/runtime/hotspot/replies/compile_task.h"
#include "core/runtime/hotspot/replies/event_rings.h"

#define TRAP "Uncommon trap: reason="
/* A ring of the default size holds five. */
#define TRAPS_IN_A_FULL_RING 4
/* JDK 11 has its rings only in VM.info, which takes it milliseconds. */
#define VM_INFO_SECONDS 1.5

static const GArray *ring_named(const JtEvents *events, const char *name)
{
    for (guint i = 0; i < events->rings->len; i++)
        if (g_str_has_prefix(g_array_index(events->rings, JtEventRing, i).name, name))
            return g_array_index(events->rings, JtEventRing, i).events;
    return NULL;
}

/* Compiles are numbered, so the gap since the last look tells how many were missed. */
static void sample_compiles(JtRingSampler *sampler, const JtEvents *events, const JtJitSink *sink)
{
    const GArray *ring = ring_named(events, "Compilation");
    g_autoptr(GArray) fresh = g_array_new(FALSE, FALSE, sizeof(JtCompileTask));
    double newest = sampler->last_id;
    bool overlaps = !sampler->saw_compiles;
    for (guint i = 0; ring && i < ring->len; i++) {
        JtCompileTask task;
        if (!jt_compile_task_parse(g_array_index(ring, JtEvent, i).text, &task) || isnan(task.bytecodes))
            continue;
        overlaps |= task.id == sampler->last_id;
        newest = fmax(newest, task.id);
        if (task.id > sampler->last_id)
            g_array_append_val(fresh, task);
    }
    for (guint i = 0; i < fresh->len; i++) {
        JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &jt_from_rings, sampler->saw_compiles ? 0 : NAN);
        g_autofree char *method = jt_compile_task_method(&g_array_index(fresh, JtCompileTask, i));
        jt_compile_task_describe(&g_array_index(fresh, JtCompileTask, i), &event);
        event.method = method;
        event.weight = overlaps ? 1 : fmax(1, (newest - sampler->last_id) / fresh->len);
        jt_jit_emit(sink, &event);
    }
    sampler->last_id = newest;
    sampler->saw_compiles = true;
}

static char *word_after(const char *text, const char *key)
{
    const char *word = jt_after(text, key);
    return word ? g_strndup(word, strcspn(word, " ")) : NULL;
}

static void emit_trap(const char *text, double time, double weight, const JtJitSink *sink)
{
    const char *name = jt_after(text, " method=");
    const char *bci = name ? g_strrstr(name, " @ ") : NULL;
    if (!bci)
        return;
    JtJitEvent event = jt_jit_event(JT_JIT_TRAPPED, &jt_from_rings, time);
    g_autofree char *spelled = g_strndup(name, bci - name);
    g_autofree char *method = jt_method_canonical(spelled);
    g_autofree char *reason = word_after(text, "reason=");
    g_autofree char *action = word_after(text, " action=");
    event.method = method;
    event.reason = reason;
    event.action = action;
    event.bci = jt_leading_number(bci + strlen(" @ "));
    event.weight = weight;
    jt_jit_emit(sink, &event);
}

/* Traps come in bursts, so their pace in the ring stands for the whole gap only when one place fills it. */
static void sample_traps(JtRingSampler *sampler, const JtEvents *events, double seconds, const JtJitSink *sink)
{
    const GArray *ring = ring_named(events, "Deoptimization");
    g_autoptr(GArray) fresh = g_array_new(FALSE, FALSE, sizeof(JtEvent));
    bool steady = sampler->saw_traps;
    for (guint i = 0; ring && i < ring->len; i++) {
        const JtEvent *event = &g_array_index(ring, JtEvent, i);
        if (!g_str_has_prefix(event->text, TRAP))
            continue;
        steady &= event->time > sampler->last_trap &&
                  (!fresh->len || g_str_equal(event->text, g_array_index(fresh, JtEvent, 0).text));
        if (event->time > sampler->last_trap)
            g_array_append_vals(fresh, event, 1);
    }
    double weight = 1;
    if (steady && fresh->len >= TRAPS_IN_A_FULL_RING) {
        double span = g_array_index(fresh, JtEvent, fresh->len - 1).time - g_array_index(fresh, JtEvent, 0).time;
        weight = fmax(1, (fresh->len - 1) / fmax(span, 0.001) * (seconds - sampler->traps_at) / fresh->len);
    }
    for (guint i = 0; i < fresh->len; i++) {
        emit_trap(g_array_index(fresh, JtEvent, i).text, sampler->saw_traps ? 0 : NAN, weight, sink);
        sampler->last_trap = fmax(sampler->last_trap, g_array_index(fresh, JtEvent, i).time);
    }
    sampler->traps_at = seconds;
    sampler->saw_traps = true;
}

static bool sample_counters(JtRingSampler *sampler, const JtPerfData *counters, const JtJitSink *sink)
{
    const char *last = jt_perfdata_text(counters, "sun.ci.lastMethod");
    double total = jt_perfdata_number(counters, "sun.ci.totalCompiles");
    if (last && *last && sampler->total > 0 && total > sampler->total) {
        JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &jt_from_counters, 0);
        g_autofree char *method = jt_method_canonical(last);
        event.method = method;
        event.weight = total - sampler->total;
        jt_jit_emit(sink, &event);
    }
    sampler->total = total;
    return last != NULL;
}

static JtEvents *read_ring(JtLink *link, const char *command, double max_age, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *reply = jt_link_query(link, command, max_age, &cause);
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        reply = jt_link_query(link, "VM.info", fmax(VM_INFO_SECONDS, link->jit_idle), error);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return reply ? jt_events_parse(reply) : NULL;
}

double jt_compile_progress(JtLink *link)
{
    double total = jt_link_total_compiles(link);
    if (!isnan(total))
        return total;
    char *reply = jt_link_query(link, "VM.events log=jit", 0, NULL);
    g_autoptr(JtEvents) events = reply ? jt_events_parse(reply) : NULL;
    const GArray *ring = events ? ring_named(events, "Compilation") : NULL;
    double newest = NAN;
    for (guint i = 0; ring && i < ring->len; i++) {
        JtCompileTask task;
        if (jt_compile_task_parse(g_array_index(ring, JtEvent, i).text, &task))
            newest = fmax(newest, task.id);
    }
    return newest;
}

bool jt_ring_sampler_read(JtRingSampler *sampler, JtLink *link, unsigned kinds, const JtJitSink *sink, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(JtEvents) compiles = NULL;
    g_autoptr(JtEvents) traps = NULL;
    if (kinds & JT_JIT(COMPILED))
        compiles = read_ring(link, "VM.events log=jit", link->jit_idle, &cause);
    if (kinds & JT_JIT(TRAPPED) && !cause)
        traps = read_ring(link, "VM.events log=deopt", 0, &cause);

    if (compiles) {
        sampler->ringless = !ring_named(compiles, "Compilation");
        if (sampler->ringless)
            sample_counters(sampler, jt_link_counters(link), sink);
        else
            sample_compiles(sampler, compiles, sink);
    }
    if (traps)
        sample_traps(sampler, traps, link->context->look.now.seconds, sink);
    sampler->saw_compiles &= compiles != NULL; /* or the next look would weigh a gap that has been told otherwise */
    sampler->saw_traps &= traps != NULL;

    if (!cause)
        return true;
    if (!jt_error_is(cause, JT_ERROR_TIMEOUT) && sample_counters(sampler, jt_link_counters(link), sink))
        return true;
    return jt_fail_again(error, cause);
}
