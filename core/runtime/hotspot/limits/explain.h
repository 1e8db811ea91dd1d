/* What the user is told of a change to the ceilings, before it is confirmed. */
#pragma once

#include "core/runtime/hotspot/compiles/running.h"
#include "core/runtime/hotspot/limits/directives.h"

typedef struct {
    JtLink *link;
    JtRunningCompiles *running;
    JtRequestMode mode;
    JtOutcome *outcome;
    const JtDirectives *directives;
    const GArray *before; /* jittop's ceilings */
    const GArray *edits;
} JtChange;

static inline const JtCeiling *jt_change_edit(const JtChange *change, guint index)
{
    return &g_array_index(change->edits, JtCeiling, index);
}

/* Whether a compile that is already queued goes on without this ceiling, as one that is running always does. */
bool jt_change_misses_queued(const JtChange *change, const JtCeiling *edit);

/* Fills the outcome's summary, notes and undo. `after` is what will be in force. */
void jt_change_explain(const JtChange *change, const GArray *after);
