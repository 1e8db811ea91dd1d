#include "plugins/diff/comparison.h"

#include "core/model/error.h"
#include "core/model/query.h"
#include "plugins/diff/measures.h"
#include "plugins/diff/names.h"
#include "plugins/diff/pane.h"
#include "plugins/diff/ranking.h"
#include "plugins/diff/runs_pane.h"
#include "plugins/diff/summary.h"
#include "plugins/diff/wording.h"
#include "plugins/registry.h"

#include <string.h>

/* An unchanged method with this share of the samples still comes before cold ones. */
#define SHOWN_SHARE 0.02

const JtPlugin *const jt_explaining_panes[] = {&jt_profile_plugin, &jt_inlining_plugin, &jt_warmup_plugin,
                                               &jt_flags_plugin, NULL};

static bool mentions(const char *gate, const char *const *words)
{
    for (; gate && *words; words++)
        if (strcasestr(gate, *words))
            return true;
    return false;
}

static bool check_gate(const JtPair *pair, const char *gate, GError **error)
{
    static const char *const of_samples[] = {"share_", "interpreted_", "inlined_", "sure=", NULL};
    static const char *const of_inlining[] = {"inlined_", NULL};
    static const char *const of_traps[] = {"traps_", NULL};
    for (JtSide side = JT_A; side < JT_SIDES; side++) {
        const JtRun *run = pair->runs[side];
        const char *lacking = NULL;
        if (run->samples == 0 && mentions(gate, of_samples))
            lacking = "samples";
        else if (run->shallow && mentions(gate, of_inlining))
            lacking = "stacks";
        else if (!run->knows_traps && mentions(gate, of_traps))
            lacking = "count of traps";
        if (lacking)
            return jt_fail(error, JT_ERROR_FAILED, "--fail-if cannot be judged: %s has no %s", jt_side_name(side),
                           lacking);
    }
    return true;
}

/* The stable names of all methods that a run knows, or that a flag of one side spells out. */
static GPtrArray *list_methods(const JtPair *pair)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    for (JtSide side = JT_A; side < JT_SIDES; side++) {
        g_hash_table_iter_init(&each, pair->runs[side]->methods);
        for (void *name = NULL; g_hash_table_iter_next(&each, &name, NULL);)
            g_hash_table_add(names, g_strdup(name));
    }
    for (guint i = 0; i < pair->own_flags->len; i++) {
        const JtPattern *pattern = g_array_index(pair->own_flags, JtOwnFlag, i).methods;
        g_autofree char *text = pattern ? jt_pattern_display(pattern) : NULL;
        if (text && !strchr(text, '*'))
            g_hash_table_add(names, jt_stable_name(text));
    }
    GPtrArray *methods = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_iter_init(&each, names);
    for (void *name = NULL; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(methods, g_strdup(name));
    return methods;
}

static void add_busy_methods(JtDiffRows *rows, const JtPair *pair, const GPtrArray *methods)
{
    for (guint i = 0; i < methods->len; i++) {
        for (JtSide side = JT_A; side < JT_SIDES; side++) {
            const JtMethodFacts *method = jt_run_method(pair->runs[side], methods->pdata[i]);
            if (method->own_frame + method->other_frame + method->traps > 0)
                jt_diff_row_named(rows, methods->pdata[i]);
        }
    }
}

static void describe_side(JtRow *row, const JtPair *pair, JtSide side)
{
    const JtRun *run = pair->runs[side];
    const JtMethodFacts *method = jt_run_method(run, row->key);
    double samples = jt_pair_samples_of(pair, method);
    int offset = (int)side;
    jt_row_set(row, JT_DIFF_SHARE_A + offset, samples / run->samples);
    jt_row_set(row, JT_DIFF_INTERPRETED_A + offset, method->interpreted / samples);
    if (!run->shallow)
        jt_row_set(row, JT_DIFF_INLINED_A + offset, method->other_frame / (method->own_frame + method->other_frame));
    if (method->tier > 0)
        jt_row_set(row, JT_DIFF_TIER_A + offset, method->tier);
    if (run->knows_traps) {
        jt_row_set(row, JT_DIFF_TRAPS_A + offset, method->traps);
        jt_row_set(row, JT_DIFF_TRAPS_ESTIMATED,
                   method->traps_estimated || jt_row_number(row, JT_DIFF_TRAPS_ESTIMATED) > 0);
    }
}

