#include "tui/cli/output.h"

#include "core/model/census.h"
#include "core/model/targets_pane.h"
#include "core/target/snapshot_list.h"
#include "plugins/registry.h"
#include "tui/cli/csv.h"
#include "tui/cli/fleet_output.h"
#include "tui/cli/text_table.h"
#include "tui/process/say.h"
#include "tui/report/findings.h"
#include "tui/report/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BRIEF_ROWS 20
#define NARROWEST_PROSE 40
#define WIDEST_PROSE 120

int jt_output_prose_width(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_col == 0)
        return JT_NO_WRAPPING;
    return CLAMP(size.ws_col, NARROWEST_PROSE, WIDEST_PROSE);
}

bool jt_output_check(const JtOutput *output, GError **error)
{
    if (output->format == JT_FORMAT_CSV && output->selection.schemas->len != 1)
        return jt_fail(error, JT_ERROR_USAGE, "CSV holds one table: name exactly one pane with --pane");
    return jt_query_check(&output->selection.query, output->selection.schemas, error);
}

static void print_table(const JtSchema *schema, const GPtrArray *rows, const JtOutput *output)
{
    JtTableStyle style = {.only_filled = output->listing, .children = output->selection.detail > 0};
    jt_print_table(schema, rows, style);
}

/* Evidence and advice are too long for a table's cells. */
static void print_overview(const JtSnapshot *snapshot, const GPtrArray *findings)
{
    g_autoptr(JtPage) page = jt_page_new();
    jt_add_verdict(page, snapshot);
    for (guint i = 0; i < findings->len; i++)
        jt_add_finding(page, findings->pdata[i]);
    g_autofree char *text = jt_page_as_text(page, jt_output_prose_width());
    fputs(text, stdout);
}

static void print_pane(const JtSnapshot *snapshot, const JtTable *pane, const JtOutput *output)
{
    JtQuery query = output->selection.query;
    if (output->brief && !query.top)
        query.top = BRIEF_ROWS;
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
    putchar('\n');
    jt_print_line("%s", title->str);
    if (pane->schema == jt_overview_plugin.schema)
        print_overview(snapshot, rows);
    else if (rows->len)
        print_table(pane->schema, rows, output);
}

/* Of such a file, as of a thread dump that shows no compiler, "no alert" would only mean that no rule could run. */
static bool is_opaque_file(const JtSnapshot *snapshot)
{
    const JtRow *target = jt_snapshot_first_row(snapshot, jt_targets_plugin.schema);
    if (snapshot->diagnosis != JT_DIAGNOSIS_UNKNOWN || !jt_target_row_is_file(target))
        return false;
    for (const JtPlugin *const *plugin = jt_plugins; *plugin; plugin++) {
        const JtTable *pane = jt_snapshot_pane(snapshot, (*plugin)->schema);
        if ((*plugin)->needs.events && (*plugin)->rules && pane && pane->state == JT_PANE_OK)
            return false;
    }
    return true;
}

/* What a file leaves out bears on "no alert", and so does a verdict that is not all clear. So those are said too. */
static void print_findings(const JtSnapshot *snapshot)
{
    g_autofree char *who = jt_snapshot_describe(snapshot);
    guint count = snapshot->alerts->len;
    const char *damage = jt_row_text(jt_snapshot_first_row(snapshot, jt_targets_plugin.schema), JT_TARGETS_DAMAGE);
    const char *scope = snapshot->unread > 0 || damage ? " in the part that was read" : "";
    if (count)
        jt_print_line("%s: %u alert%s%s", who, count, count > 1 ? "s" : "", scope);
    else if (damage)
        jt_print_line("%s: read only in part, so nothing is ruled out", who);
    else if (is_opaque_file(snapshot))
        jt_print_line("%s: too little to tell, so nothing is ruled out", who);
    else
        jt_print_line("%s: no alert%s", who, scope);
    bool is_in_doubt = snapshot->diagnosis == JT_DIAGNOSIS_UNKNOWN || snapshot->diagnosis == JT_DIAGNOSIS_AT_FAULT;
    if (damage && fflush(stdout) == 0)
        jt_say("%s: %s", who, damage);
    else if (count == 0 && is_in_doubt && fflush(stdout) == 0)
        jt_say("%s: %s", who, snapshot->summary);
    if (snapshot->ending)
        jt_print_line("%s", snapshot->ending);
    jt_print_alerts(snapshot);
}

static void print_timeline(const JtTimeline *timeline)
{
    jt_print_line("sample %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT ", recorded from %s to %s", timeline->number,
                  timeline->samples, jt_format_timestamp(timeline->start).text,
                  jt_format_timestamp(timeline->end).text);
    for (guint i = timeline->marks->len - MIN(timeline->marks->len, BRIEF_ROWS); i < timeline->marks->len; i++) {
        const JtMark *mark = &g_array_index(timeline->marks, JtMark, i);
        jt_print_line("  %s %s: %s", jt_format_clock(mark->time).text, jt_mark_kinds[mark->kind], mark->text);
    }
}

