/* The alerts on a target as a whole. */
#pragma once

#include "core/collect/plugin.h"

/* Its alert has a row of the compiles pane behind it if that compile is to blame, and otherwise the target's own. */
#define JT_ENDED_RULE "target-ended"

extern const JtRule jt_target_rules[];
