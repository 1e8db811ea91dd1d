#include "tui/cli/checking.h"

#include "plugins/registry.h"
#include "tui/cli/one_off.h"
#include "tui/cli/options.h"

#define DEFAULT_SECONDS 15

typedef struct {
    const JtCheckPlan *plan;
    JtTally *tally;
} Watching;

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

/* The queue of compiles costs a JVM a safepoint, so it is read only to be printed, or for a threshold. */
static guint32 unprinted_compiles(const JtSettings *settings, const JtCheckPlan *plan)
{
    if (plan->prints_queue)
        return 0;
    guint32 compiles = JT_PANE_BIT(jt_plugins_index(settings->plugins, &jt_compiles_plugin));
    return compiles & ~panes_with_thresholds(settings);
}

static void take_sample(const GPtrArray *snapshots, void *data)
{
    const Watching *watching = data;
    jt_tally_add(watching->tally, snapshots);
    if (watching->plan->each)
        watching->plan->each(snapshots, watching->plan->data);
}

JtChecking *jt_checking_run(const JtApp *app, const JtCheckPlan *plan, GError **error)
{
    if (!app->count)
        return jt_fail_null(error, JT_ERROR_USAGE, "%s needs a TARGET; `jittop list` shows what is running",
                            plan->command);
    double seconds = DEFAULT_SECONDS;
    if (!jt_parse_duration(plan->duration, &seconds, error))
        return NULL;
    if (plan->force && !plan->trace)
        return jt_fail_null(error, JT_ERROR_USAGE, "--force goes with --trace");
    const JtPlugin *tracer = NULL;
    if (plan->trace && !(tracer = jt_tracer(app, error)))
        return NULL;

    JtDemand demand = {
        .panes = alerting_panes(app->settings) | jt_plugins_set(app->settings->plugins, plan->more_panes),
        .unseen = unprinted_compiles(app->settings, plan),
        .one_shot = !plan->duration,
        .replay.every_target = true,
    };
    g_autoptr(JtSurvey) survey = jt_one_off_survey(app, app->arguments, demand, error);
    if (!survey)
        return NULL;
    jt_one_off_catch_signals(survey);
    if (tracer && !jt_one_off_get_exact(survey, tracer, plan->force, error))
        return NULL;
    Watching watching = {.plan = plan, .tally = jt_tally_new(app->settings->plugins)};
    g_ptr_array_unref(jt_survey_follow(survey, seconds, take_sample, &watching));
    JtChecking *checking = g_new(JtChecking, 1);
    *checking = (JtChecking){.survey = g_steal_pointer(&survey), .tally = watching.tally, .panes = demand.panes};
    return checking;
}

void jt_checking_free(JtChecking *checking)
{
    jt_tally_free(checking->tally);
    jt_survey_free(checking->survey);
    g_free(checking);
}

/* An alert decides the exit status even if some other target could not be read. */
bool jt_checking_judge(const JtChecking *checking, JtApp *app, GError **error)
{
    if (!jt_tally_has_alerts(checking->tally))
        return jt_tally_check_read(checking->tally, error);
    app->status = JT_EXIT_ALERT;
    g_autoptr(GError) unread = NULL;
    if (!jt_tally_check_read(checking->tally, &unread))
        jt_say("%s", unread->message);
    return true;
}