static void print_heading(const JtSnapshot *snapshot)
{
    const JtIdentity *who = &snapshot->identity;
    g_autoptr(GString) line = g_string_new(NULL);
    if (who->pid)
        g_string_append_printf(line, "%s ", jt_format(JT_ID, who->pid).text);
    const char *runtime = who->runtime ? who->runtime : "";
    const char *version = who->version ? who->version : "";
    g_string_append_printf(line, "%s  %s %s  %s", who->name, runtime, version, jt_format_clock(snapshot->time).text);
    if (snapshot->state == JT_TARGET_GONE)
        g_string_append(line, "  gone");
    jt_print_line("%s", line->str);
}

static void print_target(const JtSnapshot *snapshot, const JtOutput *output)
{
    g_autoptr(GString) absent = g_string_new(NULL);
    print_heading(snapshot);
    if (snapshot->timeline && output->brief)
        print_timeline(snapshot->timeline);
    else if (snapshot->ending)
        jt_print_line("%s", snapshot->ending);
    for (guint i = 0; i < output->selection.schemas->len; i++) {
        const JtSchema *schema = output->selection.schemas->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema);
        if (pane && (!output->brief || pane->state != JT_PANE_UNAVAILABLE))
            print_pane(snapshot, pane, output);
        else if (pane)
            g_string_append_printf(absent, "%s%s", absent->len ? ", " : "", schema->id);
    }
    if (absent->len) {
        putchar('\n');
        jt_print_line("unavailable: %s (--pane says why)", absent->str);
    }
    if (snapshot->alerts->len)
        putchar('\n');
    jt_print_alerts(snapshot);
}

static void print_listing(const GPtrArray *snapshots, const JtOutput *output)
{
    const JtSchema *schema = output->selection.schemas->pdata[0];
    g_autoptr(JtTable) all = jt_table_new(schema);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[i], schema);
        for (guint k = 0; k < jt_table_length(pane); k++)
            jt_table_share(all, jt_table_row(pane, k));
    }
    g_autoptr(GPtrArray) rows = jt_query_run(&output->selection.query, all);
    if (rows->len)
        print_table(schema, rows, output);
}

static void print_text(const GPtrArray *snapshots, const JtOutput *output)
{
    if (output->only_alerts) {
        for (guint i = 0; i < snapshots->len; i++)
            print_findings(snapshots->pdata[i]);
    } else if (output->listing) {
        print_listing(snapshots, output);
    } else {
        for (guint i = 0; i < snapshots->len; i++) {
            if (i || output->printed)
                putchar('\n');
            print_target(snapshots->pdata[i], output);
        }
    }
}

static void print_fleet(const GPtrArray *listed, const GPtrArray *chosen, const JtOutput *output)
{
    if (output->only_alerts)
        jt_print_fleet_alerts(chosen);
    else if (output->listing)
        jt_print_fleet_table(chosen, jt_targets_plugin.schema);
    else
        jt_print_fleet_pane(listed, chosen, jt_targets_plugin.schema);
}

static void print_json(const GPtrArray *snapshots, const JtSelection *selection)
{
    const JtSnapshot *first = snapshots->len ? snapshots->pdata[0] : NULL;
    gint64 time = first ? first->time : g_get_real_time();
    GString *document = jt_json_document_begin(time);
    for (guint i = 0; i < snapshots->len; i++)
        jt_json_document_add(document, jt_json_snapshot(snapshots->pdata[i], selection));
    g_autofree char *line = jt_json_document_end(document);
    fputs(line, stdout);
}

static void print_data(const GPtrArray *snapshots, const JtOutput *output)
{
    if (output->format == JT_FORMAT_JSON)
        print_json(snapshots, &output->selection);
    else if (output->only_alerts)
        jt_csv_print_alerts(snapshots);
    else
        jt_csv_print_pane(snapshots, &output->selection, output->printed);
}

/* The query goes across the JVMs that a Prometheus lists, which have one row each. A check tells of all. */
static GPtrArray *choose_listed(const GPtrArray *listed, const JtOutput *output)
{
    JtQuery query = output->only_alerts ? (JtQuery){0} : output->selection.query;
    if (output->brief && output->format == JT_FORMAT_TEXT && !query.top)
        query.top = BRIEF_ROWS;
    return jt_snapshots_query_listed(listed, jt_targets_plugin.schema, query);
}

bool jt_output_print(JtOutput *output, const GPtrArray *snapshots, GError **error)
{
    g_autoptr(GPtrArray) others = jt_snapshots_not_listed(snapshots);
    g_autoptr(GPtrArray) listed = jt_snapshots_listed(snapshots);
    g_autoptr(GPtrArray) chosen = choose_listed(listed, output);
    if (output->format == JT_FORMAT_TEXT) {
        print_text(others, output);
        if (listed->len && (others->len || output->printed))
            putchar('\n');
        if (listed->len)
            print_fleet(listed, chosen, output);
    } else {
        g_ptr_array_extend(others, chosen, NULL, NULL);
        print_data(others, output);
    }
    output->printed++;
    return jt_output_flush(error);
}

bool jt_output_flush(GError **error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return jt_fail(error, JT_ERROR_FAILED, "cannot write the output: %s", g_strerror(errno));
    return true;
}
