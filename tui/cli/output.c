#include "tui/cli/output.h"

#include "core/model/method.h"
#include "core/model/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define BRIEF_ROWS 20
#define INNER_METHOD_WIDTH 48

bool jt_output_check(const JtOutput *output, GError **error)
{
    if (output->format == JT_FORMAT_CSV && output->selection.schemas->len != 1)
        return jt_fail(error, JT_ERROR_USAGE, "CSV holds one table: name exactly one pane with --pane");
    return jt_query_check(&output->selection.query, output->selection.schemas, error);
}

static void G_GNUC_PRINTF(1, 2) print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = jt_text_printable(line);
    puts(g_strchomp(printable));
}

/* A method in any column but the last would push the rest far out. */
static char *cell_text(const JtRow *row, int column)
{
    JtFigure scratch;
    const char *text = jt_row_display(row, column, &scratch);
    return row->schema->columns[column].unit == JT_METHOD && column != row->schema->name
               ? jt_method_shorten(text, INNER_METHOD_WIDTH)
               : g_strdup(text);
}

/* The columns to print as text, with the name last, and each one's width. */
static int choose_columns(const JtSchema *schema, const GPtrArray *rows, bool listing, int *order, int *widths)
{
    int count = 0;
    for (int column = 0; column < schema->width; column++) {
        int width = jt_text_width(schema->columns[column].title);
        bool filled = false;
        for (guint i = 0; i < rows->len; i++) {
            g_autofree char *text = cell_text(rows->pdata[i], column);
            width = MAX(width, jt_text_width(text));
            filled |= !jt_row_is_null(rows->pdata[i], column);
        }
        if (column != schema->name && schema->columns[column].keep &&
            (filled || !(listing || schema->columns[column].optional))) {
            order[count] = column;
            widths[count++] = width;
        }
    }
    order[count] = schema->name;
    widths[count] = 0;
    return count + 1;
}

static void print_table(const JtSchema *schema, const GPtrArray *rows, const JtOutput *output, int indent)
{
    g_autofree int *order = g_new(int, schema->width);
    g_autofree int *widths = g_new(int, schema->width);
    int count = choose_columns(schema, rows, output->listing, order, widths);
    for (guint i = 0; i <= rows->len; i++) {
        const JtRow *row = i ? rows->pdata[i - 1] : NULL;
        g_autoptr(GString) line = g_string_new(NULL);
        for (int k = 0; k < count; k++) {
            g_autofree char *text = row ? cell_text(row, order[k]) : g_strdup(schema->columns[order[k]].title);
            int padding = MAX(0, widths[k] - jt_text_width(text));
            bool left = jt_unit_is_text(schema->columns[order[k]].unit);
            g_string_append_printf(line, "%*s%s%*s  ", left ? 0 : padding, "", text, left ? padding : 0, "");
        }
        const char *note = jt_row_text(row, "note");
        print_line("%*s%s%s%s%s", indent, "", line->str, note ? "(" : "", note ? note : "", note ? ")" : "");
        for (guint k = 0; row && output->selection.detail && row->children && k < row->children->len; k++) {
            const JtTable *child = row->children->pdata[k];
            g_autoptr(GPtrArray) child_rows = jt_query_run(&(JtQuery){0}, child);
            print_table(child->schema, child_rows, output, indent + 8);
        }
    }
}

static void print_pane(const JtTable *pane, const JtOutput *output)
{
    JtQuery query = output->selection.query;
    query.top = !query.top && output->brief ? BRIEF_ROWS : query.top;
    g_autoptr(GPtrArray) rows = jt_query_run(&query, pane);
    g_autoptr(GString) title = g_string_new(pane->schema->id);
    if (rows->len != pane->rows->len)
        g_string_append_printf(title, ", %u of %u rows", rows->len, pane->rows->len);
    if (pane->state != JT_PANE_OK)
        g_string_append_printf(title, ", %s", jt_pane_state_name(pane->state));
    if (pane->reason)
        g_string_append_printf(title, ": %s", pane->reason);
    if (pane->partial)
        g_string_append_printf(title, " (%s)", pane->partial);
    print_line("%s", "");
    print_line("%s", title->str);
    if (rows->len)
        print_table(pane->schema, rows, output, 0);
}

static void print_alerts(const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        print_line("%s %s%s%s %s: %s", alert->until ? "resolved" : jt_severity_name(alert->severity),
                   jt_format_clock(alert->since).text, alert->until ? " to " : "",
                   alert->until ? jt_format_clock(alert->until).text : "", alert->rule, alert->message);
    }
}

/* What a file leaves out bears on "no alert", so that is said too. */
static void print_findings(const JtSnapshot *snapshot)
{
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    guint count = snapshot->alerts->len;
    print_line("%s: %s alert%s%s", who, count ? jt_format(JT_ID, count).text : "no", count > 1 ? "s" : "",
               snapshot->unread > 0 ? " in the part that was read" : "");
    if (snapshot->ending)
        print_line("%s", snapshot->ending);
    print_alerts(snapshot);
}

static void print_timeline(const JtTimeline *timeline)
{
    print_line("sample %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT ", recorded from %s to %s", timeline->number,
               timeline->samples, jt_format_timestamp(timeline->start).text, jt_format_timestamp(timeline->end).text);
    for (guint i = timeline->marks->len - MIN(timeline->marks->len, BRIEF_ROWS); i < timeline->marks->len; i++) {
        const JtMark *mark = &g_array_index(timeline->marks, JtMark, i);
        print_line("  %s %s: %s", jt_format_clock(mark->time).text, jt_mark_kinds[mark->kind], mark->text);
    }
}

