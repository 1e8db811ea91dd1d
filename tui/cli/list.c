/* jittop list */
#include "core/target/batch.h"
#include "core/target/discovery.h"
#include "core/target/snapshot_list.h"
#include "tui/cli/output.h"

static bool run(JtApp *app, GError **error)
{
    if (app->count)
        return jt_fail(error, JT_ERROR_USAGE, "list takes no target; `jittop snapshot %s` shows one",
                       app->arguments[0]);
    g_autoptr(JtDiscovery) discovery = jt_discovery_new(app->settings);
    g_autoptr(GPtrArray) targets = jt_discovery_scan(discovery);
    g_autoptr(JtBatch) batch = jt_batch_new(targets, NULL);
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){.panes = JT_PANE_BIT(0)}, NULL);
    jt_snapshots_drop_gone(snapshots);
    if (snapshots->len == 0 && app->format == JT_FORMAT_TEXT)
        jt_say("nothing to watch is running on this host; `jittop demo` starts something");
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)app->settings->plugins[0]->schema);
    JtOutput output = {.format = app->format, .selection.schemas = schemas, .listing = true};
    return jt_output_print(&output, snapshots, error);
}

const JtCommand jt_list_command = {
    .name = "list",
    .usage = "",
    .summary = "List what can be watched on this host, without attaching",
    .run = run,
};
