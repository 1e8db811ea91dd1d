#include "plugins/deopts/method.h"

#include "core/model/text.h"

#include <string.h>

/* A sample stands for many events only once its method has turned up this often, which chance does not do. */
#define SAMPLES_TO_TRUST 8
#define TRAPS_TO_A_RECOMPILE 10
#define MOST_LAG 3

static bool persists(const JtActivity *activity, const JtClock *clock)
{
    return jt_activity_persists(activity, clock, 1, 5) || jt_activity_persists(activity, clock, 10, 6);
}

static void look_for_storm(JtDeoptMethod *method, const JtClock *clock, double level)
{
    method->recompile_storm = (method->episode > level && persists(method->recompiling, clock)) ||
                              (method->recompile_storm && jt_activity_goes_on(method->recompiling, clock));
    method->trap_storm = (jt_activity_sum(method->stuck, clock, JT_BINS) > TRAPS_TO_A_RECOMPILE * level &&
                          persists(method->stuck, clock)) ||
                         (method->trap_storm && jt_activity_goes_on(method->stuck, clock));
    method->had_storm |= method->recompile_storm || method->trap_storm;
}

/* A deoptimised method climbs through the tiers again, which is one recompile. Truffle counts every compile. */
static double counted_recompiles(const JtDeoptMethod *method)
{
    return method->truffle ? method->repeats[0] + method->repeats[1] : fmax(method->repeats[0], method->repeats[1]);
}

double jt_deopt_recompiles(const JtDeoptMethod *method)
{
    return fmax(counted_recompiles(method), method->reported);
}

static bool is_repeat(JtDeoptMethod *method, const JtJitEvent *event)
{
    const char *signature = method->truffle ? "" : strchrnul(event->method, '(');
    double figures[] = {fmax(event->tier, -1), fmax(event->bytecodes, -1), event->osr ? fmax(event->bci, 0) : -1};
    guint32 variant = (guint32)jt_hash_mix(jt_text_hash((const char *)figures, sizeof figures),
                                           jt_text_hash(signature, strlen(signature)));
    for (guint i = 0; i < MIN(method->variant_count, JT_VARIANTS); i++)
        if (method->variants[i] == variant)
            return true;
    method->variants[method->variant_count++ % JT_VARIANTS] = variant;
    return false;
}

/* These two return whether a new bin of time has begun. */
static bool add_compile(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock)
{
    bool repeat = is_repeat(method, event);
    double weight = repeat && ++method->repeats_seen > SAMPLES_TO_TRUST ? event->weight : 1;
    double before = counted_recompiles(method);
    method->compiles += weight;
    method->trapped = false;
    method->repeats[!(event->tier < 4)] += repeat ? weight : 0;
    /* A tier that has lain idle must not have to catch up before it counts again. */
    for (int i = 0; i < 2 && !method->truffle; i++)
        method->repeats[i] = fmax(method->repeats[i], counted_recompiles(method) - MOST_LAG * weight);
    double more = counted_recompiles(method) - before;
    method->since_barred += method->barred ? more : 0;
    if (more == 0)
        return false;
    if (method->recompiling && !isnan(event->time) && jt_activity_has_lapsed(method->recompiling, clock))
        method->episode = 0;
    method->episode += more;
    method->worst_episode = fmax(method->worst_episode, method->episode);
    return jt_activity_add(&method->recompiling, clock, event->time, more);
}

/* A healthy Truffle target can log hundreds of deopts for one compile, so there they only explain. */
static bool add_trap(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock)
{
    bool stuck = method->trapped && method->bci == event->bci && !method->truffle;
    method->traps += event->weight;
    method->trapped = true;
    method->bci = event->bci;
    jt_top_add(&method->reasons, event->reason, event->weight);
    return stuck && jt_activity_add(&method->stuck, clock, event->time, event->weight);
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
    JtClock then = jt_clock_at(clock, event->time);
    bool new_bin = false;
    method->truffle = event->origin->guest;
    method->estimated |= event->origin->sampled;
    if (event->kind == JT_JIT_COMPILED) {
        new_bin = add_compile(method, event, &then);
    } else if (event->kind == JT_JIT_TRAPPED) {
        new_bin = add_trap(method, event, &then);
    } else if (event->kind == JT_JIT_INVALIDATED) {
        add_invalidation(method, event);
    } else {
        method->failures += event->kind == JT_JIT_FAILED;
        method->barred |= event->kind == JT_JIT_BARRED;
        jt_top_add(&method->reasons, event->reason, 1);
    }
    if (new_bin && !method->recompile_storm && !method->trap_storm)
        look_for_storm(method, &then, level);
}

JtVerdict jt_deopt_judge(JtDeoptMethod *method, const JtClock *clock, double level)
{
    look_for_storm(method, clock, level);
    bool quiet = jt_activity_is_quiet(method->recompiling, clock) && jt_activity_is_quiet(method->stuck, clock);
    if (method->trap_storm || (method->recompile_storm && (!method->barred || method->since_barred > MOST_LAG)))
        return JT_STORM;
    if (method->barred)
        return JT_CAPPED;
    if (clock->finished ? method->had_storm || method->worst_episode > level
                        : method->episode > level && jt_activity_goes_on(method->recompiling, clock))
        return JT_SUSPECT;
    return quiet ? JT_CONVERGED : JT_WARMING;
}

void jt_deopt_clear(void *data)
{
    JtDeoptMethod *method = data;
    g_free(method->recompiling);
    g_free(method->stuck);
    jt_top_free(method->reasons);
}
