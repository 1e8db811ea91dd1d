/* jittop check */
#include "core/model/census.h"
#include "tui/cli/checking.h"
#include "tui/cli/options.h"
#include "tui/cli/output.h"

#define ROWS_IN_JSON 20

static struct {
    char *duration;
    gboolean trace, force;
} given;

static const GOptionEntry options[] = {
    JT_CHECK_FOR_OPTION(&given.duration),
    JT_TRACE_OPTION(&given.trace),
    JT_FORCE_RECORDING_OPTION(&given.force),
    {0},
};

/* Text and CSV leave out a target of which nothing is known, since it would read as one without an alert. A
 * Prometheus's are counted as not judged. */
static bool print_tally(const JtApp *app, const JtTally *tally, guint32 panes, GError **error)
{
    g_autoptr(GPtrArray) snapshots = g_ptr_array_new();
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtTallyEntry *entry = tally->entries->pdata[i];
        if (entry->read || entry->snapshot->alerts->len || jt_snapshot_is_only_listed(entry->snapshot) ||
            app->format == JT_FORMAT_JSON)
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

static bool run(JtApp *app, GError **error)
{
    JtCheckPlan plan = {
        .command = "check",
        .duration = given.duration,
        .trace = given.trace,
        .force = given.force,
        .prints_queue = app->format == JT_FORMAT_JSON,
    };
    g_autoptr(JtChecking) checking = jt_checking_run(app, &plan, error);
    if (!checking)
        return false;
    return print_tally(app, checking->tally, checking->panes, error) && jt_checking_judge(checking, app, error);
}

const JtCommand jt_check_command = {
    .name = "check",
    .usage = "TARGET...",
    .summary = "Watch without a screen, print the alerts, and exit with 3 if there was one",
    .options = options,
    .run = run,
};
