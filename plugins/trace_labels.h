/* What the key for exact figures is called in the footer, for the panes that switch a trace or a recording on. */
#pragma once

#include "core/model/snapshot.h"

static inline const char *jt_trace_label(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_hotspot(snapshot) ? "trace" : NULL;
}
