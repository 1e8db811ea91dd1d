#include "tui/cli/diff_output.h"

#include "plugins/diff/pane.h"
#include "plugins/diff/runs_pane.h"
#include "tui/cli/text_table.h"

#include <errno.h>
#include <stdio.h>

static void print_lead(const JtTable *pane)
{
    g_autoptr(GPtrArray) leading = jt_query_run(&(JtQuery){.filter = "leads=yes"}, pane);
    for (guint i = 0; i < leading->len; i++) {
        const JtRow *row = leading->pdata[i];
        jt_print_line("%2u. %s", i + 1, jt_row_name(row));
        g_auto(GStrv) clauses = g_strsplit(jt_row_text(row, JT_DIFF_WHY), "; ", 0);
        for (char **clause = clauses; *clause; clause++)
            jt_print_line("      %s", *clause);
    }
}

static void print_pane(const JtTable *pane, const JtQuery *query)
{
    g_autoptr(GPtrArray) rows = jt_query_run(query, pane);
    g_autoptr(GString) title = g_string_new(pane->schema->id);
    if (rows->len != pane->rows->len)
        g_string_append_printf(title, ", %u of %u rows", rows->len, pane->rows->len);
    if (pane->partial)
        g_string_append_printf(title, " (%s)", pane->partial);
    putchar('\n');
    jt_print_line("%s", title->str);
    if (rows->len)
        jt_print_table(pane->schema, rows, (JtTableStyle){0});
}

static void print_text(const JtSnapshot *comparison, const JtQuery *query)
{
    const JtTable *methods = jt_snapshot_pane(comparison, &jt_comparison_schema);
    jt_print_line("%s", comparison->identity.name);
    putchar('\n');
    jt_print_line("%s", comparison->summary);
    print_lead(methods);
    print_pane(jt_snapshot_pane(comparison, &jt_runs_schema), &(JtQuery){0});
    print_pane(methods, query);
}

static void print_json(const GPtrArray *only, const JtSelection *selection)
{
    const JtSnapshot *comparison = only->pdata[0];
    g_autoptr(json_t) document = jt_json_document(only, comparison->time, selection);
    json_t *target = json_array_get(json_object_get(document, "targets"), 0);
    json_t *runs = jt_json_table(jt_snapshot_pane(comparison, &jt_runs_schema), &(JtQuery){0}, 0);
    json_object_set_new(json_object_get(target, "panes"), jt_runs_schema.id, runs);
    json_object_set_new(target, "summary", jt_json_text(comparison->summary));
    g_autofree char *line = jt_json_line(document);
    puts(line);
}

bool jt_print_comparison(JtOutput *output, const JtSnapshot *comparison, GError **error)
{
    g_autoptr(GPtrArray) only = jt_snapshots_new();
    g_ptr_array_add(only, jt_snapshot_ref(comparison));
    if (output->format == JT_FORMAT_CSV)
        return jt_output_print(output, only, error);
    if (output->format == JT_FORMAT_JSON)
        print_json(only, &output->selection);
    else
        print_text(comparison, &output->selection.query);
    if (fflush(stdout) != 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot write the output: %s", g_strerror(errno));
    return true;
}
