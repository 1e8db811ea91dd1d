#include "tui/cli/csv.h"

#include "core/model/census.h"
#include "core/model/text.h"
#include "tui/process/say.h"

#include <stdio.h>
#include <string.h>

/* A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe. */
static void append_text(GString *line, const char *text)
{
    g_autofree char *printable = jt_text_printable(text ? text : "");
    g_autoptr(GString) field = g_string_new(printable);
    char first = printable[strspn(printable, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    bool quoted = strpbrk(field->str, ",;\"") != NULL;
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(line, quoted ? ",\"%s\"" : ",%s", field->str);
}

/* A pid or a name alone would fit many of a Prometheus's JVMs. */
static char *name_target(const JtSnapshot *snapshot)
{
    if (jt_snapshot_is_only_listed(snapshot))
        return jt_snapshot_describe(snapshot);
    return g_strdup(snapshot->identity.pid ? jt_format(JT_ID, snapshot->identity.pid).text : snapshot->identity.name);
}

static GString *begin_line(const JtSnapshot *snapshot, gint64 time)
{
    GString *line = g_string_new(jt_format_timestamp(time).text);
    g_autofree char *target = name_target(snapshot);
    append_text(line, target);
    return line;
}

void jt_csv_print_alerts(const GPtrArray *snapshots)
{
    puts("time,target,rule,severity,state,subject,message");
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        for (guint k = 0; k < snapshot->alerts->len; k++) {
            const JtAlert *alert = snapshot->alerts->pdata[k];
            const char *fields[] = {alert->rule, jt_severity_name(alert->severity),
                                    alert->until ? "resolved" : "firing", alert->subject, alert->message};
            g_autoptr(GString) line = begin_line(snapshot, alert->since);
            for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
                append_text(line, fields[field]);
            puts(line->str);
        }
    }
}

/* The indexes of the columns, as ints: the oldest first, so that a new one moves no other. */
static GArray *order_columns(const JtSchema *schema)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int added = 0; (int)order->len < schema->width; added++)
        for (int column = 0; column < schema->width; column++)
            if (schema->columns[column].added == added)
                g_array_append_val(order, column);
    return order;
}

/* Each has a comma before it. */
static void append_ids(GString *line, const JtSchema *schema)
{
    g_autoptr(GArray) order = order_columns(schema);
    for (guint i = 0; i < order->len; i++)
        g_string_append_printf(line, ",%s", schema->columns[g_array_index(order, int, i)].id);
}

/* So has each of these. */
static void append_cells(GString *line, const JtRow *row)
{
    g_autoptr(GArray) order = order_columns(row->schema);
    for (guint i = 0; i < order->len; i++) {
        int column = g_array_index(order, int, i);
        JtUnit unit = row->schema->columns[column].unit;
        if (jt_row_is_null(row, column))
            g_string_append_c(line, ',');
        else if (jt_unit_is_text(unit))
            append_text(line, row->cells[column].text);
        else if (unit == JT_FLAG)
            g_string_append(line, row->cells[column].number != 0 ? ",true" : ",false");
        else
            g_string_append_printf(line, ",%.15g", row->cells[column].number);
    }
}

static void print_row(const JtSnapshot *snapshot, const JtRow *row)
{
    g_autoptr(GString) line = begin_line(snapshot, snapshot->time);
    append_cells(line, row);
    puts(line->str);
}

static void print_heading(const JtSchema *schema)
{
    g_autoptr(GString) line = g_string_new("time,target");
    append_ids(line, schema);
    puts(line->str);
}

void jt_csv_print_pane(const GPtrArray *snapshots, const JtSelection *selection, int earlier_samples)
{
    const JtSchema *schema = selection->schemas->pdata[0];
    if (!earlier_samples)
        print_heading(schema);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema);
        if (!pane)
            continue;
        if (!earlier_samples && pane->state != JT_PANE_OK && !pane->failed && !jt_snapshot_is_only_listed(snapshot))
            jt_say("%s of %s: %s", schema->id, snapshot->identity.name, pane->reason);
        g_autoptr(GPtrArray) rows = jt_query_run(&selection->query, pane);
        for (guint k = 0; k < rows->len; k++)
            print_row(snapshot, rows->pdata[k]);
    }
}

void jt_csv_print_table(const JtTable *table)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    append_ids(heading, table->schema);
    puts(heading->str + strlen(","));
    for (guint i = 0; i < table->rows->len; i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        append_cells(line, jt_table_row(table, i));
        puts(line->str + strlen(","));
    }
}
