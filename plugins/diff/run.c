#include "plugins/diff/run.h"

#include "core/model/activity.h"
#include "plugins/deopts/pane.h"
#include "plugins/diff/names.h"
#include "plugins/inlining/pane.h"
#include "plugins/methods/pane.h"
#include "plugins/profile/pane.h"
#include "plugins/registry.h"

#include <string.h>

static void free_call(void *data)
{
    JtCallFacts *call = data;
    g_free(call->caller);
    g_free(call);
}

static void free_method(void *data)
{
    JtMethodFacts *method = data;
    g_clear_pointer(&method->calls, g_hash_table_unref);
    g_free(method);
}

static JtMethodFacts *method_of(JtRun *run, const JtRow *row)
{
    g_autofree char *name = jt_stable_name(jt_row_name(row));
    JtMethodFacts *method = g_hash_table_lookup(run->methods, name);
    if (!method) {
        method = g_new0(JtMethodFacts, 1);
        g_hash_table_insert(run->methods, g_steal_pointer(&name), method);
    }
    return method;
}

static double or_zero(const JtRow *row, int column)
{
    return fmax(jt_row_number(row, column), 0);
}

static void add_samples(JtRun *run, const JtRow *row)
{
    JtMethodFacts *method = method_of(run, row);
    double self = or_zero(row, JT_PROFILE_SELF);
    double interpreted = self * or_zero(row, JT_PROFILE_INTERPRETED);
    /* An older jittop did not count frames, so the method's own samples stand in. */
    double inlined = self * or_zero(row, JT_PROFILE_INLINED);
    double other_frame = fmax(jt_row_number(row, JT_PROFILE_OTHER_FRAME), inlined);
    if (other_frame > method->other_frame)
        method->host = jt_row_text(row, JT_PROFILE_INLINED_INTO);
    method->self += self;
    method->total += or_zero(row, JT_PROFILE_TOTAL);
    method->own_frame += fmax(jt_row_number(row, JT_PROFILE_OWN_FRAME), self - inlined);
    method->other_frame += other_frame;
    method->interpreted += interpreted;
    method->in_c1 += self * or_zero(row, JT_PROFILE_C1);
    run->samples += self;
    run->interpreted += interpreted;
    run->shallow |= jt_row_is_null(row, JT_PROFILE_TOTAL);
}

static void add_code(JtRun *run, const JtRow *row)
{
    JtMethodFacts *method = method_of(run, row);
    method->tier = fmax(method->tier, or_zero(row, JT_METHODS_TIER));
    method->code_size = fmax(method->code_size, or_zero(row, JT_METHODS_CODE_SIZE));
    if (!jt_row_is_null(row, JT_METHODS_BARRED))
        method->barred = jt_row_text(row, JT_METHODS_BARRED);
}

static void add_traps(JtRun *run, const JtRow *row)
{
    JtMethodFacts *method = method_of(run, row);
    method->traps += or_zero(row, JT_DEOPTS_TRAPS);
    method->traps_estimated |= jt_row_is_estimate(row, JT_DEOPTS_TRAPS);
    run->knows_traps |= !jt_row_is_null(row, JT_DEOPTS_TRAPS);
    if (!method->barred && g_strcmp0(jt_row_text(row, JT_DEOPTS_VERDICT), jt_verdicts[JT_CAPPED].text) == 0) {
        const char *reason = jt_row_text(row, JT_DEOPTS_REASON);
        method->barred = reason ? reason : "the compiler gave up";
    }
}

static JtCallFacts *call_of(JtRun *run, const JtRow *row)
{
    JtMethodFacts *callee = method_of(run, row);
    if (!callee->calls)
        callee->calls = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_call);
    const char *text = jt_row_text(row, JT_INLINING_CALLER);
    g_autofree char *caller = jt_stable_name(text ? text : "");
    JtCallFacts *call = g_hash_table_lookup(callee->calls, caller);
    if (!call) {
        call = g_new0(JtCallFacts, 1);
        call->caller = g_steal_pointer(&caller);
        g_hash_table_insert(callee->calls, call->caller, call);
    }
    return call;
}

static void add_call(JtRun *run, const JtRow *row)
{
    if (g_strcmp0(jt_row_text(row, JT_INLINING_COMPILER), "c1") == 0)
        return;
    JtCallFacts *call = call_of(run, row);
    const char *flag = jt_row_text(row, JT_INLINING_FLAG);
    if (jt_row_number(row, JT_INLINING_INLINED) > 0) {
        call->inlined = true;
    } else if (!call->forbidden) {
        call->refusal = jt_row_text(row, JT_INLINING_REASON);
        call->forbidden = flag && strstr(flag, "CompileCommand");
    }
}

static void add_pane(JtRun *run, const JtSnapshot *snapshot, const JtPlugin *plugin,
                     void (*add_row)(JtRun *run, const JtRow *row))
{
    const JtTable *pane = jt_snapshot_pane(snapshot, plugin->schema);
    for (guint i = 0; i < jt_table_length(pane); i++)
        add_row(run, jt_table_row(pane, i));
}

JtRun *jt_run_new(const GPtrArray *snapshots)
{
    JtRun *run = g_new0(JtRun, 1);
    run->snapshots = snapshots;
    run->methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_method);
    double most_samples = 0;
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        double earlier_samples = run->samples;
        add_pane(run, snapshot, &jt_profile_plugin, add_samples);
        add_pane(run, snapshot, &jt_methods_plugin, add_code);
        add_pane(run, snapshot, &jt_deopts_plugin, add_traps);
        add_pane(run, snapshot, &jt_inlining_plugin, add_call);
        const JtTable *deopts = jt_snapshot_pane(snapshot, jt_deopts_plugin.schema);
        run->knows_traps |= deopts && deopts->state == JT_PANE_OK && deopts->rows->len == 0 && !deopts->partial;
        if (!run->main || run->samples - earlier_samples > most_samples) {
            run->main = snapshot;
            most_samples = run->samples - earlier_samples;
        }
    }
    return run;
}

void jt_run_free(JtRun *run)
{
    g_hash_table_unref(run->methods);
    g_free(run);
}

const JtMethodFacts *jt_run_method(const JtRun *run, const char *name)
{
    static const JtMethodFacts unknown;
    const JtMethodFacts *method = g_hash_table_lookup(run->methods, name);
    return method ? method : &unknown;
}

const JtTable *jt_run_pane(const JtRun *run, const JtSchema *schema)
{
    const JtTable *pane = jt_snapshot_pane(run->main, schema);
    return pane && pane->state != JT_PANE_UNAVAILABLE ? pane : NULL;
}
