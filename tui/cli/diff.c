/* jittop diff */
#include "core/target/snapshot_list.h"
#include "plugins/diff/comparison.h"
#include "plugins/diff/measures.h"
#include "plugins/diff/pane.h"
#include "plugins/registry.h"
#include "tui/cli/diff_output.h"
#include "tui/cli/one_off.h"
#include "tui/cli/options.h"

#include <string.h>

#define ROWS_IN_TEXT 30
#define SAMPLED_SECONDS 5
#define TOP_NOT_GIVEN (-1)

static struct {
    char *filter, *sort, *fail_if, *duration;
    gboolean reverse;
    int top;
} given = {.top = TOP_NOT_GIVEN};

static const GOptionEntry options[] = {
    {"fail-if", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_if,
     "Exit with 3 if a method passes this filter, such as 'memory_change>20M memory_ratio>1.5'", "EXPR"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &given.filter, "Keep matching rows", "EXPR"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort, "Such as memory_change or impact (changes to hot code first)",
     "COLUMN"},
    {"reverse", 0, 0, G_OPTION_ARG_NONE, &given.reverse, "Invert the order", NULL},
    {"top", 0, 0, G_OPTION_ARG_INT, &given.top, "Only the first N rows; 0 is all (30 in text)", "N"},
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Sample running JVMs this long (5s)", "TIME"},
    {0},
};

/* One side, while it is read. */
typedef struct {
    JtSurvey *survey;
    GPtrArray *snapshots; /* the latest */
} Side;

static void clear_side(Side *side)
{
    g_clear_pointer(&side->snapshots, g_ptr_array_unref);
    g_clear_pointer(&side->survey, jt_survey_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

static bool open_side(const JtApp *app, char *name, Side *side, GError **error)
{
    const JtPlugin *const *plugins = app->settings->plugins;
    guint32 needed = jt_plugins_set(plugins, jt_measured_panes);
    JtDemand demand = {
        .panes = needed | jt_plugins_set(plugins, jt_explaining_panes), .one_shot = true, .replay.every_target = true};
    side->survey = jt_one_off_survey(app, (char *[]){name, NULL}, demand, error);
    if (!side->survey)
        return false;
    side->snapshots = jt_survey_next(side->survey);
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, needed);
    return jt_snapshots_check_read(side->snapshots, schemas, error);
}

static bool is_being_sampled(const Side *side)
{
    for (guint i = 0; i < side->snapshots->len; i++) {
        const JtSnapshot *snapshot = side->snapshots->pdata[i];
        const JtTable *profile = jt_snapshot_pane(snapshot, jt_profile_plugin.schema);
        if (snapshot->state == JT_TARGET_LIVE && profile && profile->state == JT_PANE_OK)
            return true;
    }
    return false;
}

/* False if nothing on that side runs. */
static bool look_again(Side *side)
{
    if (!jt_snapshots_any(side->snapshots, JT_TARGET_LIVE))
        return false;
    g_ptr_array_unref(side->snapshots);
    side->snapshots = jt_survey_next(side->survey);
    return true;
}

/* Both are watched over the same time, so that they meet the same load. */
static void watch_sides(Side *a, Side *b, double seconds)
{
    double end = jt_moment_now().seconds + seconds;
    for (bool any_runs = true; any_runs && jt_moment_now().seconds < end;) {
        any_runs = look_again(a);
        any_runs |= look_again(b);
    }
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

static bool run(JtApp *app, GError **error)
{
    if (app->count != 2)
        return jt_fail(error, JT_ERROR_USAGE,
                       "diff takes two TARGETs: recordings, logs, JVMs, or the JSON of `jittop snapshot`");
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
    double seconds = NAN;
    if (!jt_parse_duration(given.duration, &seconds, error))
        return false;

    g_auto(Side) a = {0};
    g_auto(Side) b = {0};
    if (!open_side(app, app->arguments[0], &a, error) || !open_side(app, app->arguments[1], &b, error))
        return false;
    if (isnan(seconds))
        seconds = is_being_sampled(&a) || is_being_sampled(&b) ? SAMPLED_SECONDS : 0;
    watch_sides(&a, &b, seconds);

    g_autoptr(JtSnapshot) comparison = jt_compare(a.snapshots, b.snapshots, given.fail_if, error);
    if (!comparison || !jt_print_comparison(&output, comparison, error))
        return false;
    if (given.fail_if)
        judge(app, jt_snapshot_pane(comparison, &jt_comparison_schema), &query);
    return true;
}

const JtCommand jt_diff_command = {
    .name = "diff",
    .usage = "A B",
    .summary = "Compare two runs by method: what changed in hot code, compiler memory and code size",
    .options = options,
    .run = run,
};
