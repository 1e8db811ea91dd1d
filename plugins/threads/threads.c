/* The threads pane: where the CPU goes. */
#include "core/collect/sample.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"

static const JtColumn columns[] = {
    [JT_THREADS_CPU] = {"cpu", "CPU", JT_SHARE, .keep = 9, .bar = true, .help = "Its CPU lately; 100% is one core"},
    [JT_THREADS_KIND] = {"kind", "KIND", JT_TEXT, .keep = 8, .help = "application, compiler, gc or vm"},
    [JT_THREADS_TOTAL] = {"total", "TOTAL", JT_SECONDS, .keep = 4, .help = "Its CPU time since it started"},
    [JT_THREADS_ID] = {"id", "ID", JT_ID, .keep = 5, .help = "The thread's id on the host"},
    [JT_THREADS_SECONDS] = {"seconds", "OVER", JT_SECONDS, .help = "The time over which its CPU was measured"},
    [JT_THREADS_NAME] = {"name", "NAME", JT_TEXT, .keep = 9, .help = "The thread's name"},
};

static const JtSchema schema = {
    .id = "threads",
    .help = "Where the CPU goes",
    JT_COLUMNS(columns),
    .name = JT_THREADS_NAME,
    .sort = JT_THREADS_CPU,
    .fleeting = true,
};

static JtTable *collect(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtSample *sample, GError **error)
{
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_JVM);
}

const JtPlugin jt_threads_plugin = {
    .schema = &schema,
    .tab = {.key = "T", .rank = 9, .appeal = -1},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .collect = collect,
};
