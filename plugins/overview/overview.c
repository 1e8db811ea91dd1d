/* The overview pane: the findings, and the verdict that follows from them. */
#include "core/collect/sample.h"
#include "core/model/text.h"
#include "plugins/overview/draw.h"
#include "plugins/overview/pane.h"
#include "plugins/registry.h"

static const JtWord severity_words[] = {
    {"critical", JT_STYLE_BAD}, {"warning", JT_STYLE_WARNING}, {JT_NOTE, JT_STYLE_DIM}, {0}};

static const JtColumn columns[] = {
    [JT_OVERVIEW_SEVERITY] = {"severity", "SEVERITY", JT_TEXT, .keep = 8, .words = severity_words,
                              .help = "critical or warning for an alert, and note for what raises none"},
    [JT_OVERVIEW_RULE] = {"rule", "RULE", JT_TEXT, .keep = 9, .help = "What kind of finding it is"},
    [JT_OVERVIEW_STATE] = {"state", "STATE", JT_TEXT, .help = "firing, or resolved for an alert that is over"},
    [JT_OVERVIEW_EVIDENCE] = {"evidence", "EVIDENCE", JT_TEXT, .keep = 5, .help = "What was seen, in figures"},
    [JT_OVERVIEW_ADVICE] = {"advice", "ADVICE", JT_TEXT, .keep = 4, .help = "What to do next"},
    [JT_OVERVIEW_PANE] = {"pane", "PANE", JT_TEXT, .help = "The pane that has the row behind it"},
    [JT_OVERVIEW_ROW] = {"row", "ROW", JT_TEXT, .help = "That row's key"},
    [JT_OVERVIEW_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD,
                            .help = "The subject, if that is a method"},
    [JT_OVERVIEW_COMPILER] = {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .help = "Which compiler, if one"},
    [JT_OVERVIEW_PEAK] = {"peak", "PEAK", JT_BYTES, .role = JT_ROLE_PEAK, .help = "The memory of its compile, if any"},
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

static void conclude(JtSnapshot *snapshot, G_GNUC_UNUSED const JtPlugin *const *plugins)
{
    JtTable *findings = jt_table_new(&schema);
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if (alert->until)
            continue;
        JtRow *row = jt_table_add(findings, jt_format(JT_ID, i).text);
        jt_row_set_text(row, JT_OVERVIEW_SEVERITY, jt_severity_name(alert->severity));
        jt_row_set_text(row, JT_OVERVIEW_RULE, alert->rule);
        jt_row_set_text(row, JT_OVERVIEW_EVIDENCE, alert->message);
        jt_row_set_text(row, JT_OVERVIEW_SUBJECT, alert->subject);
    }
    snapshot->diagnosis = findings->rows->len ? JT_DIAGNOSIS_AT_FAULT : JT_DIAGNOSIS_UNKNOWN;
    jt_set_text(&snapshot->summary, findings->rows->len ? "The JIT is at fault." : "No rule has fired.");
    jt_snapshot_put_pane(snapshot, findings);
}

const JtPlugin jt_overview_plugin = {
    .schema = &schema,
    .tab = {.key = "v", .rank = 2, .appeal = -1},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES | JT_OUTLIVES_TARGET,
    .needs = {JT_PANES(&jt_targets_plugin, &jt_memstat_plugin, &jt_compiles_plugin, &jt_deopts_plugin,
                       &jt_splits_plugin, &jt_rings_plugin, &jt_savers_plugin, &jt_threads_plugin, &jt_memory_plugin,
                       &jt_codecache_plugin, &jt_ceilings_plugin)},
    .collect = collect,
    .conclude = conclude,
    .draw = JT_OVERVIEW_DRAWING,
};
