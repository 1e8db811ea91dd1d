/* The columns of the first pane, whose one row describes a target. A list of targets is made of those rows. */
#pragma once

#include "core/model/table.h"

enum {
    JT_TARGETS_PID,
    JT_TARGETS_HOST,
    JT_TARGETS_CONTAINER,
    JT_TARGETS_USER,
    JT_TARGETS_VERSION,
    JT_TARGETS_UPTIME,
    JT_TARGETS_VERDICT,
    JT_TARGETS_SEVERITY, /* this and the next two are set by jt_snapshot_put_standing */
    JT_TARGETS_ALERTS,
    JT_TARGETS_ALERT,
    JT_TARGETS_CPU,
    JT_TARGETS_JIT_CPU,
    JT_TARGETS_COMPILE_TIME,
    JT_TARGETS_COMPILES,
    JT_TARGETS_COMPILE_RATE,
    JT_TARGETS_RECENT_RATE,
    JT_TARGETS_CALM,
    JT_TARGETS_CLASS_RATE,
    JT_TARGETS_FAILED,
    JT_TARGETS_RSS,
    JT_TARGETS_MEMORY_LIMIT,
    JT_TARGETS_HEADROOM,
    JT_TARGETS_CODE_CACHE,
    JT_TARGETS_QUEUE,
    JT_TARGETS_COMPILE_GROWTH,
    JT_TARGETS_ARMED,
    JT_TARGETS_MEMORY,
    JT_TARGETS_FROZEN,
    JT_TARGETS_ACCESS,
    JT_TARGETS_ENGINE,
    JT_TARGETS_ENGINE_ACCESS,
    JT_TARGETS_EMBEDDED,
    JT_TARGETS_RISKY_RECORDING,
    JT_TARGETS_DAMAGE,
    JT_TARGETS_NOTE,
    JT_TARGETS_NAME,
};

/* Whether a target is a log, a dump or a flight recording, and no recording of jittop's. The row may be NULL. */
static inline bool jt_target_row_is_file(const JtRow *row)
{
    return g_strcmp0(jt_row_text(row, JT_TARGETS_ACCESS), "file") == 0;
}

/* Whether all that is known of a target is its metrics: its own page, or what a Prometheus has. The row may be NULL. */
static inline bool jt_target_row_is_from_metrics(const JtRow *row)
{
    const char *access = jt_row_text(row, JT_TARGETS_ACCESS);
    return g_strcmp0(access, "metrics") == 0 || g_strcmp0(access, "prometheus") == 0;
}
