#include "plugins/diff/judge.h"

#include "plugins/diff/effects.h"
#include "plugins/flags/pane.h"

#include <string.h>

/* Shares of all samples. With one JDK and the same flags, the order in which methods warm up explains much. */
#define SURE 0.05
#define SURE_IN_SAME_SETUP 0.25

/* Standard errors. Thousands of methods are tested, and samples are not independent, so the usual 2 would not do. */
#define BEYOND_NOISE 4.5
#define BEYOND_NOISE_IF_NAMED 2

/* The weights of an order, which is what the JVM has been told or has ruled for a method. Those of effects.c lie
 * between 0 and 3, and over 1 only for a cause. */
#define FOR_ORDER_WITH_EFFECT 4
#define FOR_ORDER_ALONE 1
#define FOR_ORDER_UNSEEN 0.9999
#define FOR_COLD_ORDER 1e-6

static const JtCallFacts *find_lost_call(const JtSideView *view)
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

/* One that holds here, and not there. That is no matter of chance. */
static JtChangeKind find_order(const JtSideView *view, const JtMethodChange *change)
{
    if (view->here->barred && !view->there->barred && (change->flag || view->there->tier == JT_TOP_TIER))
        return JT_CHANGE_BARRED;
    if (change->call && (change->flag || change->call->forbidden))
        return JT_CHANGE_INLINING;
    return change->flag ? JT_CHANGE_FLAG : JT_UNCHANGED;
}

/* Flight Recorder gives the time of a small method to its caller, inlined or not. So there it may be hot unseen. */
static bool may_be_hot_unseen(const JtSideView *view, const JtMethodChange *change)
{
    if (!jt_pair_has_samples(view->pair) || view->run->shallow)
        return false;
    if (change->call && *change->call->caller)
        return jt_share_here(view, jt_run_method(view->run, change->call->caller)->self) >= JT_HOT;
    if (!change->flag || !jt_flag_is_about_inlining(change->flag))
        return false;
    return !strchr(jt_row_text(change->flag->row, JT_FLAGS_METHODS), '*');
}

static void weigh_order(const JtSideView *view, JtChangeKind order, JtMethodChange *change)
{
    if (change->kind != JT_UNCHANGED) {
        change->weight += FOR_ORDER_WITH_EFFECT;
        change->sure = true;
        return;
    }
    change->kind = order;
    change->size = jt_heat(view);
    if (change->size >= JT_HOT) {
        change->weight = FOR_ORDER_ALONE + change->size;
        change->leads = true;
        change->sure = order != JT_CHANGE_FLAG && jt_pair_has_samples(view->pair);
    } else if (may_be_hot_unseen(view, change)) {
        change->weight = FOR_ORDER_UNSEEN;
        change->leads = true;
        change->unseen = true;
    } else {
        /* Of these, one that the JVM acted on comes first, and then one that it has compiled. */
        double signs = JT_TOP_TIER * (order != JT_CHANGE_FLAG) + fmax(view->here->tier, view->there->tier);
        change->weight = FOR_COLD_ORDER * (1 + signs);
        change->leads = signs > 0 && !jt_pair_has_samples(view->pair);
    }
}

static bool is_sure(const JtSideView *view, const JtMethodChange *change)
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

static JtMethodChange judge_side(const JtPair *pair, const char *method, const JtOwnFlag *flag, JtSide side)
{
    JtSideView view = {.pair = pair, .run = pair->runs[side], .other_run = pair->runs[jt_other_side(side)]};
    view.here = jt_run_method(view.run, method);
    view.there = jt_run_method(view.other_run, method);
    JtMethodChange change = {.method = method, .side = side, .call = find_lost_call(&view)};
    if (flag && jt_flag_side_held_back(flag) == side)
        change.flag = flag;
    JtChangeKind order = find_order(&view, &change);
    view.least_errors = order == JT_UNCHANGED ? BEYOND_NOISE : BEYOND_NOISE_IF_NAMED;

    if (jt_pair_has_samples(pair))
        jt_weigh_samples(&view, &change);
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
