/* jittop diff */
#include "core/target/snapshot_list.h"
#include "plugins/diff/comparison.h"
#include "tui/cli/one_off.h"
#include "tui/cli/output.h"

#include <string.h>

#define ROWS_IN_TEXT 30
#define TOP_NOT_GIVEN (-1)

static struct {
    char *filter, *sort, *fail_if;
    gboolean reverse;
    int top;
} given = {.top = TOP_NOT_GIVEN};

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
    const JtPlugin *const *plugins = app->settings->plugins;
    JtDemand demand = {
        .panes = jt_plugins_set(plugins, jt_compared_panes), .one_shot = true, .replay.every_target = true};
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, demand.panes);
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
    g_autoptr(GPtrArray) worse = jt_query_run(&(JtQuery){.filter = given.fail_if, .sort = query->sort}, table);
    if (worse->len == 0)
        return;
    jt_say("%u method%s '%s', such as %s", worse->len, worse->len == 1 ? " passes" : "s pass", given.fail_if,
           jt_row_name(worse->pdata[0]));
    app->status = JT_EXIT_ALERT;
}

static char *describe_side(const GPtrArray *snapshots)
{
    const JtSnapshot *first = snapshots->pdata[0];
    const JtIdentity *who = &first->identity;
    return g_strjoin(" ", who->name, who->version, NULL);
}

/* The comparison is printed as the only pane of a target that is named for both sides. */
static bool print_comparison(JtOutput *output, const JtTable *table, const GPtrArray *before, const GPtrArray *after,
                             GError **error)
{
    g_autofree char *a = describe_side(before);
    g_autofree char *b = describe_side(after);
    g_autofree char *name = g_strdup_printf("A: %s, B: %s", a, b);
    JtIdentity identity = {.id = (char *)"diff", .name = name};
    JtSnapshot *snapshot = jt_snapshot_new(&identity, JT_TARGET_FILE, g_get_real_time());
    g_ptr_array_add(snapshot->panes, jt_table_ref(table));
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, snapshot);
    return jt_output_print(output, snapshots, error);
}

static bool run(JtApp *app, GError **error)
{
    if (app->count != 2)
        return jt_fail(error, JT_ERROR_USAGE, "diff takes two TARGETs: recordings, or the JSON of `jittop snapshot`");
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)&jt_comparison_schema);
    JtQuery query = {.filter = given.filter, .sort = given.sort, .reverse = given.reverse, .top = given.top};
    if (query.top == TOP_NOT_GIVEN)
        query.top = app->format == JT_FORMAT_TEXT ? ROWS_IN_TEXT : 0;
    JtOutput output = {.format = app->format, .selection = {.schemas = schemas, .query = query}};
    if (!jt_output_check(&output, error) || !jt_query_check(&(JtQuery){.filter = given.fail_if}, schemas, error))
        return false;
    if (given.fail_if && !strpbrk(given.fail_if, "<>="))
        return jt_fail(error, JT_ERROR_USAGE, "--fail-if needs a comparison, such as 'recompiles_change>20'");

    g_autoptr(GPtrArray) before = read_side(app, app->arguments[0], error);
    if (!before)
        return false;
    g_autoptr(GPtrArray) after = read_side(app, app->arguments[1], error);
    if (!after)
        return false;
    g_autoptr(JtTable) table = jt_compare(before, after, given.fail_if, error);
    if (!table || !print_comparison(&output, table, before, after, error))
        return false;
    if (given.fail_if)
        judge(app, table, &query);
    return true;
}

const JtCommand jt_diff_command = {
    .name = "diff",
    .usage = "A B",
    .summary = "Compare two recordings or snapshots by method: compiler memory, recompiles and code size",
    .options = options,
    .run = run,
};
