/* jittop stacks */
#include "core/model/query.h"
#include "core/model/text.h"
#include "plugins/profile/stacks_pane.h"
#include "plugins/registry.h"
#include "tui/cli/one_off.h"
#include "tui/cli/options.h"
#include "tui/cli/output.h"

#include <stdio.h>

#define RECORDED_SECONDS 10

static struct {
    char *duration;
    gboolean exact, force;
} given;

static const GOptionEntry options[] = {
    {"exact", 0, 0, G_OPTION_ARG_NONE, &given.exact,
     "Start a flight recording in a running JVM, and stop it at the end", NULL},
    JT_FORCE_RECORDING_OPTION(&given.force),
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Watch a running JVM this long (10s with --exact)", "TIME"},
    {0},
};

static void print_collapsed(const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){.sort = "stack"}, pane);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *stack = jt_text_printable(jt_row_name(rows->pdata[i]));
        printf("%s %.0f\n", stack, jt_row_number(rows->pdata[i], JT_STACKS_SAMPLES));
    }
    if (pane->partial)
        jt_say("%s", pane->partial);
}

static bool run(JtApp *app, GError **error)
{
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "stacks needs a TARGET: a .jfr file, or a JVM that is recording");
    const JtPlugin *const *plugins = app->settings->plugins;
    JtDemand demand = {.panes = JT_PANE_BIT(jt_plugins_index(plugins, &jt_stacks_plugin)), .one_shot = true};
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, demand.panes);
    if (given.force && !given.exact)
        return jt_fail(error, JT_ERROR_USAGE, "--force goes with --exact");
    double seconds = given.exact ? RECORDED_SECONDS : 0;
    if (!jt_parse_duration(given.duration, &seconds, error))
        return false;
    g_autoptr(JtSurvey) survey = jt_one_off_survey(app, app->arguments, demand, error);
    if (!survey)
        return false;
    if (given.exact && !jt_one_off_get_exact(survey, &jt_stacks_plugin, given.force, error))
        return false;
    g_autoptr(GPtrArray) snapshots = jt_survey_follow(survey, seconds, NULL, NULL);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, jt_stacks_plugin.schema);
        if (!jt_table_length(pane))
            return jt_fail(error, JT_ERROR_FAILED, "%s has no stacks: %s", snapshot->identity.name,
                           pane && pane->reason ? pane->reason : "it keeps none");
        if (app->format == JT_FORMAT_TEXT)
            print_collapsed(pane);
    }
    if (app->format == JT_FORMAT_TEXT)
        return true;
    JtOutput output = {.format = app->format, .selection.schemas = schemas};
    return jt_output_print(&output, snapshots, error);
}

const JtCommand jt_stacks_command = {
    .name = "stacks",
    .usage = "TARGET...",
    .summary = "Print a flight recording's samples as collapsed stacks, for a flame graph",
    .options = options,
    .run = run,
};
