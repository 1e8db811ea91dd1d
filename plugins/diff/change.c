#include "plugins/diff/change.h"

#include "plugins/flags/pane.h"

#include <string.h>

#define TOP_TIER 4

/* Shares of all samples. */
#define HOT 0.01
#define VERY_HOT 0.03
#define SURE 0.05
/* With one JDK and the same flags, the order in which methods warm up explains much. */
#define SURE_IN_SAME_SETUP 0.25

/* Standard errors. Thousands of methods are tested, and samples are not independent, so the usual 2 would not do. */
#define BEYOND_NOISE 4.5
#define BEYOND_NOISE_IF_NAMED 2
#define FEWEST_HOT_SAMPLES 3

/* A figure is next to nothing if the other side's is this many times as large. */
#define MANY_TIMES 4
#define NOTABLE_RATIO 1.5
#define NOTABLE_SHIFT 0.1
#define MANY_TRAPS 20
#define GROWN_CODE 1.1

/* A weight is a share, plus these. So a cause comes before what follows from it, even if that has more samples. */
#define FOR_C1 1
#define FOR_TRAPS 1
#define FOR_INTERPRETER 2
#define FOR_ORDER_ALONE 1
#define FOR_ORDER_WITH_EFFECT 4
/* Just below that, and above the largest share. */
#define FOR_ORDER_UNSEEN 0.9999
/* Below any change that the samples show. */
#define FOR_COLD_ORDER 1e-4

/* One method, seen from the side where it may fare worse. */
typedef struct {
    const JtPair *pair;
    const JtRun *run, *other_run;
    const JtMethodFacts *here, *there;
    double least_errors;
} View;

static double share_here(const View *view, double samples)
{
    return samples / view->run->samples;
}

static double share_there(const View *view, double samples)
{
    return samples / view->other_run->samples;
}

/* The log-likelihood of so many hits at the rate that they suggest. */
static double likelihood(double hits, double tries)
{
    double misses = tries - hits;
    return (hits > 0 ? hits * log(hits / tries) : 0) + (misses > 0 ? misses * log(misses / tries) : 0);
}

/* By how much a share is higher here; 0 if that is little, or within noise. The G-test holds for small counts too. */
static double rise(const View *view, double here, double there)
{
    double gap = share_here(view, here) - share_there(view, there);
    if (gap < HOT)
        return 0;
    double apart = likelihood(here, view->run->samples) + likelihood(there, view->other_run->samples);
    double together = likelihood(here + there, view->run->samples + view->other_run->samples);
    return sqrt(2 * (apart - together)) >= view->least_errors ? gap : 0;
}

static double rise_from_nothing(const View *view, double here, double there)
{
    return share_here(view, here) >= MANY_TIMES * share_there(view, there) ? rise(view, here, there) : 0;
}

/* The larger share of the samples that either side has in the method's code, wherever that was inlined. */
static double heat(const View *view)
{
    double here = view->here->own_frame + view->here->other_frame;
    double there = view->there->own_frame + view->there->other_frame;
    if (here + there < FEWEST_HOT_SAMPLES)
        return 0;
    return fmax(share_here(view, here), share_there(view, there));
}

static void offer(JtMethodChange *change, JtChangeKind kind, double size, double weight)
{
    if (size > 0 && weight > change->weight) {
        change->kind = kind;
        change->size = size;
        change->weight = weight;
    }
}

static void weigh_interpreter(const View *view, JtMethodChange *change)
{
    bool is_interpreted_here = 2 * view->here->interpreted > view->here->own_frame;
    bool is_interpreted_there = share_there(view, view->there->interpreted) >= HOT &&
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
    return method->tier > 0 && method->tier < TOP_TIER ? method->own_frame - method->interpreted : 0;
}

static void weigh_tier(const View *view, JtMethodChange *change)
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
static double likeness_to_callee(const View *view)
{
    double kept = share_there(view, view->there->own_frame) / share_here(view, view->here->own_frame);
    bool has_grown = view->there->code_size > 0 && view->here->code_size > GROWN_CODE * view->there->code_size;
    return (1 - kept) * (has_grown ? 0.5 : 1);
}

