/* jittop snapshot */
#include "core/target/snapshot_list.h"
#include "plugins/registry.h"
#include "tui/cli/fleet_output.h"
#include "tui/cli/one_off.h"
#include "tui/cli/options.h"
#include "tui/cli/output.h"

#define EXACT_SECONDS 5

static struct {
    char **panes;
    char *filter, *sort, *duration, *at;
    gboolean reverse, detail, exact, trace, force;
    int top, count;
} given = {.count = 1};

static const GOptionEntry options[] = {
    {"pane", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.panes, "A pane to print; repeat it for more (all)", "ID"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &given.filter,
     "Keep matching rows: text, !text, a|b, peak>10M, method~REGEX", "EXPR"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort, "Numbers go largest first, and text A to Z", "COLUMN"},
    {"reverse", 0, 0, G_OPTION_ARG_NONE, &given.reverse, "Invert the order", NULL},
    {"top", 0, 0, G_OPTION_ARG_INT, &given.top, "Only the first N rows of each pane", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT, &given.count,
     "Print N samples; 0 goes on until the targets end, or from --at to the end (1)", "N"},
    {"detail", 0, 0, G_OPTION_ARG_NONE, &given.detail, "Add each row's child tables", NULL},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &given.exact,
     "First get exact figures, at some cost: a trace or a recording for a named pane, a dump over adb", NULL},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &given.at,
     "In a recording: 17:04:31, an ISO time, 90s from the start, or -10s from the end", "TIME"},
    JT_TRACE_OPTION(&given.trace),
    JT_FORCE_RECORDING_OPTION(&given.force),
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Watch this long first (5s with a trace or a recording)",
     "TIME"},
    {0},
};

static bool wants_exact(const JtPlugin *plugin)
{
    return given.exact && plugin->exact.action && (given.panes || !plugin->exact.lasts);
}

/* Several panes share one action, which is run once. */
static bool get_exact(const JtApp *app, JtSurvey *survey, guint32 panes, GError **error)
{
    if (given.force && !given.trace && !given.exact)
        return jt_fail(error, JT_ERROR_USAGE, "--force goes with --trace or --exact");
    const JtPlugin *tracer = NULL;
    if (given.trace && !(tracer = jt_tracer(app, error)))
        return false;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; app->settings->plugins[i]; i++) {
        const JtPlugin *plugin = app->settings->plugins[i];
        bool asked = plugin == tracer || (panes & JT_PANE_BIT(i) && wants_exact(plugin));
        if (!asked || g_hash_table_contains(done, plugin->exact.action))
            continue;
        g_hash_table_add(done, (void *)plugin->exact.action);
        if (!jt_one_off_get_exact(survey, plugin, given.force, error))
            return false;
    }
    return true;
}

/* `seconds` is NAN without --for. */
static GPtrArray *first_sample(JtSurvey *survey, double seconds)
{
    /* Signals are caught only once a trace or a recording is on, and that needs time to gather something. */
    if (isnan(seconds) && given.count == 1 && jt_survey_has_interrupt(survey))
        seconds = EXACT_SECONDS;
    if (seconds > 0)
        return jt_survey_follow(survey, seconds, NULL, NULL);
    return jt_survey_look_with_rates(survey);
}

static bool check_listed_panes(const GPtrArray *snapshots, const GPtrArray *schemas, GError **error)
{
    g_autoptr(GPtrArray) listed = jt_snapshots_listed(snapshots);
    if (listed->len == 0 || g_ptr_array_find((GPtrArray *)schemas, jt_targets_plugin.schema, NULL))
        return true;
    return jt_fail(error, JT_ERROR_REFUSED,
                   "the URL only lists JVMs (%u), and a list has only the pane targets; " JT_NAME_ONE_JVM, listed->len);
}

static bool print_samples(JtSurvey *survey, double seconds, JtOutput *output, GError **error)
{
    const GPtrArray *schemas = output->selection.schemas;
    for (GPtrArray *next = first_sample(survey, seconds); next; next = jt_survey_next(survey)) {
        g_autoptr(GPtrArray) snapshots = next;
        if (!check_listed_panes(snapshots, schemas, error) || !jt_output_print(output, snapshots, error))
            return false;
        if (jt_snapshots_are_of_unreadable_file(snapshots))
            return jt_snapshots_check_read(snapshots, schemas, error);
        bool ended = !jt_survey_advance(survey, snapshots);
        if (ended && output->printed > 1)
            return true; /* a series that ends with its targets has not failed */
        if (ended || output->printed == given.count)
            return jt_snapshots_check_read(snapshots, schemas, error);
    }
    return true;
}

/* The queue of compiles costs a JVM a safepoint, and neither the overview nor memstat shows any of it. */
static guint32 unprinted_compiles(const JtPlugin *const *plugins, guint32 panes)
{
    const JtPlugin *const without_queue[] = {&jt_overview_plugin, &jt_memstat_plugin, NULL};
    if (panes & ~jt_plugins_set(plugins, without_queue))
        return 0;
    return JT_PANE_BIT(jt_plugins_index(plugins, &jt_compiles_plugin));
}

static bool run(JtApp *app, GError **error)
{
    JtDemand demand = {.detail = given.detail, .one_shot = !given.duration};
    g_autoptr(GPtrArray) schemas =
        jt_plugins_choose(app->settings->plugins, given.panes, JT_UNKNOWN_PANE_FAILS, &demand.panes, error);
    if (!schemas)
        return false;
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "snapshot needs a TARGET; `jittop list` shows what is running");
    if (given.count < 0)
        return jt_fail(error, JT_ERROR_USAGE, "--count cannot be negative");
    JtQuery query = {.filter = given.filter, .sort = given.sort, .reverse = given.reverse, .top = given.top};
    JtOutput output = {
        .format = app->format,
        .selection = {.schemas = schemas, .query = query, .detail = given.detail ? JT_EVERY_ROW : 0},
        .brief = !given.panes,
    };
    double seconds = NAN;
    if (!jt_output_check(&output, error) || !jt_parse_duration(given.duration, &seconds, error))
        return false;

    demand.unseen = unprinted_compiles(app->settings->plugins, demand.panes);
    g_autoptr(JtSurvey) survey = jt_one_off_survey(app, app->arguments, demand, error);
    if (!survey || !get_exact(app, survey, demand.panes, error))
        return false;
    if (given.at && !jt_survey_seek(survey, given.at, error))
        return false;
    return print_samples(survey, seconds, &output, error);
}

const JtCommand jt_snapshot_command = {
    .name = "snapshot",
    .usage = "TARGET...",
    .summary = "Print panes as text, JSON or CSV",
    .options = options,
    .run = run,
};
