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
