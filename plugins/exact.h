/* The ways to exact figures that several panes share. Each is a plugin's `exact`. */
#pragma once

#include "core/model/snapshot.h"

#define JT_RECORD_ACTION "profile.record"

static inline const char *jt_trace_label(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_hotspot(snapshot) ? "trace" : NULL;
}

static inline const char *jt_record_label(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_hotspot(snapshot) ? "record" : NULL;
}

/* clang-format off */
#define JT_EXACT_BY_TRACE(id) {.action = (id), .label = jt_trace_label, .lasts = true}
#define JT_EXACT_BY_RECORDING {.action = JT_RECORD_ACTION, .label = jt_record_label, .lasts = true}
/* clang-format on */
