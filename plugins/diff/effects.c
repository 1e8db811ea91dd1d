#include "plugins/diff/effects.h"

/* A figure is next to nothing if the other side's is this many times as large. */
#define MANY_TIMES 4
#define NOTABLE_RATIO 1.5
#define NOTABLE_SHIFT 0.1
#define MANY_TRAPS 20
#define GROWN_CODE 1.1

/* A weight is a share of the samples. From VERY_HOT on, one of these is added, so that a cause comes before what
 * follows from it, even if that has more samples. */
#define VERY_HOT 0.03
#define FOR_C1 1
#define FOR_TRAPS 1
#define FOR_INTERPRETER 2
/* A share that has changed for no known reason is weighed by this. */
#define WITHOUT_CAUSE 0.25

/* The log-likelihood of so many hits at the rate that they suggest. */
static double likelihood(double hits, double tries)
{
    double misses = tries - hits;
    return (hits > 0 ? hits * log(hits / tries) : 0) + (misses > 0 ? misses * log(misses / tries) : 0);
}

/* By how much a share is higher here; 0 if that is little, or within noise. The G-test holds for small counts too. */
static double rise(const JtSideView *view, double here, double there)
{
    double gap = jt_share_here(view, here) - jt_share_there(view, there);
    if (gap < JT_HOT)
        return 0;
    double apart = likelihood(here, view->run->samples) + likelihood(there, view->other_run->samples);
    double together = likelihood(here + there, view->run->samples + view->other_run->samples);
    return sqrt(2 * (apart - together)) >= view->least_errors ? gap : 0;
}

static double rise_from_nothing(const JtSideView *view, double here, double there)
{
    return jt_share_here(view, here) >= MANY_TIMES * jt_share_there(view, there) ? rise(view, here, there) : 0;
}

static void offer(JtMethodChange *change, JtChangeKind kind, double size, double weight)
{
    if (size > 0 && weight > change->weight) {
        change->kind = kind;
        change->size = size;
        change->weight = weight;
    }
}

static void weigh_interpreter(const JtSideView *view, JtMethodChange *change)
{
    bool is_interpreted_here = 2 * view->here->interpreted > view->here->own_frame;
    bool is_interpreted_there = jt_share_there(view, view->there->interpreted) >= JT_HOT &&
                                2 * view->there->interpreted > view->there->own_frame + view->there->other_frame;
    if (!is_interpreted_here || is_interpreted_there)
        return;
    double size = rise_from_nothing(view, view->here->interpreted, view->there->interpreted);
    offer(change, JT_CHANGE_INTERPRETED, size, size + (size >= VERY_HOT ? FOR_INTERPRETER : 0));
}

/* Where the samples do not tell the tier, the latest compile stands for all of them. */
static double samples_in_c1(const JtRun *run, const JtMethodFacts *method)
{
    if (run->shallow)
        return method->in_c1;
    return method->tier > 0 && method->tier < JT_TOP_TIER ? method->own_frame - method->interpreted : 0;
}

static void weigh_tier(const JtSideView *view, JtMethodChange *change)
{
    double here = samples_in_c1(view->run, view->here);
    bool is_known_there = view->other_run->shallow || view->there->tier > 0;
    if (!is_known_there || 2 * here <= view->here->own_frame)
        return;
    double size = rise_from_nothing(view, here, samples_in_c1(view->other_run, view->there));
    offer(change, JT_CHANGE_TIER, size, size + (size >= VERY_HOT ? FOR_C1 : 0));
}

/* Without stacks, a callee that is no longer inlined mirrors its caller: each has samples on one side only. But the
 * caller keeps a few, and has more code on the side where it holds the callee. */
static double likeness_to_callee(const JtSideView *view)
{
    double kept = jt_share_there(view, view->there->own_frame) / jt_share_here(view, view->here->own_frame);
    bool has_grown = view->there->code_size > 0 && view->here->code_size > GROWN_CODE * view->there->code_size;
    return (1 - kept) * (has_grown ? 0.5 : 1);
}

static void weigh_inlining(const JtSideView *view, JtMethodChange *change)
{
    double own_share = jt_share_here(view, view->here->own_frame);
    double size = rise_from_nothing(view, view->here->own_frame, view->there->own_frame);
    bool was_seen_inlined = MANY_TIMES * jt_share_there(view, view->there->other_frame) >= own_share;
    bool was_on_stack = MANY_TIMES * jt_share_there(view, view->there->total) >= own_share;
    if (was_seen_inlined || change->call || (!was_on_stack && jt_flag_is_about_inlining(change->flag)))
        offer(change, JT_CHANGE_INLINING, size, size);
    else if (!was_on_stack && size > 0)
        offer(change, JT_CHANGE_APPEARS, size, size * likeness_to_callee(view));
    /* One of several callers may have stopped inlining it. */
    if (change->call) {
        size = rise(view, view->here->own_frame, view->there->own_frame);
        offer(change, JT_CHANGE_INLINING, size, size);
    }
}

static void weigh_traps(const JtSideView *view, JtMethodChange *change)
{
    if (!view->run->knows_traps || !view->other_run->knows_traps || jt_heat(view) < JT_HOT)
        return;
    double size = jt_heat(view);
    if (view->here->traps >= MANY_TIMES * view->there->traps + MANY_TRAPS)
        offer(change, JT_CHANGE_TRAPS, size, size + (size >= VERY_HOT ? FOR_TRAPS : 0));
}

/* When one share rises, the others fall. The one that changed by the larger factor is the likelier cause. */
static void weigh_share(const JtSideView *view, JtMethodChange *change)
{
    double here = jt_pair_samples_of(view->pair, view->here);
    double there = jt_pair_samples_of(view->pair, view->there);
    double size = rise(view, here, there);
    if (size < NOTABLE_SHIFT && jt_share_here(view, here) < NOTABLE_RATIO * jt_share_there(view, there))
        return;
    double contrast = size / (jt_share_here(view, here) + jt_share_there(view, there));
    /* If it takes no longer with its callees, samples have only moved between it and them. */
    bool has_stacks = !view->run->shallow && !view->other_run->shallow;
    bool has_only_moved = has_stacks && rise(view, view->here->total, view->there->total) == 0;
    offer(change, JT_CHANGE_SHARE, size, size * contrast * WITHOUT_CAUSE * (has_only_moved ? WITHOUT_CAUSE : 1));
}

void jt_weigh_samples(const JtSideView *view, JtMethodChange *change)
{
    bool is_method = *change->method != '('; /* and not a row such as "(JVM or native code)" */
    if (is_method) {
        weigh_interpreter(view, change);
        weigh_tier(view, change);
        weigh_inlining(view, change);
        weigh_traps(view, change);
    }
    if (change->kind == JT_UNCHANGED)
        weigh_share(view, change);
}
