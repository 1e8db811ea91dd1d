#include "core/runtime/hotspot/origins/origins.h"

#include "core/runtime/guest.h"
#include "core/runtime/hotspot/origins/inlining_reasons.h"

#include <string.h>

const JtOrigin jt_from_counters = {
    .route = "counters",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LOOK,
    .rank = 1,
    .sampled = true,
};

const JtOrigin jt_from_rings = {
    .route = "rings",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LOOK,
    .rank = 2,
    .sampled = true,
    .vouches = JT_JIT(TRAPPED),
};

const JtOrigin jt_from_perf = {
    .route = "perf",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LOOK,
    .rank = 3,
    .shallow = true,
};

const JtOrigin jt_from_memory = {
    .route = "memory",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LOOK,
    .rank = 4,
    .vouches = JT_JIT(OWN_INVALIDATIONS),
};

const JtOrigin jt_from_jfr = {
    .route = "jfr",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_EPOCH,
    .rank = 5,
    .explain_call = jt_inlining_reason,
};

const JtOrigin jt_from_xml = {
    .route = "xml",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_UPTIME,
    .rank = 6,
    .vouches = JT_JIT(INVALIDATED) | JT_JIT(FAILED),
    .explain_call = jt_inlining_reason,
};

const JtOrigin jt_from_log = {
    .route = "log",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LINE,
    .rank = 7,
    .vouches = JT_JIT(INVALIDATED) | JT_JIT(FAILED),
    .explain_call = jt_inlining_reason,
};

const JtOrigin jt_from_compile_ends = {
    .route = "log",
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LINE,
    .rank = 7,
};

const JtOrigin jt_from_guest_memory = {
    .route = JT_BY_GUEST_MEMORY,
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_LOOK,
    .rank = 1,
    .sampled = true,
    .guest = true,
};

const JtOrigin jt_from_guest_jfr = {
    .route = JT_BY_GUEST_RECORDING,
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_EPOCH,
    .rank = 2,
    .guest = true,
    .vouches = JT_JIT(INVALIDATED) | JT_JIT(FAILED) | JT_JIT(TRAPPED),
};

const JtOrigin jt_from_old_guest_jfr = {
    .route = JT_BY_GUEST_RECORDING,
    .runtime = JT_HOTSPOT,
    .timing = JT_TIMED_BY_EPOCH,
    .rank = 2,
    .guest = true,
    .merges_copies = true,
    .vouches = JT_JIT(INVALIDATED) | JT_JIT(FAILED) | JT_JIT(TRAPPED),
};

bool jt_is_guest_root(const char *method)
{
    static const char *const packages[] = {"com.oracle.truffle.runtime.", "org.graalvm.compiler.truffle.runtime."};
    for (size_t i = 0; method && i < G_N_ELEMENTS(packages); i++) {
        if (!g_str_has_prefix(method, packages[i]))
            continue;
        const char *name = method + strlen(packages[i]);
        return g_str_has_prefix(name, "OptimizedCallTarget::profiledPERoot") ||
               g_str_has_prefix(name, "OptimizedCallTarget::callBoundary");
    }
    return false;
}

/* Before JDK 25 there is no reason, and only the tier tells. */
static bool gave_way_to_higher_tier(const JtJitEvent *event)
{
    if (!event->reason)
        return event->tier < 4;
    return g_str_equal(event->reason, "not used") || strstr(event->reason, "OSR invalidation");
}

static bool discards_code(const char *action)
{
    static const char *const actions[] = {"reinterpret", "make_not_entrant", "make_not_compilable", NULL};
    return action && g_strv_contains(actions, action);
}

void jt_event_find_cause(JtJitEvent *event)
{
    if (event->origin->guest)
        return;
    if (event->kind == JT_JIT_TRAPPED && discards_code(event->action))
        event->cause = JT_CAUSE_DISCARD;
    if (event->kind == JT_JIT_BARRED && event->reason && strstr(event->reason, "RecompilationCutoff"))
        event->cause = JT_CAUSE_CYCLE;
    if (event->kind != JT_JIT_INVALIDATED)
        return;
    if (g_strcmp0(event->reason, "uncommon trap") == 0)
        event->cause = JT_CAUSE_TRAP;
    else if (gave_way_to_higher_tier(event))
        event->cause = JT_CAUSE_PROMOTION;
}
