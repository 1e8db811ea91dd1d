#include "plugins/diff/ranking.h"

#include "plugins/diff/judge.h"

#include <string.h>

#define MOST_LEADING 5
/* What is this much smaller than the first change is a detail beside it. */
#define LEAST_OF_FIRST 0.1
/* A change also moves samples into stubs and adapters, so others can lose more than it gains. */
#define DISPLACED_PER_GAIN 1.5
/* A smaller share takes too little from any one method to explain its fall. */
#define LEAST_TO_DISPLACE 0.1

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

static double gain_on(const GArray *changes, JtSide side)
{
    double gain = 0;
    for (guint i = 0; i < changes->len; i++) {
        const JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        if (change->leads && change->side == side)
            gain += change->size;
    }
    return gain;
}

/* Shares add up to one, so what is gained on the side of the first change, other methods lose there. */
static void mark_displaced(GArray *changes)
{
    JtMethodChange *first = &g_array_index(changes, JtMethodChange, 0);
    double room = DISPLACED_PER_GAIN * gain_on(changes, first->side);
    for (guint i = 1; i < changes->len; i++) {
        JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        bool is_explained = change->size <= room && first->size >= LEAST_TO_DISPLACE;
        if (change->side == first->side || !has_no_cause(change) || !is_explained)
            continue;
        room -= change->size;
        change->kind = JT_CHANGE_DISPLACED;
        change->leads = false;
        change->partner = first->method;
        if (!first->partner && *change->method != '(')
            first->partner = change->method;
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
    if (changes->len > 0)
        mark_displaced(changes);
    shorten_lead(changes);
    return changes;
}
