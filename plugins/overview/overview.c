/* The overview pane: the findings, and the verdict that follows from them. */
#include "core/collect/sample.h"
#include "core/model/method.h"
#include "core/model/overview_pane.h"
#include "core/model/targets_pane.h"
#include "plugins/overview/draw.h"
#include "plugins/overview/elsewhere.h"
#include "plugins/overview/engine.h"
#include "plugins/overview/jit_notes.h"
#include "plugins/overview/verdict.h"
#include "plugins/registry.h"

static const JtWord severity_words[] = {
    [JT_FINDING_CRITICAL] = {"critical", JT_STYLE_BAD},
    [JT_FINDING_WARNING] = {"warning", JT_STYLE_WARNING},
    [JT_FINDING_NOTE] = {JT_NOTE, JT_STYLE_DIM},
    {0},
};

static const JtColumn columns[] = {
    [JT_OVERVIEW_SEVERITY] = {"severity", "SEVERITY", JT_TEXT, .keep = 8, .words = severity_words, .ranked = true,
                              .caption = "Severity",
                              .help = "critical or warning for an alert, and note for what raises none"},
    [JT_OVERVIEW_RULE] = {"rule", "RULE", JT_TEXT, .keep = 9, .caption = "Rule", .help = "What kind of finding it is"},
    [JT_OVERVIEW_STATE] = {"state", "STATE", JT_TEXT, .unlisted = true,
                           .help = "firing, or resolved for an alert that is over"},
    [JT_OVERVIEW_EVIDENCE] = {"evidence", "EVIDENCE", JT_TEXT, .keep = 5, .caption = "Evidence",
                              .help = "What was seen, in figures"},
    [JT_OVERVIEW_ADVICE] = {"advice", "ADVICE", JT_TEXT, .keep = 4, .caption = "Advice", .help = "What to do next"},
    [JT_OVERVIEW_PANE] = {"pane", "PANE", JT_TEXT, .unlisted = true, .help = "The pane that has the row behind it"},
    [JT_OVERVIEW_ROW] = {"row", "ROW", JT_TEXT, .unlisted = true, .help = "That row's key"},
    [JT_OVERVIEW_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .unlisted = true,
                            .help = "The subject, if that is a method"},
    [JT_OVERVIEW_COMPILER] = {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .caption = "Compiler",
                              .help = "Which compiler, if one"},
    [JT_OVERVIEW_PEAK] = {"peak", "PEAK", JT_BYTES, .role = JT_ROLE_PEAK, .caption = "Memory of its compile",
                          .help = "The memory of its compile, if any"},
    [JT_OVERVIEW_SUBJECT] = {"subject", "SUBJECT", JT_TEXT, .keep = 9,
                             .help = "The method, thread, area or ring that it is about"},
};

static const JtSchema schema = {
    .id = "overview",
    .help = "The verdict, and the findings behind it",
    JT_COLUMNS(columns),
    .name = JT_OVERVIEW_SUBJECT,
    .sort = JT_UNSORTED,
    .fleeting = true,
};

/* The rows come from `conclude`, once the rules have run on these panes. */
static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, G_GNUC_UNUSED GError **error)
{
    for (const JtPlugin *const *needed = jt_overview_plugin.needs.panes; *needed; needed++)
        jt_sample_pane(sample, *needed);
    return jt_table_new(&schema);
}

/* The row behind an alert can go before the alert does, as that of a compile which has ended. */
static const char *method_of(const JtFinding *finding)
{
    if (finding->settles && g_strcmp0(jt_row_name(finding->row), finding->subject) != 0)
        return NULL; /* it was being compiled, but has nothing to do with the crash */
    if (finding->row)
        return jt_role_text(finding->row, JT_ROLE_METHOD);
    bool is_of_compile = g_strcmp0(finding->pane, jt_compiles_plugin.schema->id) == 0;
    return is_of_compile && strstr(finding->subject, "::") ? finding->subject : NULL;
}

static void add_row(JtTable *table, const JtFinding *finding, const JtTable *earlier)
{
    g_autofree char *key = g_strconcat(finding->rule, " ", finding->subject, NULL);
    const JtRow *known = jt_table_find(earlier, key);
    if (known && !finding->row && !finding->is_resolved) {
        jt_table_share(table, known); /* it was made from the row behind it */
        return;
    }
    const char *method = method_of(finding);
    bool is_about_method = g_strcmp0(method, finding->subject) == 0;
    g_autofree char *subject = is_about_method ? jt_method_without_signature(method) : g_strdup(finding->subject);
    JtRow *row = jt_table_add(table, key);
    jt_row_set_text(row, JT_OVERVIEW_SEVERITY, severity_words[finding->rank].text);
    jt_row_set_text(row, JT_OVERVIEW_RULE, finding->rule);
    jt_row_set_text(row, JT_OVERVIEW_STATE, finding->is_resolved ? "resolved" : "firing");
    jt_row_set_text(row, JT_OVERVIEW_EVIDENCE, finding->evidence);
    jt_row_set_text(row, JT_OVERVIEW_ADVICE, finding->advice);
    jt_row_set_text(row, JT_OVERVIEW_PANE, finding->pane);
    jt_row_set_text(row, JT_OVERVIEW_ROW, finding->key);
    jt_row_set_text(row, JT_OVERVIEW_METHOD, method);
    jt_row_set_text(row, JT_OVERVIEW_COMPILER, jt_role_text(finding->row, JT_ROLE_COMPILER));
    jt_row_set(row, JT_OVERVIEW_PEAK, jt_role_number(finding->row, JT_ROLE_PEAK));
    jt_row_set_text(row, JT_OVERVIEW_SUBJECT, subject);
}

