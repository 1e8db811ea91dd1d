#include "plugins/diff/ranking.h"

#include <string.h>

#define MOST_LEADING 5
/* What is this much smaller than the first change is a detail beside it. */
#define LEAST_OF_FIRST 0.1
/* A change also moves samples into stubs and adapters, so others can lose more than it gains. */
#define DISPLACED_PER_GAIN 1.5

static int weightiest_first(const void *left, const void *right)
{
    const JtMethodChange *a = left;
    const JtMethodChange *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return strcmp(a->method, b->method);
}

static bool has_no_cause(const JtMethodChange *change)
{
    return (change->kind == JT_CHANGE_SHARE || change->kind == JT_CHANGE_APPEARS) && !change->sure;
}

/* Shares add up to one, so what the weightier changes gain on one side, other methods lose there. */
static void mark_displaced(GArray *changes)
{
    double gained[JT_SIDES] = {0};
    JtMethodChange *first[JT_SIDES] = {0};
    for (guint i = 0; i < changes->len; i++) {
        JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        JtSide other = jt_other_side(change->side);
        if (!change->leads)
            continue;
        if (!first[other] || !has_no_cause(change) || change->size > DISPLACED_PER_GAIN * gained[other]) {
            gained[change->side] += change->size;
            if (!first[change->side])
                first[change->side] = change;
            continue;
        }
        gained[other] -= change->size / DISPLACED_PER_GAIN;
        change->kind = JT_CHANGE_DISPLACED;
        change->leads = false;
        change->partner = first[other]->method;
        if (!first[other]->partner && *change->method != '(')
            first[other]->partner = change->method;
    }
}

static void shorten_lead(GArray *changes)
{
    int count = 0;
    double least = 0;
    for (guint i = 0; i < changes->len; i++) {
        JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        if (count == MOST_LEADING || (change->size < least && !change->sure))
            change->leads = false;
        if (change->leads && count++ == 0)
            least = LEAST_OF_FIRST * change->size;
    }
}

GArray *jt_method_changes_rank(const JtPair *pair, const GPtrArray *methods)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(JtMethodChange));
    for (guint i = 0; i < methods->len; i++) {
        JtMethodChange change = jt_method_change_judge(pair, methods->pdata[i]);
        if (change.kind != JT_UNCHANGED)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, weightiest_first);
    mark_displaced(changes);
    shorten_lead(changes);
    return changes;
}
