/* jittop snapshot */
#include "core/poll/resolve.h"
#include "tui/output.h"
#include "tui/sampling.h"

/* Rates and growth need two looks; this is the time between them for the first sample. */
#define FIRST_GAP_SECONDS 0.25

static struct {
    char **panes;
    char *filter, *sort;
    gboolean reverse, detail, exact;
    int top, count;
} given = {.count = 1};

static const GOptionEntry options[] = {
    {"pane", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.panes, "A pane to print; repeat it for more (all)", "ID"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &given.filter,
     "Keep matching rows: text, !text, a|b, peak>10M, method~REGEX", "EXPR"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort, "Numbers go largest first, and text A to Z", "COLUMN"},
    {"reverse", 0, 0, G_OPTION_ARG_NONE, &given.reverse, "Invert the order", NULL},
    {"top", 0, 0, G_OPTION_ARG_INT, &given.top, "Only the first N rows of each pane", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT, &given.count, "Print N samples; 0 goes on until the targets end (1)", "N"},
    {"detail", 0, 0, G_OPTION_ARG_NONE, &given.detail, "Add each row's child tables", NULL},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &given.exact, "First get exact figures, at some cost: over adb, take a dump",
     NULL},
    {0},
};

static bool any_in_state(const GPtrArray *snapshots, JtTargetState state)
{
    for (guint i = 0; i < snapshots->len; i++)
        if (((const JtSnapshot *)snapshots->pdata[i])->state == state)
            return true;
    return false;
}

static GPtrArray *first_sample(const JtApp *app, const GPtrArray *targets, JtDemand demand, const JtOutput *output)
{
    bool needs_rates = false;
    for (int i = 0; app->settings->plugins[i]; i++)
        needs_rates |= demand.panes & JT_PANE_BIT(i) && app->settings->plugins[i]->needs_rates;
    GPtrArray *snapshots = jt_sample_all(targets, demand);
    if (!needs_rates || !any_in_state(snapshots, JT_TARGET_LIVE) || !jt_output_all_read(output, snapshots, NULL))
        return snapshots;
    g_ptr_array_unref(snapshots);
    jt_sleep_until(jt_moment_now().seconds + MIN(FIRST_GAP_SECONDS, app->settings->interval));
    demand.whole = false;
    return jt_sample_all(targets, demand);
}

static bool get_exact(const JtApp *app, const GPtrArray *targets, guint32 panes, GError **error)
{
    for (int k = 0; app->settings->plugins[k]; k++) {
        const char *action = app->settings->plugins[k]->exact_action;
        for (guint i = 0; action && panes & JT_PANE_BIT(k) && i < targets->len; i++) {
            JtTarget *target = targets->pdata[i];
            g_autoptr(json_t) request = jt_request_new(action, json_object());
            g_auto(JtOutcome) outcome = {0};
            g_autoptr(GError) cause = NULL;
            if (jt_target_act(target, request, false, &outcome, &cause))
                jt_say_outcome(&outcome, target->identity);
            else if (!jt_error_is(cause, JT_ERROR_UNSUPPORTED))
                return jt_fail(error, cause->code, "cannot get exact figures from %s: %s", target->identity->name,
                               cause->message);
        }
    }
    return true;
}

static bool run(JtApp *app, GError **error)
{
    JtDemand demand = {.open = true, .detail = given.detail, .whole = true};
    g_autoptr(GPtrArray) schemas = jt_plugins_choose(app->settings->plugins, given.panes, false, &demand.panes, error);
    if (!schemas)
        return false;
    JtOutput output = {
        .format = app->format,
        .brief = !given.panes,
        .selection = {schemas, {given.filter, given.sort, given.reverse, given.top}, given.detail ? JT_EVERY_ROW : 0}};
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "snapshot needs a TARGET; `jittop list` shows what is running");
    if (given.count < 0)
        return jt_fail(error, JT_ERROR_USAGE, "--count cannot be negative");
    if (!jt_output_check(&output, error))
        return false;
    g_autoptr(GPtrArray) targets = jt_targets_resolve(app->arguments, app->settings, error);
    if (!targets || (given.exact && !get_exact(app, targets, demand.panes, error)))
        return false;

    g_autoptr(GPtrArray) snapshots = first_sample(app, targets, demand, &output);
    double next = jt_moment_now().seconds;
    demand.whole = false;
    while (jt_output_print(&output, snapshots, error)) {
        bool ended = !any_in_state(snapshots, JT_TARGET_LIVE) && !any_in_state(snapshots, JT_TARGET_FILE);
        if (output.printed == given.count || ended)
            return (ended && output.printed > 1) || jt_output_all_read(&output, snapshots, error);
        next = MAX(next + app->settings->interval, jt_moment_now().seconds);
        jt_sleep_until(next);
        g_ptr_array_unref(snapshots);
        snapshots = jt_sample_all(targets, demand);
    }
    return false;
}

const JtCommand jt_snapshot_command = {"snapshot", "TARGET...", "Print panes as text, JSON or CSV", options, run};
