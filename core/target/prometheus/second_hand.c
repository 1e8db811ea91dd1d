#include "core/target/prometheus/second_hand.h"

#include "core/model/overview_pane.h"
#include "core/model/targets_pane.h"

#define NOTE_RULE "second-hand"
#define NOTE_SUBJECT "Seen only through Prometheus"

static const JtSchema *overview_schema(const JtPlugin *const *plugins)
{
    while (!(*plugins)->conclude)
        plugins++;
    return (*plugins)->schema;
}

/* The verdict of a server stands. Where there is none, the figures that have come through are too few for one. */
static void conclude(JtSnapshot *snapshot, const JtTable *targets, const JtPlugin *const *plugins)
{
    if (snapshot->diagnosis == JT_UNDIAGNOSED) {
        const char *reason = targets->state != JT_PANE_OK ? targets->reason : "nobody has opened it at its server";
        snapshot->diagnosis = JT_DIAGNOSIS_UNKNOWN;
        g_free(snapshot->summary);
        snapshot->summary = g_strdup_printf("There is no verdict: %s.", reason);
    }
    jt_snapshot_put_pane(snapshot, jt_table_new(overview_schema(plugins)));
    jt_plugins_conclude(plugins, snapshot, JT_NOW);
    if (targets->partial) /* it says how old the scrape is */
        jt_snapshot_put_pane(
            snapshot, jt_table_new_with_note(jt_snapshot_pane(snapshot, overview_schema(plugins)), targets->partial));
}

static void add_finding(JtSnapshot *snapshot, const JtTable *before, const JtShortfall *shortfall)
{
    JtTable *findings = jt_table_new(before->schema);
    findings->partial = g_strdup(before->partial);
    for (guint i = 0; i < before->rows->len; i++)
        jt_table_share(findings, jt_table_row(before, i));
    JtRow *row = jt_table_add(findings, NOTE_RULE " " NOTE_SUBJECT);
    jt_row_set_text(row, JT_OVERVIEW_SEVERITY, JT_NOTE);
    jt_row_set_text(row, JT_OVERVIEW_RULE, NOTE_RULE);
    jt_row_set_text(row, JT_OVERVIEW_STATE, "firing");
    jt_row_set_text(row, JT_OVERVIEW_SUBJECT, NOTE_SUBJECT);
    jt_row_set_text(row, JT_OVERVIEW_EVIDENCE, shortfall->cause);
    jt_row_set_text(row, JT_OVERVIEW_ADVICE, shortfall->advice);
    jt_snapshot_put_pane(snapshot, findings);
}

static void put_note(JtSnapshot *snapshot, const JtSchema *schema, const char *note)
{
    const JtTable *targets = jt_snapshot_pane(snapshot, schema);
    if (jt_table_length(targets) != 1)
        return;
    g_autoptr(JtRow) row = jt_row_copy(jt_table_row(targets, 0));
    jt_row_set_text(row, JT_TARGETS_NOTE, note);
    jt_snapshot_put_pane(snapshot, jt_table_new_with_row(targets, row));
}

void jt_second_hand_complete(JtSnapshot *snapshot, guint32 panes, const JtShortfall *shortfall,
                             const JtPlugin *const *plugins)
{
    const JtSchema *overview = overview_schema(plugins);
    g_autoptr(JtTable) targets = jt_table_ref(snapshot->panes->pdata[0]);
    if (!jt_snapshot_pane(snapshot, overview))
        conclude(snapshot, targets, plugins);
    add_finding(snapshot, jt_snapshot_pane(snapshot, overview), shortfall);

    g_autofree char *why = g_strjoin("; ", shortfall->cause, shortfall->advice, NULL);
    g_autofree char *note = g_strconcat("seen only through Prometheus: ", why, NULL);
    put_note(snapshot, targets->schema, note);

    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, panes);
    g_autofree char *lack = g_strconcat("Prometheus has none of this, and ", why, NULL);
    if (targets->failed)
        jt_snapshot_fill_gaps(snapshot, schemas, targets->reason, JT_GAP_FAILED);
    else
        jt_snapshot_fill_gaps(snapshot, schemas, lack, shortfall->gap);
}
