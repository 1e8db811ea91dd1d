#include "plugins/overview/engine.h"

#include "core/collect/alerts.h"
#include "core/model/targets_pane.h"
#include "core/runtime/guest.h"
#include "plugins/advice.h"
#include "plugins/deopts/pane.h"
#include "plugins/registry.h"

/* Warm-up cancels a few compiles of a call target, and then one succeeds. */
#define MANY_FAILURES 30
#define FAILURES_TO_A_COMPILE 4
/* The cap counts failed compiles too, and memory misses a few. */
#define NEAR_CAP 0.8

static const char *engine_of(const JtSight *sight)
{
    return jt_row_text(sight->target, JT_TARGETS_ENGINE);
}

static bool sees_compiles(const JtSight *sight)
{
    return !jt_row_is_null(sight->target, JT_TARGETS_ENGINE_ACCESS);
}

static bool sees_splits(const JtSight *sight)
{
    return jt_sight_pane(sight, jt_splits_plugin.schema) != NULL;
}

char *jt_gap_in_engine_compiles(const JtSight *sight)
{
    if (!engine_of(sight) || sees_compiles(sight))
        return NULL;
    if (!sight->is_file)
        return g_strdup("it runs Truffle, and jittop has seen none of its compiles");
    if (sees_splits(sight))
        return NULL;
    return g_strdup("Truffle ran in it, and this file does not name its call targets; give jittop the running JVM, a "
                    "flight recording or Truffle's log");
}

char *jt_gap_in_engine_splits(const JtSight *sight)
{
    if (!engine_of(sight) || sees_splits(sight))
        return NULL;
    return g_strdup("it runs Truffle, whose splits only a trace shows");
}

static void offer_recording(GArray *findings, const JtSight *sight)
{
    char *advice = jt_advise_recording_engine(sight->snapshot, "that");
    if (!advice)
        return;
    const char *unseen = "jittop has seen none of its compiles";
    if (sees_compiles(sight))
        unseen = "memory shows its compiles, but not why code is lost or given up on";
    JtFinding note = {
        .rule = "engine-unrecorded",
        .subject = engine_of(sight),
        .evidence = g_strdup(unseen),
        .advice = advice,
    };
    jt_findings_add_note(findings, note);
    g_array_index(findings, JtFinding, findings->len - 1).pane = jt_deopts_plugin.schema->id;
}

static void note_unseen_splits(GArray *findings, const JtSight *sight)
{
    const JtTable *splits = jt_snapshot_pane(sight->snapshot, jt_splits_plugin.schema);
    if (!splits || sees_splits(sight) || sight->is_file)
        return;
    g_autofree char *flags = jt_advice_engine_flags(sight->snapshot, jt_guest_split_trace);
    JtFinding note = {
        .rule = "splits-unseen",
        .subject = "Truffle's splits",
        .evidence = g_strdup("only its log shows them, and a running engine cannot start that"),
        .advice = g_strconcat("launch it with ", flags, NULL),
    };
    jt_findings_add_note(findings, note);
}

static bool keeps_failing(const JtRow *row)
{
    double failures = jt_row_number(row, JT_DEOPTS_FAILURES);
    return jt_deopts_is_call_target(row) && failures >= MANY_FAILURES &&
           failures >= FAILURES_TO_A_COMPILE * jt_row_number(row, JT_DEOPTS_COMPILES);
}

static void note_failures(GArray *findings, const JtRow *row)
{
    const char *given_up = jt_row_text(row, JT_DEOPTS_GIVEN_UP);
    const char *reason = jt_row_text(row, JT_DEOPTS_REASON);
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    JtFinding note = {.rule = "compile-failed", .subject = jt_row_name(row), .row = row};
    if (given_up) {
        note.evidence = g_strdup_printf("Truffle compiles it no more: %s", given_up);
        note.advice = g_strdup("if it is hot, simplify it, or report that failure to its language");
        note.gist = g_strdup_printf("Truffle has given up on %s", name);
    } else {
        note.evidence =
            g_strdup_printf("%.0f of its compiles have failed and been tried again: %s",
                            jt_row_number(row, JT_DEOPTS_FAILURES), reason ? reason : "no reason was given");
        note.advice = g_strdup("if that goes on, only a restart ends it");
        note.gist = g_strdup_printf("many compiles of %s have failed", name);
    }
    jt_findings_add_note(findings, note);
}

/* Memory does not show that Truffle has given up, and nor does a recording that began afterwards. */
static bool may_be_abandoned(const JtRow *row)
{
    bool is_near = jt_row_number(row, JT_DEOPTS_BUSIEST) >= NEAR_CAP * jt_row_number(row, JT_DEOPTS_CAP);
    return is_near && jt_row_number(row, JT_DEOPTS_ESTIMATED) > 0;
}

static void note_nearness_to_cap(GArray *findings, const JtRow *row)
{
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    JtFinding note = {
        .rule = "near-cap",
        .subject = jt_row_name(row),
        .row = row,
        .evidence = g_strdup_printf("it has been compiled at least %.0f times, and Truffle gives up after %.0f",
                                    jt_row_number(row, JT_DEOPTS_BUSIEST), jt_row_number(row, JT_DEOPTS_CAP)),
        .advice = g_strdup("if it has, only a restart undoes that; check it again soon after the next start"),
        .calls_for = JT_DIAGNOSIS_UNKNOWN,
        .is_past_telling = true,
        .gist = g_strdup_printf("%s was recompiled so often that Truffle may have given up on it", name),
    };
    jt_findings_add_note(findings, note);
}

static void note_failed_call_targets(GArray *findings, const JtSight *sight)
{
    const JtTable *deopts = jt_sight_pane(sight, jt_deopts_plugin.schema);
    guint most = findings->len + JT_ALERTS_A_RULE;
    for (guint i = 0; i < jt_table_length(deopts) && findings->len < most; i++) {
        const JtRow *row = jt_table_row(deopts, i);
        bool has_failed = !jt_row_is_null(row, JT_DEOPTS_GIVEN_UP) || keeps_failing(row);
        if (!(has_failed || may_be_abandoned(row)) || jt_findings_have_subject(findings, jt_row_name(row)))
            continue;
        if (has_failed)
            note_failures(findings, row);
        else
            note_nearness_to_cap(findings, row);
    }
}

void jt_add_engine_notes(GArray *findings, const JtSight *sight)
{
    if (!engine_of(sight))
        return;
    note_failed_call_targets(findings, sight);
    offer_recording(findings, sight);
    note_unseen_splits(findings, sight);
}
