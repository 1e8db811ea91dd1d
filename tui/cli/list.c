/* jittop list */
#include "core/model/census.h"
#include "core/target/batch.h"
#include "core/target/discovery.h"
#include "core/target/snapshot_list.h"
#include "tui/cli/one_off.h"
#include "tui/cli/output.h"

#include <string.h>

static bool print_list(const JtApp *app, const GPtrArray *snapshots, const GPtrArray *schemas, GError **error)
{
    JtOutput output = {.format = app->format, .selection.schemas = schemas, .listing = true};
    return jt_output_print(&output, snapshots, error);
}

static bool list_this_host(const JtApp *app, const GPtrArray *schemas, GError **error)
{
    g_autoptr(JtDiscovery) discovery = jt_discovery_new(app->settings);
    g_autoptr(GPtrArray) targets = jt_discovery_scan(discovery);
    g_autoptr(JtBatch) batch = jt_batch_new(targets, NULL);
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){.panes = JT_PANE_BIT(0)}, NULL);
    jt_snapshots_drop_gone(snapshots);
    if (snapshots->len == 0 && app->format == JT_FORMAT_TEXT)
        jt_say("nothing to watch is running on this host; `jittop demo` starts something");
    return print_list(app, snapshots, schemas, error);
}

static bool list_urls(const JtApp *app, const GPtrArray *schemas, GError **error)
{
    for (char **word = app->arguments; *word; word++)
        if (!strstr(*word, "://"))
            return jt_fail(error, JT_ERROR_USAGE, "list takes no target but a URL; `jittop snapshot %s` shows one",
                           *word);
    g_autoptr(JtBatch) batch = jt_one_off_batch(app, app->arguments, error);
    if (!batch)
        return false;
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){.panes = JT_PANE_BIT(0)}, NULL);
    jt_snapshots_drop_gone(snapshots);
    if (!print_list(app, snapshots, schemas, error))
        return false;
    JtCensus census = jt_census_of(snapshots);
    g_autofree char *counts = jt_census_describe(&census);
    if (census.total && app->format == JT_FORMAT_TEXT)
        jt_say("%s", counts);
    return jt_snapshots_check_read(snapshots, schemas, error);
}

static bool run(JtApp *app, GError **error)
{
    g_autoptr(GPtrArray) schemas = g_ptr_array_new();
    g_ptr_array_add(schemas, (void *)app->settings->plugins[0]->schema);
    return app->count ? list_urls(app, schemas, error) : list_this_host(app, schemas, error);
}

const JtCommand jt_list_command = {
    .name = "list",
    .usage = "[URL...]",
    .summary = "List what can be watched on this host, or what a server or a Prometheus knows\n\n"
               "It attaches to nothing. The JVMs of a Prometheus come worst first, each with its id for URL#ID.",
    .run = run,
};
