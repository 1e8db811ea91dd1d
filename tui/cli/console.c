/* jittop [TARGET...] */
#include "core/target/resolve.h"
#include "tui/cli/options.h"
#include "tui/console/loop.h"

static struct {
    char *pane;
    gboolean trace;
} given;

static const GOptionEntry options[] = {
    {"pane", 0, 0, G_OPTION_ARG_FILENAME, &given.pane, "Start the console on this pane", "ID"},
    JT_TRACE_OPTION(&given.trace),
    {0},
};

static bool run(JtApp *app, GError **error)
{
    JtConsoleStart start = {.pane = -1};
    if (given.pane && (start.pane = jt_plugins_find(app->settings->plugins, given.pane, error)) < 0)
        return false;
    if (given.trace) {
        const JtPlugin *tracer = jt_tracer(app, error);
        if (!tracer)
            return false;
        start.opening = tracer->exact.action;
    }
    if (app->format != JT_FORMAT_TEXT)
        return jt_fail(error, JT_ERROR_USAGE, "the console has no --format; `jittop snapshot TARGET` has");
    g_autoptr(GPtrArray) targets = NULL;
    if (app->count && !(targets = jt_targets_resolve(app->arguments, app->settings, error)))
        return false;
    start.targets = targets;
    return jt_console_run(app->settings, app->keys, &start, error);
}

const JtCommand jt_console_command = {
    .usage = "[TARGET...]",
    .summary = "The console: on the targets, or on a list of all on this host",
    .options = options,
    .run = run,
};
