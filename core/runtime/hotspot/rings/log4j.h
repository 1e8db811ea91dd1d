/* Log4j2's async rings and queues, from its MBeans. They have no sequence counter, so there is no rate. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/rings.h"

void jt_log4j_add_rings(JtLink *link, JtRings *rings);
