#include "core/target/fleet_tables.h"

#include "core/model/targets_pane.h"

/* `pane` is NULL before the first sample. */
static const char *access_without_data(const JtSnapshot *snapshot, const JtTable *pane)
{
    if (snapshot->state == JT_TARGET_GONE)
        return "gone";
    return pane ? "stale" : NULL;
}

/* An alert stands until it is known to be over, but "no alert" needs fresh figures. */
static void withdraw_all_clear(JtRow *row)
{
    if (jt_row_number(row, JT_TARGETS_ALERTS) != 0)
        return;
    jt_row_set_text(row, JT_TARGETS_VERDICT, NULL);
    jt_row_set_text(row, JT_TARGETS_SEVERITY, NULL);
    jt_row_set(row, JT_TARGETS_ALERTS, NAN);
}

static void add_overview_row(JtTable *overview, const JtSnapshot *snapshot)
{
    const JtSchema *schema = overview->schema;
    const JtRow *row = jt_snapshot_first_row(snapshot, schema);
    const JtTable *pane = jt_snapshot_pane(snapshot, schema);
    if (row && pane->state == JT_PANE_OK) {
        jt_table_share(overview, row);
        return;
    }
    g_autoptr(JtRow) made = row ? jt_row_copy(row) : jt_row_new(schema, snapshot->identity.id);
    jt_row_set_text(made, schema->name, snapshot->identity.name);
    jt_row_set(made, JT_TARGETS_PID, snapshot->identity.pid ? (double)snapshot->identity.pid : NAN);
    jt_row_set_text(made, JT_TARGETS_ACCESS, access_without_data(snapshot, pane));
    jt_row_set_text(made, JT_TARGETS_NOTE, pane ? pane->reason : NULL);
    withdraw_all_clear(made);
    jt_table_share(overview, made);
}

JtTable *jt_merge_overviews(const GPtrArray *members, const JtSchema *schema)
{
    JtTable *merged = jt_table_new(schema);
    for (guint i = 0; i < members->len; i++) {
        const JtMember *member = members->pdata[i];
        if (member->listed)
            add_overview_row(merged, member->snapshot);
    }
    return merged;
}

JtTable *jt_merge_panes(const GPtrArray *members, const JtSchema *schema)
{
    JtTable *merged = jt_table_new(schema);
    for (guint i = 0; i < members->len; i++) {
        const JtMember *member = members->pdata[i];
        if (!member->listed)
            continue;
        const JtTable *pane = jt_snapshot_pane(member->snapshot, schema);
        for (guint k = 0; k < jt_table_length(pane); k++)
            jt_table_share(merged, jt_table_row(pane, k));
    }
    return merged;
}
