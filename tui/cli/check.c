/* jittop check */
#include "core/target/tally.h"
#include "plugins/registry.h"
#include "tui/cli/one_off.h"
#include "tui/cli/options.h"
#include "tui/cli/output.h"

#define DEFAULT_SECONDS 15
#define ROWS_IN_JSON 20

static struct {
    char *duration;
    gboolean trace;
} given;

static const GOptionEntry options[] = {
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "How long to watch (15s; a file is read to its end)", "TIME"},
    JT_TRACE_OPTION(&given.trace),
    {0},
};

static guint32 panes_with_thresholds(const JtSettings *settings)
{
    guint32 panes = 0;
    for (int i = 0; settings->plugins[i]; i++) {
        g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, settings->plugins[i]->schema);
        if (thresholds->len)
            panes |= JT_PANE_BIT(i);
    }
    return panes;
}

static guint32 alerting_panes(const JtSettings *settings)
{
    guint32 panes = panes_with_thresholds(settings);
    for (int i = 0; settings->plugins[i]; i++)
        if (jt_plugin_is(settings->plugins[i], JT_CONTINUOUS))
            panes |= JT_PANE_BIT(i);
    return panes;
}

/* The queue of compiles costs a JVM a safepoint, and only JSON or a threshold has a use for it. */
static guint32 unprinted_compiles(const JtApp *app)
{
    if (app->format == JT_FORMAT_JSON)
        return 0;
    guint32 compiles = JT_PANE_BIT(jt_plugins_index(app->settings->plugins, &jt_compiles_plugin));
    return compiles & ~panes_with_thresholds(app->settings);
}

static void add_to_tally(const GPtrArray *snapshots, void *tally)
{
    jt_tally_add(tally, snapshots);
}

/* Text and CSV leave out a target of which nothing is known, since it would read as one without an alert. */
static bool print_tally(const JtApp *app, const JtTally *tally, guint32 panes, GError **error)
{
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtTallyEntry *entry = tally->entries->pdata[i];
        if (entry->read || entry->snapshot->alerts->len || app->format == JT_FORMAT_JSON)
            g_ptr_array_add(snapshots, entry->snapshot);
    }
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(app->settings->plugins, panes);
    JtOutput output = {
        .format = app->format,
        .selection = {.schemas = schemas, .query.top = ROWS_IN_JSON},
        .only_alerts = true,
    };
    return jt_output_print(&output, snapshots, error);
}

/* An alert decides the exit status even if some other target could not be read. */
static bool judge(JtApp *app, const JtTally *tally, GError **error)
{
    if (!jt_tally_has_alerts(tally))
        return jt_tally_check_read(tally, error);
    app->status = JT_EXIT_ALERT;
    g_autoptr(GError) unread = NULL;
    if (!jt_tally_check_read(tally, &unread))
        jt_say("%s", unread->message);
    return true;
}

static bool run(JtApp *app, GError **error)
{
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "check needs a TARGET; `jittop list` shows what is running");
    double seconds = DEFAULT_SECONDS;
    if (!jt_parse_duration(given.duration, &seconds, error))
        return false;
    const JtPlugin *tracer = NULL;
    if (given.trace && !(tracer = jt_tracer(app, error)))
        return false;

    JtDemand demand = {
        .panes = alerting_panes(app->settings), .one_shot = !given.duration, .replay.every_target = true};
    demand.unseen = unprinted_compiles(app);
    g_autoptr(JtSurvey) survey = jt_one_off_survey(app, app->arguments, demand, error);
    if (!survey)
        return false;
    jt_one_off_catch_signals(survey);
    if (tracer && !jt_one_off_get_exact(survey, tracer, error))
        return false;
    g_autoptr(JtTally) tally = jt_tally_new();
    g_ptr_array_unref(jt_survey_follow(survey, seconds, add_to_tally, tally));
    return print_tally(app, tally, demand.panes, error) && judge(app, tally, error);
}

const JtCommand jt_check_command = {
    .name = "check",
    .usage = "TARGET...",
    .summary = "Watch without a screen, print the alerts, and exit with 3 if there was one",
    .options = options,
    .run = run,
};
