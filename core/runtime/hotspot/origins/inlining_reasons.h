/* HotSpot's reasons for inlining a call or not, in plain words. */
#pragma once

#include "core/runtime/jit_event.h"

/* NULL for a reason that is not known, or NULL. */
const JtInliningReason *jt_inlining_reason(const char *reason, const char *compiler);