static bool is_about_inlining(const JtOwnFlag *flag)
{
    return flag && g_strcmp0(jt_row_text(flag->row, JT_FLAGS_EFFECT), JT_FLAGS_NOT_COMPILED) != 0;
}

static void weigh_inlining(const View *view, JtMethodChange *change)
{
    double own_share = share_here(view, view->here->own_frame);
    double size = rise_from_nothing(view, view->here->own_frame, view->there->own_frame);
    bool was_seen_inlined = MANY_TIMES * share_there(view, view->there->other_frame) >= own_share;
    bool was_on_stack = MANY_TIMES * share_there(view, view->there->total) >= own_share;
    if (was_seen_inlined || change->call || (!was_on_stack && is_about_inlining(change->flag)))
        offer(change, JT_CHANGE_INLINING, size, size);
    else if (!was_on_stack && size > 0)
        offer(change, JT_CHANGE_APPEARS, size, size * likeness_to_callee(view));
    /* One of several callers may have stopped inlining it. */
    if (change->call) {
        size = rise(view, view->here->own_frame, view->there->own_frame);
        offer(change, JT_CHANGE_INLINING, size, size);
    }
}

static void weigh_traps(const View *view, JtMethodChange *change)
{
    if (!view->run->knows_traps || !view->other_run->knows_traps || heat(view) < HOT)
        return;
    double size = heat(view);
    if (view->here->traps >= MANY_TIMES * view->there->traps + MANY_TRAPS)
        offer(change, JT_CHANGE_TRAPS, size, size + (size >= VERY_HOT ? FOR_TRAPS : 0));
}

/* When one share rises, the others fall. The one that changed by the larger factor is the likelier cause. */
static void weigh_share(const View *view, JtMethodChange *change)
{
    double here = jt_pair_samples_of(view->pair, view->here);
    double there = jt_pair_samples_of(view->pair, view->there);
    double size = rise(view, here, there);
    if (size < NOTABLE_SHIFT && share_here(view, here) < NOTABLE_RATIO * share_there(view, there))
        return;
    double contrast = size / (share_here(view, here) + share_there(view, there));
    offer(change, JT_CHANGE_SHARE, size, size * contrast / 2);
}

static void weigh_samples(const View *view, JtMethodChange *change)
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

static const JtCallFacts *find_lost_call(const View *view)
{
    if (!view->here->calls || !view->there->calls)
        return NULL;
    const JtCallFacts *best = NULL;
    double best_total = -1;
    GHashTableIter each;
    g_hash_table_iter_init(&each, view->here->calls);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const JtCallFacts *call = value;
        const JtCallFacts *other = g_hash_table_lookup(view->there->calls, call->caller);
        double total = jt_run_method(view->run, call->caller)->total;
        if (call->refusal && !call->inlined && other && other->inlined && total > best_total) {
            best = call;
            best_total = total;
        }
    }
    return best;
}

/* What the JVM has been told or has ruled for the method here, and not there. That is no matter of chance. */
static JtChangeKind find_order(const View *view, const JtMethodChange *change)
{
    if (view->here->barred && !view->there->barred && (change->flag || view->there->tier == TOP_TIER))
        return JT_CHANGE_BARRED;
    if (change->call && (change->flag || change->call->forbidden))
        return JT_CHANGE_INLINING;
    return change->flag ? JT_CHANGE_FLAG : JT_UNCHANGED;
}

/* Flight Recorder gives the time of a small method to its caller, inlined or not. So there it may be hot unseen. */
static bool may_be_hot_unseen(const View *view, const JtMethodChange *change)
{
    if (!jt_pair_has_samples(view->pair) || view->run->shallow)
        return false;
    if (change->call && *change->call->caller)
        return share_here(view, jt_run_method(view->run, change->call->caller)->self) >= HOT;
    return is_about_inlining(change->flag) && !strchr(jt_row_text(change->flag->row, JT_FLAGS_METHODS), '*');
}