static void describe_method(JtRow *row, const JtPair *pair)
{
    describe_side(row, pair, JT_A);
    describe_side(row, pair, JT_B);
    jt_row_set(row, JT_DIFF_SHARE_CHANGE, jt_row_number(row, JT_DIFF_SHARE_B) - jt_row_number(row, JT_DIFF_SHARE_A));
    jt_row_set(row, JT_DIFF_TRAPS_CHANGE, jt_row_number(row, JT_DIFF_TRAPS_B) - jt_row_number(row, JT_DIFF_TRAPS_A));
}

static void describe_change(JtRow *row, const JtPair *pair, const JtMethodChange *change)
{
    g_autofree char *why = jt_method_change_explain(pair, change);
    jt_row_set_text(row, JT_DIFF_KIND, jt_method_change_name(change->kind));
    if (change->kind != JT_CHANGE_DISPLACED)
        jt_row_set_text(row, JT_DIFF_WORSE_IN, jt_side_name(change->side));
    jt_row_set_text(row, JT_DIFF_WHY, why);
    jt_row_set(row, JT_DIFF_LEADS, change->leads);
    jt_row_set(row, JT_DIFF_SURE, change->sure);
}

static void give_next_rank(JtRow *row, int *ranked)
{
    if (jt_row_is_null(row, JT_DIFF_RANK))
        jt_row_set(row, JT_DIFF_RANK, ++*ranked);
}

static void rank_by(JtTable *table, int column, double least, int *ranked)
{
    g_autoptr(GPtrArray) sorted = jt_rows_filter(table, NULL);
    jt_rows_sort(sorted, column, false);
    for (guint i = 0; i < sorted->len && !(jt_row_number(sorted->pdata[i], column) < least); i++)
        give_next_rank(sorted->pdata[i], ranked);
}

static void rank_rows(JtDiffRows *rows, const JtPair *pair, const GArray *changes)
{
    int ranked = 0;
    for (guint i = 0; i < changes->len; i++) {
        const JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        if (change->leads)
            give_next_rank(jt_diff_row_named(rows, change->method), &ranked);
    }
    for (guint i = 0; i < changes->len; i++) {
        const JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        if (change->weight > 0)
            give_next_rank(jt_diff_row_named(rows, change->method), &ranked);
    }
    if (jt_pair_has_samples(pair)) {
        rank_by(rows->table, JT_DIFF_SHARE_B, SHOWN_SHARE, &ranked);
        rank_by(rows->table, JT_DIFF_SHARE_A, SHOWN_SHARE, &ranked);
    }
    rank_by(rows->table, JT_DIFF_IMPACT, 0, &ranked);
}

static JtSnapshot *snapshot_of(const JtPair *pair)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (JtSide side = JT_A; side < JT_SIDES; side++) {
        const JtIdentity *who = &pair->runs[side]->main->identity;
        g_autofree char *run = g_strjoin(" ", who->name, who->version, NULL);
        g_string_append_printf(name, "%s%s: %s", name->len ? ", " : "", jt_side_name(side), run);
    }
    JtIdentity identity = {.id = (char *)"diff", .name = name->str};
    return jt_snapshot_new(&identity, JT_TARGET_FILE, g_get_real_time());
}

JtSnapshot *jt_compare(const GPtrArray *before, const GPtrArray *after, const char *gate, GError **error)
{
    g_autoptr(JtPair) pair = jt_pair_new(before, after);
    g_auto(JtDiffRows) rows;
    jt_diff_rows_init(&rows);
    int measures = jt_measures_compare(&rows, pair, gate, error);
    if (measures < 0 || !check_gate(pair, gate, error))
        return NULL;
    g_autoptr(GPtrArray) methods = list_methods(pair);
    g_autoptr(GArray) changes = jt_method_changes_rank(pair, methods);
    if (measures == 0 && changes->len == 0 && !jt_pair_has_samples(pair))
        return jt_fail_null(error, JT_ERROR_FAILED, "there is nothing to compare: %s", rows.table->partial);

    add_busy_methods(&rows, pair, methods);
    for (guint i = 0; i < changes->len; i++) {
        const JtMethodChange *change = &g_array_index(changes, JtMethodChange, i);
        describe_change(jt_diff_row_named(&rows, change->method), pair, change);
    }
    for (guint i = 0; i < rows.table->rows->len; i++)
        describe_method(rows.table->rows->pdata[i], pair);
    rank_rows(&rows, pair, changes);

    JtSnapshot *snapshot = snapshot_of(pair);
    snapshot->summary = jt_method_changes_sum_up(pair, changes);
    jt_snapshot_put_pane(snapshot, jt_table_ref(rows.table));
    jt_snapshot_put_pane(snapshot, jt_runs_table_new(pair));
    return snapshot;
}
