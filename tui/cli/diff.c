/* jittop diff */
#include "core/target/snapshot_list.h"
#include "plugins/diff/comparison.h"
#include "tui/cli/one_off.h"
#include "tui/cli/output.h"

#include <string.h>

#define ROWS_IN_TEXT 30

static struct {
    char *filter, *sort, *fail_if;
    gboolean reverse;
    int top;
} given = {.top = -1};

static const GOptionEntry options[] = {
    {"fail-if", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_if,
     "Exit with 3 if a method passes this filter, such as 'memory_change>20M memory_ratio>1.5'", "EXPR"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &given.filter, "Keep matching rows", "EXPR"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort, "Such as memory_change (impact: the largest change either way)",
     "COLUMN"},
    {"reverse", 0, 0, G_OPTION_ARG_NONE, &given.reverse, "Invert the order", NULL},
    {"top", 0, 0, G_OPTION_ARG_INT, &given.top, "Only the first N rows; 0 is all (30 in text)", "N"},
    {0},
};

static GPtrArray *read_side(const JtApp *app, char *name, GError **error)
{
    JtDemand demand = {.whole = true, .every_target = true};
    g_autoptr(GPtrArray) schemas =
        jt_plugins_choose(app->settings->plugins, (char **)jt_compared_panes, false, &demand.panes, error);
    g_autoptr(JtSurvey) survey = jt_one_off_survey(app, (char *[]){name, NULL}, demand, error);
    if (!survey)
        return NULL;
    g_autoptr(GPtrArray) snapshots = jt_survey_next(survey);
    if (!jt_snapshots_check_read(snapshots, schemas, error))
        return NULL;
    return g_steal_pointer(&snapshots);
}

static void judge(JtApp *app, const JtTable *table, const JtQuery *query)
{
    g_autoptr(GPtrArray) worse = jt_query_run(&(JtQuery){given.fail_if, query->sort}, table);

    if (worse->len == 0)
        return;
    jt_say("%u method%s '%s', such as %s", worse->len, worse->len == 1 ? " passes" : "s pass", given.fail_if,
           jt_row_name(worse->pdata[0]));
    app->status = JT_EXIT_ALERT;
}

static bool run(JtApp *app, GError **error)
{
    if (app->count != 2)
        return jt_fail(error, JT_ERROR_USAGE, "diff takes two TARGETs: recordings, or the JSON of `jittop snapshot`");
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)&jt_comparison_schema);
    int top = given.top != -1 ? given.top : app->format == JT_FORMAT_TEXT ? ROWS_IN_TEXT : 0;
    JtOutput output = {app->format, {schemas, {given.filter, given.sort, given.reverse, top}}};
    if (!jt_output_check(&output, error) || !jt_query_check(&(JtQuery){given.fail_if}, schemas, error))
        return false;
    if (given.fail_if && !strpbrk(given.fail_if, "<>="))
        return jt_fail(error, JT_ERROR_USAGE, "--fail-if needs a comparison, such as 'recompiles_change>20'");
    g_autoptr(GPtrArray) before = read_side(app, app->arguments[0], error);
    g_autoptr(GPtrArray) after = before ? read_side(app, app->arguments[1], error) : NULL;
    JtTable *table = after ? jt_compare(before, after, given.fail_if, error) : NULL;
    if (!table)
        return false;
    const JtIdentity *sides[] = {&((const JtSnapshot *)before->pdata[0])->identity,
                                 &((const JtSnapshot *)after->pdata[0])->identity};
    g_autofree char *name =
        g_strdup_printf("A: %s %s, B: %s %s", sides[0]->name, sides[0]->version ? sides[0]->version : "",
                        sides[1]->name, sides[1]->version ? sides[1]->version : "");
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, jt_snapshot_new(&(JtIdentity){.id = (char *)"diff", .name = name}, JT_TARGET_FILE,
                                               g_get_real_time()));
    g_ptr_array_add(((JtSnapshot *)snapshots->pdata[0])->panes, table);

    if (!jt_output_print(&output, snapshots, error))
        return false;
    if (given.fail_if)
        judge(app, table, &output.selection.query);
    return true;
}

const JtCommand jt_diff_command = {
    "diff", "A B", "Compare two recordings or snapshots by method: compiler memory, recompiles and code size", options,
    run};