static void weigh_order(const View *view, JtChangeKind order, JtMethodChange *change)
{
    if (change->kind != JT_UNCHANGED) {
        change->weight += FOR_ORDER_WITH_EFFECT;
        change->sure = true;
        return;
    }
    change->kind = order;
    change->size = heat(view);
    if (change->size >= HOT) {
        change->weight = FOR_ORDER_ALONE + change->size;
        change->leads = true;
        change->sure = order != JT_CHANGE_FLAG && jt_pair_has_samples(view->pair);
    } else if (may_be_hot_unseen(view, change)) {
        change->weight = FOR_ORDER_UNSEEN;
        change->leads = true;
        change->unseen = true;
    } else {
        /* Of these, one that the JVM acted on comes first, and then one that it has compiled. */
        double signs = TOP_TIER * (order != JT_CHANGE_FLAG) + fmax(view->here->tier, view->there->tier);
        change->weight = FOR_COLD_ORDER * (1 + signs);
        change->leads = signs > 0 && !jt_pair_has_samples(view->pair);
    }
}

static bool is_sure(const View *view, const JtMethodChange *change)
{
    double least = view->pair->is_same_setup ? SURE_IN_SAME_SETUP : SURE;
    switch (change->kind) {
    case JT_CHANGE_INTERPRETED:
        return change->size >= least;
    case JT_CHANGE_TIER:
        return change->size >= least && view->run->shallow;
    case JT_CHANGE_TRAPS:
        return change->size >= least && !view->there->traps_estimated;
    case JT_CHANGE_INLINING:
        return change->size >= least && !view->pair->is_same_setup;
    default:
        return false;
    }
}

/* A method fares worse with a flag that holds it back, and without one that inlines it. */
static JtSide side_held_back(const JtOwnFlag *flag)
{
    bool helps = g_strcmp0(jt_row_text(flag->row, JT_FLAGS_EFFECT), JT_FLAGS_INLINED) == 0;
    return helps ? jt_other_side(flag->side) : flag->side;
}

static JtMethodChange judge_side(const JtPair *pair, const char *method, const JtOwnFlag *flag, JtSide side)
{
    View view = {.pair = pair, .run = pair->runs[side], .other_run = pair->runs[jt_other_side(side)]};
    view.here = jt_run_method(view.run, method);
    view.there = jt_run_method(view.other_run, method);
    JtMethodChange change = {.method = method, .side = side, .call = find_lost_call(&view)};
    if (flag && side_held_back(flag) == side)
        change.flag = flag;
    JtChangeKind order = find_order(&view, &change);
    view.least_errors = order == JT_UNCHANGED ? BEYOND_NOISE : BEYOND_NOISE_IF_NAMED;

    if (jt_pair_has_samples(pair))
        weigh_samples(&view, &change);
    change.leads = change.kind != JT_UNCHANGED;
    change.sure = is_sure(&view, &change);
    if (order != JT_UNCHANGED)
        weigh_order(&view, order, &change);
    else if (change.kind == JT_UNCHANGED && change.call)
        change.kind = JT_CHANGE_INLINING;
    return change;
}

JtMethodChange jt_method_change_judge(const JtPair *pair, const char *method)
{
    const JtOwnFlag *flag = jt_pair_flag_for(pair, method);
    JtMethodChange in_a = judge_side(pair, method, flag, JT_A);
    JtMethodChange in_b = judge_side(pair, method, flag, JT_B);
    return in_a.weight > in_b.weight || in_b.kind == JT_UNCHANGED ? in_a : in_b;
}

const char *jt_method_change_name(JtChangeKind kind)
{
    static const char *const names[] = {
        [JT_CHANGE_INTERPRETED] = "interpreted",
        [JT_CHANGE_TIER] = "tier",
        [JT_CHANGE_INLINING] = "inlining",
        [JT_CHANGE_APPEARS] = "appears",
        [JT_CHANGE_TRAPS] = "traps",
        [JT_CHANGE_BARRED] = "barred",
        [JT_CHANGE_FLAG] = "flag",
        [JT_CHANGE_SHARE] = "share",
        [JT_CHANGE_DISPLACED] = "displaced",
    };
    return names[kind];
}