/* So that a list of targets can show it, and sort by it. */
static void put_verdict_in_targets(JtSnapshot *snapshot)
{
    const JtTable *targets = jt_snapshot_pane(snapshot, jt_targets_plugin.schema);
    if (jt_table_length(targets) != 1)
        return;
    g_autoptr(JtRow) row = jt_row_copy(jt_table_row(targets, 0));
    jt_row_set_text(row, JT_TARGETS_VERDICT, jt_diagnosis_name(snapshot->diagnosis));
    jt_snapshot_put_pane(snapshot, jt_table_new_with_row(targets, row));
}

static void put_findings(JtSnapshot *snapshot, const GArray *findings, const JtTable *earlier)
{
    g_autoptr(JtTable) table = jt_table_new(&schema);
    for (guint i = 0; i < findings->len; i++)
        add_row(table, &g_array_index(findings, JtFinding, i), earlier);
    for (guint i = 0; i < jt_table_length(earlier); i++)
        if (g_strcmp0(jt_row_text(jt_table_row(earlier, i), JT_OVERVIEW_SEVERITY), JT_NOTE) == 0)
            jt_table_share(table, jt_table_row(earlier, i));
    if (table->rows->len == 0)
        table->reason = g_strdup("no finding");

    /* Where nothing could be read, that stays what the pane says. */
    const JtTable *before = jt_snapshot_pane(snapshot, &schema);
    if (table->rows->len > 0 || !before || !before->failed)
        jt_snapshot_put_pane(snapshot, g_steal_pointer(&table));
}

static void decide(JtSnapshot *snapshot, const JtSight *sight, const GArray *findings, const JtPlugin *const *plugins)
{
    g_clear_pointer(&snapshot->summary, g_free);
    snapshot->diagnosis = jt_decide_verdict(sight, findings, plugins, &snapshot->summary);
}

/* Whoever concluded first had every pane, and a client or a saved file may not. So its notes and its verdict stand,
 * unless an alert of the whole watch is to blame. */
static void conclude_again(JtSnapshot *snapshot, const JtPlugin *const *plugins, JtSpan span)
{
    JtSight sight = jt_sight_of(snapshot);
    g_autoptr(GArray) findings = jt_findings_new();
    jt_findings_add_alerts(findings, snapshot, plugins, span);
    jt_findings_sort(findings);
    bool is_settled = snapshot->diagnosis == JT_DIAGNOSIS_AT_FAULT && !snapshot->timeline;
    if (span == JT_WHOLE_WATCH && !is_settled && jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        decide(snapshot, &sight, findings, plugins);
    put_findings(snapshot, findings, jt_snapshot_pane(snapshot, &schema));
}

static void conclude_first(JtSnapshot *snapshot, const JtPlugin *const *plugins, JtSpan span)
{
    JtSight sight = jt_sight_of(snapshot);
    g_autoptr(GArray) findings = jt_findings_new();
    jt_findings_add_alerts(findings, snapshot, plugins, span);
    jt_add_jit_notes(findings, &sight);
    jt_add_engine_notes(findings, &sight);
    jt_add_other_notes(findings, &sight);
    jt_findings_sort(findings);
    decide(snapshot, &sight, findings, plugins);
    put_findings(snapshot, findings, NULL);
}

static void conclude(JtSnapshot *snapshot, const JtPlugin *const *plugins, JtSpan span)
{
    if (snapshot->diagnosis == JT_UNDIAGNOSED)
        conclude_first(snapshot, plugins, span);
    else
        conclude_again(snapshot, plugins, span);
    put_verdict_in_targets(snapshot);
}

const JtPlugin jt_overview_plugin = {
    .schema = &schema,
    .tab = {.key = "v", .rank = 2, .appeal = -1},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES | JT_OUTLIVES_TARGET | JT_BACKGROUND,
    .needs = {JT_PANES(&jt_targets_plugin, &jt_crash_plugin, &jt_memstat_plugin, &jt_compiles_plugin, &jt_deopts_plugin,
                       &jt_splits_plugin, &jt_rings_plugin, &jt_savers_plugin, &jt_threads_plugin, &jt_memory_plugin,
                       &jt_codecache_plugin, &jt_ceilings_plugin, &jt_interpreter_plugin, &jt_knobs_plugin,
                       &jt_flags_plugin)},
    .collect = collect,
    .conclude = conclude,
    .draw = JT_OVERVIEW_DRAWING,
};
