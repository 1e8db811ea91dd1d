/* jittop check */
#include "tui/cli/output.h"
#include "tui/cli/sampling.h"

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

/* One target's latest snapshot, with every alert so far. */
typedef struct {
    JtSnapshot *snapshot;
    bool read; /* some pane beside its overview has had data */
} Finding;

static void clear_finding(void *finding)
{
    jt_snapshot_unref(((Finding *)finding)->snapshot);
}

/* A server also tells of alerts that were over before the check began. */
static void merge_alerts(GPtrArray *seen, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        guint place = 0;
        if (g_ptr_array_find_with_equal_func(seen, alert, jt_alert_same, &place)) {
            jt_alert_free(seen->pdata[place]);
            seen->pdata[place] = jt_alert_copy(alert);
        } else if ((!alert->until || snapshot->state == JT_TARGET_FILE) && seen->len < JT_MOST_ALERTS) {
            g_ptr_array_add(seen, jt_alert_copy(alert));
        }
    }
}

/* A URL that does not answer at first stands under an id of its own, and then gives way to its targets. */
static void take_sample(const GPtrArray *snapshots, void *data)
{
    GArray *findings = data;
    for (guint i = findings->len; i-- > 0;)
        if (!g_array_index(findings, Finding, i).read &&
            !jt_snapshots_find(snapshots, g_array_index(findings, Finding, i).snapshot->identity.id))
            g_array_remove_index(findings, i);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        guint k = 0;
        while (k < findings->len &&
               !g_str_equal(g_array_index(findings, Finding, k).snapshot->identity.id, snapshot->identity.id))
            k++;
        if (k == findings->len)
            g_array_append_val(findings, ((Finding){jt_snapshot_new(&snapshot->identity, snapshot->state, 0)}));
        Finding *finding = &g_array_index(findings, Finding, k);
        g_autoptr(JtSnapshot) before = finding->snapshot;
        finding->snapshot = jt_snapshot_copy(snapshot);
        g_ptr_array_unref(finding->snapshot->alerts);
        finding->snapshot->alerts = g_ptr_array_ref(before->alerts);
        merge_alerts(finding->snapshot->alerts, snapshot);
        for (guint pane = 1; pane < snapshot->panes->len; pane++)
            finding->read |= ((const JtTable *)snapshot->panes->pdata[pane])->state != JT_PANE_UNAVAILABLE;
    }
}

static bool fail_unread(const JtSnapshot *snapshot, GError **error)
{
    const JtTable *why = NULL;
    for (guint i = snapshot->panes->len; i-- > 0;) {
        const JtTable *pane = snapshot->panes->pdata[i];
        why = pane->state != JT_PANE_OK && (pane->failed || !why || !why->failed) ? pane : why;
    }
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    return jt_fail(error, JT_ERROR_FAILED, "could read nothing to check from %s: %s", who,
                   why ? why->reason : "it has no pane");
}

static guint32 alerting_panes(const JtSettings *settings)
{
    guint32 panes = 0;
    for (int i = 0; settings->plugins[i]; i++) {
        g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, settings->plugins[i]->schema);
        panes |= settings->plugins[i]->continuous || thresholds->len ? JT_PANE_BIT(i) : 0;
    }
    return panes;
}

static bool run(JtApp *app, GError **error)
{
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "check needs a TARGET; `jittop list` shows what is running");
    double seconds = DEFAULT_SECONDS;
    const JtPlugin *tracer = NULL;
    g_auto(JtSampler) sampler = {0};
    JtDemand demand = {alerting_panes(app->settings), .whole = !given.duration, .every_target = true};
    if (!jt_parse_duration(given.duration, &seconds, error) || (given.trace && !(tracer = jt_tracer(app, error))) ||
        !jt_sampler_open(&sampler, app, app->arguments, demand, error))
        return false;
    jt_sampler_catch_signals(&sampler);
    if (tracer && !jt_sampler_get_exact(&sampler, tracer, error))
        return false;
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(findings, clear_finding);
    g_ptr_array_unref(jt_sampler_watch(&sampler, seconds, take_sample, findings));

    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    const JtSnapshot *unread = NULL;
    guint read = 0;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        read += finding->read;
        if (!finding->read && (!finding->snapshot->closed || !unread))
            unread = finding->snapshot;
        if (finding->read || finding->snapshot->alerts->len || app->format == JT_FORMAT_JSON)
            g_ptr_array_add(snapshots, finding->snapshot);
        app->status = finding->snapshot->alerts->len ? JT_EXIT_ALERT : app->status;
    }
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(app->settings->plugins, demand.panes);
    JtOutput output = {app->format, {schemas, {.top = ROWS_IN_JSON}}, .only_alerts = true};
    if (!jt_output_print(&output, snapshots, error))
        return false;
    /* A server's list may hold targets that nobody has opened. */
    if (!unread || (unread->closed && read))
        return true;
    g_autoptr(GError) cause = NULL;
    if (!app->status)
        return fail_unread(unread, error);
    fail_unread(unread, &cause);
    jt_say("%s", cause->message);
    return true;
}

const JtCommand jt_check_command = {
    "check", "TARGET...", "Watch without a screen, print the alerts, and exit with 3 if there was one", options, run};
