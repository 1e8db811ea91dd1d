#include "plugins/deopts/method.h"

#define TRAPS_TO_A_RECOMPILE 10
/* A sample that misses events cannot reach the level in good time, so the level is divided by these. */
#define GAP_RELIEF_FOR_RECOMPILES 3
#define GAP_RELIEF_FOR_TRAPS 10
/* HotSpot lets each site trap a few times before it recompiles. */
#define ORDINARY_TRAPS 10
/* Compiles that were under way when the method was barred. */
#define LATE_RECOMPILES 3
/* So long it takes to see whether a call target with many old recompiles is still at it. */
#define FIRST_LOOK_BINS 10
#define LOSSES (JT_JIT(INVALIDATED) | JT_JIT(TRAPPED))

static bool persists(const JtActivity *activity, const JtClock *clock)
{
    return jt_activity_persists(activity, clock, 1, 5) || jt_activity_persists(activity, clock, 10, 6);
}

/* False where either time is unknown. */
static bool has_rested_since(double time, const JtClock *clock)
{
    return clock->now - time >= JT_BINS * clock->bin;
}

static bool is_past_level(const JtDeoptMethod *method, const JtClock *clock)
{
    return method->passed_level && !has_rested_since(method->past_level_at, clock);
}

static bool is_recompile_storm(const JtDeoptMethod *method, const JtClock *clock)
{
    if (!is_past_level(method, clock))
        return false;
    if (method->recompile_storm && jt_activity_goes_on(method->recompiling, clock))
        return true;
    return persists(method->recompiling, clock);
}

static bool is_trap_storm(const JtDeoptMethod *method, const JtClock *clock, double level)
{
    if (method->trap_storm && jt_activity_goes_on(method->stuck, clock))
        return true;
    double bar = TRAPS_TO_A_RECOMPILE * level;
    if (method->missed_traps)
        bar /= GAP_RELIEF_FOR_TRAPS;
    return jt_activity_sum(method->stuck, clock, JT_BINS) > bar && persists(method->stuck, clock);
}

static void look_for_storm(JtDeoptMethod *method, const JtClock *clock, double level)
{
    method->recompile_storm = is_recompile_storm(method, clock);
    method->trap_storm = is_trap_storm(method, clock, level);
    method->had_storm |= method->recompile_storm || method->trap_storm;
}

double jt_deopt_recompiles(const JtDeoptMethod *method)
{
    if (jt_namesakes_classes(&method->namesakes) > 1) /* a count by name takes each new class for a recompile */
        return method->recompiles;
    return fmax(method->recompiles, method->reported);
}

double jt_deopt_invalidations(const JtDeoptMethod *method)
{
    return fmax(method->invalidations, method->own_invalidations);
}

/* What a look finds already there may have taken days. */
static bool is_history(const JtJitEvent *event)
{
    return event->origin->timing == JT_TIMED_BY_LOOK && isnan(event->time);
}

static void extend_episode(JtDeoptMethod *method, JtNamesake *namesake, const JtClock *clock, double bar)
{
    if (has_rested_since(namesake->recompiled_at, clock))
        namesake->episode = 0;
    namesake->episode++;
    namesake->recompiled_at = clock->now;
    if (namesake->episode > bar) {
        method->passed_level = true;
        method->past_level_at = clock->now;
    }
}

/* A call target needs no more than a few compiles in its life, so those that a look finds count towards the level. */
static void add_to_history(JtDeoptMethod *method, JtNamesake *namesake, double level)
{
    namesake->episode++;
    method->has_long_history |= namesake->episode > level;
}

/* Many call targets share a name, so code that cannot be tied to one of them counts as a first compile. */
static bool is_of_any_namesake(const JtJitEvent *event)
{
    return event->origin->guest && !event->instance && !event->identity;
}

/* These two return whether a new bin of time has begun. */
static bool add_compile(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock, double level)
{
    method->compiles++;
    method->sampled |= event->origin->sampled || event->origin->merges_copies;
    method->traps_since_compile = 0;
    if (is_of_any_namesake(event))
        return false;
    JtNamesake *namesake = jt_namesakes_touch(&method->namesakes, event);
    if (!jt_namesake_add_compile(namesake, event))
        return false;
    method->recompiles++;
    if (is_history(event)) {
        if (method->truffle)
            add_to_history(method, namesake, level);
        return false;
    }
    method->since_barred += method->barred;
    double bar = event->after_gap ? level / GAP_RELIEF_FOR_RECOMPILES : level;
    extend_episode(method, namesake, clock, bar + jt_namesake_copies(namesake));
    return jt_activity_add(&method->recompiling, clock, event->time, 1);
}