static void print_target(const JtSnapshot *snapshot, const JtOutput *output)
{
    const JtIdentity *who = &snapshot->identity;
    g_autoptr(GString) absent = g_string_new(NULL);
    print_line("%s%s%s  %s %s  %s%s", who->pid ? jt_format(JT_ID, who->pid).text : "", who->pid ? " " : "", who->name,
               who->runtime ? who->runtime : "", who->version ? who->version : "", jt_format_clock(snapshot->time).text,
               snapshot->state == JT_TARGET_GONE ? "  gone" : "");
    if (snapshot->timeline && output->brief)
        print_timeline(snapshot->timeline);
    else if (snapshot->ending)
        print_line("%s", snapshot->ending);
    for (guint i = 0; i < output->selection.schemas->len; i++) {
        const JtSchema *schema = output->selection.schemas->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema->id);
        if (pane && (!output->brief || pane->state != JT_PANE_UNAVAILABLE))
            print_pane(pane, output);
        else if (pane)
            g_string_append_printf(absent, "%s%s", absent->len ? ", " : "", schema->id);
    }
    if (absent->len) {
        print_line("%s", "");
        print_line("unavailable: %s (--pane says why)", absent->str);
    }
    if (snapshot->alerts->len)
        print_line("%s", "");
    print_alerts(snapshot);
}

static void print_listing(const GPtrArray *snapshots, const JtOutput *output)
{
    const JtSchema *schema = output->selection.schemas->pdata[0];
    g_autoptr(JtTable) all = jt_table_new(schema);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[i], schema->id);
        for (guint k = 0; k < jt_table_length(pane); k++)
            jt_table_share(all, jt_table_row(pane, k));
    }
    g_autoptr(GPtrArray) rows = jt_query_run(&output->selection.query, all);
    if (rows->len)
        print_table(schema, rows, output, 0);
}

/* A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe. */
static void append_csv_text(GString *line, const char *text)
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

static GString *begin_csv_line(const JtSnapshot *snapshot, gint64 time)
{
    GString *line = g_string_new(jt_format_timestamp(time).text);
    append_csv_text(line,
                    snapshot->identity.pid ? jt_format(JT_ID, snapshot->identity.pid).text : snapshot->identity.name);
    return line;
}

static void print_csv_alerts(const GPtrArray *snapshots)
{
    puts("time,target,rule,severity,state,subject,message");
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        for (guint k = 0; k < snapshot->alerts->len; k++) {
            const JtAlert *alert = snapshot->alerts->pdata[k];
            const char *fields[] = {alert->rule, jt_severity_name(alert->severity),
                                    alert->until ? "resolved" : "firing", alert->subject, alert->message};
            g_autoptr(GString) line = begin_csv_line(snapshot, alert->since);
            for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
                append_csv_text(line, fields[field]);
            puts(line->str);
        }
    }
}

static void print_csv_row(const JtSnapshot *snapshot, const JtRow *row)
{
    g_autoptr(GString) line = begin_csv_line(snapshot, snapshot->time);
    for (int column = 0; column < row->schema->width; column++) {
        JtUnit unit = row->schema->columns[column].unit;
        if (jt_row_is_null(row, column))
            g_string_append_c(line, ',');
        else if (jt_unit_is_text(unit))
            append_csv_text(line, row->cells[column].text);
        else if (unit == JT_FLAG)
            g_string_append(line, row->cells[column].number != 0 ? ",true" : ",false");
        else
            g_string_append_printf(line, ",%.15g", row->cells[column].number);
    }
    puts(line->str);
}

static void print_csv(const GPtrArray *snapshots, const JtOutput *output)
{
    const JtSchema *schema = output->selection.schemas->pdata[0];
    for (int column = 0; !output->printed && column < schema->width; column++)
        printf("%s,%s%s", column ? "" : "time,target", schema->columns[column].id,
               column + 1 < schema->width ? "" : "\n");
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema->id);
        g_autoptr(GPtrArray) rows = pane ? jt_query_run(&output->selection.query, pane) : g_ptr_array_new();
        if (pane && pane->state != JT_PANE_OK && !pane->failed && !output->printed)
            jt_say("%s of %s: %s", schema->id, snapshot->identity.name, pane->reason);
        for (guint k = 0; k < rows->len; k++)
            print_csv_row(snapshot, rows->pdata[k]);
    }
}

bool jt_output_print(JtOutput *output, const GPtrArray *snapshots, GError **error)
{
    if (output->format == JT_FORMAT_JSON) {
        gint64 time = snapshots->len ? ((const JtSnapshot *)snapshots->pdata[0])->time : g_get_real_time();
        g_autoptr(json_t) document = jt_json_document(snapshots, time, &output->selection);
        g_autofree char *line = jt_json_line(document);
        puts(line);
    } else if (output->only_alerts && output->format == JT_FORMAT_CSV) {
        print_csv_alerts(snapshots);
    } else if (output->only_alerts) {
        for (guint i = 0; i < snapshots->len; i++)
            print_findings(snapshots->pdata[i]);
    } else if (output->format == JT_FORMAT_CSV) {
        print_csv(snapshots, output);
    } else if (output->listing) {
        print_listing(snapshots, output);
    } else {
        for (guint i = 0; i < snapshots->len; i++) {
            if (i || output->printed)
                print_line("%s", "");
            print_target(snapshots->pdata[i], output);
        }
    }
    output->printed++;
    return fflush(stdout) == 0 || jt_fail(error, JT_ERROR_FAILED, "cannot write the output: %s", g_strerror(errno));
}
