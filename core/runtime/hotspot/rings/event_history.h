/* How much history HotSpot's own event rings hold. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/rings.h"

void jt_event_history_add_rings(JtLink *link, JtRings *rings, GError **error);
