#include "plugins/profile/calls.h"

#define MOST_NEIGHBOURS 20

enum { SAMPLES, SHARE, METHOD };

static const JtColumn columns[] = {
    [SAMPLES] = {"samples", "SAMPLES", JT_COUNT, .keep = 9, .bar = true,
                 .help = "Samples with this call on their stack"},
    [SHARE] = {"share", "SHARE", JT_SHARE, .keep = 5, .help = "Of the samples with the method on their stack"},
    [METHOD] = {"method", "METHOD", JT_METHOD, .keep = 9, .help = "The other end of the call"},
};

const JtSchema jt_caller_schema = {
    .id = "callers",
    .help = "Its busiest callers",
    JT_COLUMNS(columns),
    .name = METHOD,
    .sort = SAMPLES,
};
const JtSchema jt_callee_schema = {
    .id = "callees",
    .help = "Its busiest callees",
    JT_COLUMNS(columns),
    .name = METHOD,
    .sort = SAMPLES,
};

typedef struct {
    guint32 caller, callee;
    double samples;
    const JtSampledStack *counted_in;
} Call;

static guint hash_call(const void *call)
{
    return ((const Call *)call)->caller * 0x9E3779B1U + ((const Call *)call)->callee;
}

static gboolean same_call(const void *left, const void *right)
{
    const Call *a = left;
    const Call *b = right;
    return a->caller == b->caller && a->callee == b->callee;
}

static int busiest_first(const void *left, const void *right)
{
    const Call *a = *(const Call *const *)left;
    const Call *b = *(const Call *const *)right;
    return (a->samples < b->samples) - (a->samples > b->samples);
}

static GPtrArray *count_calls(const JtSamples *samples)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_call, same_call);
    for (guint i = 0; i < samples->stacks->len; i++) {
        const JtSampledStack *stack = samples->stacks->pdata[i];
        for (int k = 1; k < stack->depth; k++) {
            Call like = {stack->frames[k], stack->frames[k - 1]};
            Call *call = g_hash_table_lookup(known, &like);
            if (!call) {
                g_ptr_array_add(calls, call = g_memdup2(&like, sizeof like));
                g_hash_table_add(known, call);
            }
            call->samples += call->counted_in == stack ? 0 : stack->count;
            call->counted_in = stack;
        }
    }
    g_ptr_array_sort(calls, busiest_first);
    return calls;
}

static void add_neighbour(const JtSamples *samples, JtTable *table, const JtSchema *schema, guint32 own, guint32 other,
                          double count)
{
    JtRow *parent = table->rows->pdata[own];
    JtTable *child = (JtTable *)jt_row_child(parent, schema);
    if (!child)
        jt_row_add_child(parent, child = jt_table_new(schema));
    if (child->rows->len >= MOST_NEIGHBOURS)
        return;
    JtRow *row = jt_table_add(child, jt_sampled_method(samples, other)->name);
    jt_row_set(row, SAMPLES, count);
    jt_row_set(row, SHARE, count / jt_sampled_method(samples, own)->total);
    jt_row_set_text(row, METHOD, jt_sampled_method(samples, other)->name);
}

void jt_profile_add_calls(const JtSamples *samples, JtTable *table)
{
    g_autoptr(GPtrArray) calls = count_calls(samples);
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        add_neighbour(samples, table, &jt_caller_schema, call->callee, call->caller, call->samples);
    }
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        add_neighbour(samples, table, &jt_callee_schema, call->caller, call->callee, call->samples);
    }
}
