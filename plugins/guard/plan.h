/* What a guard is to do. */
#pragma once

#include "core/collect/settings.h"
#include "plugins/guard/event.h"

typedef struct {
    const JtSettings *settings;
    JtGuardLevels levels;
    JtForce force;
    JtRequestMode mode;
    JtGuardSink sink;
} JtGuardPlan;

static inline void jt_guard_tell(const JtGuardPlan *plan, const JtGuardEvent *event)
{
    plan->sink.take(event, plan->sink.data);
}
