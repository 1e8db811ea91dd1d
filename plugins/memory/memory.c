/* The memory pane: where the RSS is. */
#include "core/collect/sample.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"

static const JtColumn columns[] = {
    [JT_MEMORY_RSS] = {"rss", "RSS", JT_BYTES, .keep = 9, .bar = true, JT_ESTIMATED_IF(columns[JT_MEMORY_ESTIMATED]),
                       .help = "Its resident memory"},
    [JT_MEMORY_CHANGE] = {"change", "CHANGE", JT_BYTES, .keep = 7, .help = "How far that has moved lately"},
    [JT_MEMORY_SECONDS] = {"seconds", "OVER", JT_SECONDS, .keep = 3,
                           .help = "The time of that change: a minute at most"},
    [JT_MEMORY_COMMITTED] = {"committed", "COMMITTED", JT_BYTES, .keep = 5, .optional = true,
                             .help = "What Native Memory Tracking counts for it, where that is on"},
    [JT_MEMORY_ESTIMATED] = {"estimated", "ESTIMATED", JT_FLAG, .help = "Its RSS is not measured directly"},
    [JT_MEMORY_NOTE] = {"note", "NOTE", JT_TEXT, .role = JT_ROLE_NOTE, .help = "What the area holds"},
    [JT_MEMORY_AREA] = {"area", "AREA", JT_TEXT, .keep = 9, .help = "heap, compiler, code, metaspace, stacks or other"},
};

static const JtSchema schema = {
    .id = "memory",
    .help = "Where the RSS is",
    JT_COLUMNS(columns),
    .name = JT_MEMORY_AREA,
    .sort = JT_MEMORY_RSS,
};

static JtTable *collect(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtSample *sample, GError **error)
{
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_JVM);
}

const JtPlugin jt_memory_plugin = {
    .schema = &schema,
    .tab = {.key = "R", .rank = 10, .appeal = -1},
    .traits = JT_CONTINUOUS,
    .collect = collect,
};
