#include "core/runtime/hotspot/events/ring_sampler.h"

#include "core/model/error.h"
#include "core/model/method.h"
#include "core/model/text.h"
#include "core/runtime/hotspot/origins/origins.h"
#include "core/runtime/hotspot/replies/compile_task.h"
#include "core/runtime/hotspot/replies/event_rings.h"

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

/* A sample has only names, and any class that is loaded may bear the name of an earlier one. So sightings are of one
 * method only while no class is loaded. */
static guint64 identity_of_sighting(JtRingSampler *sampler, double classes)
{
    if (isnan(classes))
        return 0;
    if (classes != sampler->classes_at_compiles)
        sampler->identity++;
    return sampler->identity;
}

/* Compiles are numbered, so the newest id stands in for the count of a JVM that has no counters. */
static void tell_total(double newest, const JtJitSink *sink)
{
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL, &jt_from_rings, 0);
    total.weight = newest;
    jt_jit_emit(sink, &total);
}

static void sample_compiles(JtRingSampler *sampler, const JtLink *link, const JtEvents *events, const JtJitSink *sink)
{
    const GArray *ring = ring_named(events, "Compilation");
    g_autoptr(GArray) fresh = g_array_new(FALSE, FALSE, sizeof(JtCompileTask));
    double newest = sampler->last_id;
    bool lapped = sampler->saw_compiles;
    for (guint i = 0; ring && i < ring->len; i++) {
        JtCompileTask task;
        if (!jt_compile_task_parse(g_array_index(ring, JtEvent, i).text, &task) || isnan(task.bytecodes))
            continue;
        lapped &= task.id != sampler->last_id;
        newest = fmax(newest, task.id);
        if (task.id > sampler->last_id)
            g_array_append_val(fresh, task);
    }
    double classes = jt_link_loaded_classes(link);
    for (guint i = 0; i < fresh->len; i++) {
        JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &jt_from_rings, sampler->saw_compiles ? 0 : NAN);
        g_autofree char *method = jt_compile_task_method(&g_array_index(fresh, JtCompileTask, i));
        jt_compile_task_describe(&g_array_index(fresh, JtCompileTask, i), &event);
        event.method = method;
        event.identity = identity_of_sighting(sampler, classes);
        event.after_gap = lapped;
        jt_jit_emit(sink, &event);
    }
    if (fresh->len > 0)
        sampler->classes_at_compiles = classes;
    if (isnan(jt_link_total_compiles(link)))
        tell_total(newest, sink);
    sampler->last_id = newest;
    sampler->saw_compiles = true;
}

/* `event` has what the traps of one look have in common. */
static void emit_trap(const char *text, JtJitEvent event, const JtJitSink *sink)
{
    JtRingTrap trap;
    if (!jt_ring_trap_parse(text, &trap))
        return;
    g_autofree char *method = trap.method;
    g_autofree char *reason = trap.reason;
    g_autofree char *action = trap.action;
    event.method = method;
    event.reason = reason;
    event.action = action;
    event.bci = trap.bci;
    jt_jit_emit(sink, &event);
}

static void sample_traps(JtRingSampler *sampler, const JtLink *link, const JtEvents *events, const JtJitSink *sink)
{
    const GArray *ring = ring_named(events, "Deoptimization");
    g_autoptr(GArray) fresh = g_array_new(FALSE, FALSE, sizeof(JtEvent));
    bool lapped = sampler->saw_traps;
    for (guint i = 0; ring && i < ring->len; i++) {
        const JtEvent *event = &g_array_index(ring, JtEvent, i);
        if (!g_str_has_prefix(event->text, JT_RING_TRAP))
            continue;
        lapped &= event->time > sampler->last_trap;
        if (event->time > sampler->last_trap)
            g_array_append_vals(fresh, event, 1);
    }
    lapped &= fresh->len >= TRAPS_IN_A_FULL_RING;
    if (lapped)
        sampler->traps_lapped_at = link->context->look.now.seconds;

    double classes = jt_link_loaded_classes(link);
    bool has_new_classes = classes > sampler->classes_at_traps;
    for (guint i = 0; i < fresh->len; i++) {
        const JtEvent *trap = &g_array_index(fresh, JtEvent, i);
        JtJitEvent event = jt_jit_event(JT_JIT_TRAPPED, &jt_from_rings, sampler->saw_traps ? 0 : NAN);
        /* New classes fill the ring with their first few traps, but none of those has the action `none`. */
        event.after_gap = lapped && (!has_new_classes || strstr(trap->text, " action=none "));
        emit_trap(trap->text, event, sink);
        sampler->last_trap = fmax(sampler->last_trap, trap->time);
    }
    if (fresh->len > 0)
        sampler->classes_at_traps = classes;
    sampler->saw_traps = true;
}

static bool sample_counters(JtRingSampler *sampler, const JtLink *link, const JtJitSink *sink)
{
    const char *last = jt_perfdata_text(jt_link_counters(link), "sun.ci.lastMethod");
    double total = jt_link_total_compiles(link);
    if (last && *last && sampler->total > 0 && total > sampler->total) {
        JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &jt_from_counters, 0);
        g_autofree char *method = jt_method_canonical(last);
        double classes = jt_link_loaded_classes(link);
        event.method = method;
        event.identity = identity_of_sighting(sampler, classes);
        event.after_gap = total - sampler->total > 1;
        jt_jit_emit(sink, &event);
        sampler->classes_at_compiles = classes;
    }
    sampler->total = total;
    return last != NULL;
}

/* VM.info is asked for less often as the JIT rests, but traps can go on while it does. */
static double vm_info_age(const JtRingSampler *sampler, const JtLink *link)
{
    double since_flood = link->context->look.now.seconds - sampler->traps_lapped_at;
    return fmax(VM_INFO_SECONDS, fmin(link->jit_idle, since_flood / 2));
}

static JtEvents *read_ring(const JtRingSampler *sampler, JtLink *link, const char *command, double max_age,
                           GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *reply = jt_link_query(link, command, max_age, &cause);
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        reply = jt_link_query(link, "VM.info", vm_info_age(sampler, link), error);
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
        compiles = read_ring(sampler, link, "VM.events log=jit", link->jit_idle, &cause);
    if (kinds & JT_JIT(TRAPPED) && !cause)
        traps = read_ring(sampler, link, "VM.events log=deopt", 0, &cause);

    if (compiles) {
        sampler->ringless = !ring_named(compiles, "Compilation");
        if (sampler->ringless)
            sample_counters(sampler, link, sink);
        else
            sample_compiles(sampler, link, compiles, sink);
    }
    if (traps)
        sample_traps(sampler, link, traps, sink);
    sampler->saw_compiles &= compiles != NULL; /* or the next look would take old compiles for new ones */
    sampler->saw_traps &= traps != NULL;

    if (!cause)
        return true;
    bool wants_compiles = kinds & JT_JIT(COMPILED);
    if (wants_compiles && !jt_error_is(cause, JT_ERROR_TIMEOUT) && sample_counters(sampler, link, sink))
        return true;
    return jt_fail_again(error, cause);
}