/* A healthy Truffle target can log hundreds of deopts for one compile, so there they only explain. */
static bool add_trap(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock)
{
    method->traps++;
    method->sampled |= event->origin->sampled;
    method->bci = event->bci;
    jt_top_add(&method->reasons, event->reason, 1);
    if (method->truffle || event->cause == JT_CAUSE_DISCARD)
        return false;
    method->traps_since_compile++;
    if (method->traps_since_compile <= ORDINARY_TRAPS)
        return false;
    method->missed_traps = event->after_gap;
    return jt_activity_add(&method->stuck, clock, event->time, 1);
}

/* Code that gives way to a higher tier is not deoptimised.  */
static void add_invalidation(JtDeoptMethod *method, const JtJitEvent *event)
{
    if (event->cause == JT_CAUSE_PROMOTION)
        return;
    method->invalidations++;
    if (method->traps == 0 || event->cause != JT_CAUSE_TRAP)
        jt_top_add(&method->reasons, event->reason, 1);
}

void jt_deopt_add(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock, double level)
{
    jt_namesakes_count_class(&method->namesakes, event);
    if (event->origin->guest)
        jt_call_target_add(&method->truffle, event);
    if (event->repeated)
        return;
    JtClock then = jt_clock_at(clock, event->time);
    bool new_bin = false;
    if (event->origin->merges_copies && LOSSES & 1U << event->kind)
        jt_namesake_add_loss(jt_namesakes_touch(&method->namesakes, event), event);
    if (event->kind == JT_JIT_COMPILED) {
        new_bin = add_compile(method, event, &then, level);
    } else if (event->kind == JT_JIT_TRAPPED) {
        new_bin = add_trap(method, event, &then);
    } else if (event->kind == JT_JIT_INVALIDATED) {
        add_invalidation(method, event);
    } else if (event->kind == JT_JIT_OWN_INVALIDATIONS) {
        method->own_invalidations += event->weight;
    } else {
        method->failures += event->kind == JT_JIT_FAILED;
        method->abandoned |= event->cause == JT_CAUSE_CYCLE;
        method->barred |= event->kind == JT_JIT_BARRED;
        if (method->truffle && event->kind == JT_JIT_BARRED) /* those were of a namesake, which this may be */
            method->since_barred = 0;
        if (event->cause != JT_CAUSE_PERMANENT)
            jt_top_add(&method->reasons, event->reason, 1);
    }
    if (new_bin && !method->recompile_storm && !method->trap_storm)
        look_for_storm(method, &then, level);
}

static bool is_suspect(const JtDeoptMethod *method, const JtClock *clock)
{
    if (clock->finished)
        return method->had_storm || method->passed_level;
    if (method->has_long_history && clock->now - clock->since < FIRST_LOOK_BINS * clock->bin)
        return true;
    return is_past_level(method, clock) && jt_activity_goes_on(method->recompiling, clock);
}

JtVerdict jt_deopt_judge(JtDeoptMethod *method, const JtClock *clock, double level)
{
    look_for_storm(method, clock, level);
    bool has_stopped = method->barred && method->since_barred <= LATE_RECOMPILES;
    if (method->trap_storm || (method->recompile_storm && !has_stopped))
        return JT_STORM;
    if (method->barred)
        return JT_CAPPED;
    if (is_suspect(method, clock))
        return JT_SUSPECT;
    bool quiet = jt_activity_is_quiet(method->recompiling, clock) && jt_activity_is_quiet(method->stuck, clock);
    return quiet ? JT_CONVERGED : JT_WARMING;
}

void jt_deopt_clear(void *data)
{
    JtDeoptMethod *method = data;
    jt_namesakes_clear(&method->namesakes);
    g_free(method->recompiling);
    g_free(method->stuck);
    jt_call_target_free(method->truffle);
    jt_top_free(method->reasons);
}
