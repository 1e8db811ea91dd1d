/* A snapshot whose source has stopped giving news. */
#pragma once

#include "core/model/snapshot.h"

/* A copy in which each pane that had data is stale for that reason. JT_GAP_FAILED also marks those as failed. After a
 * failure or the target's end, the verdict is unknown. */
JtSnapshot *jt_snapshot_new_stale(const JtSnapshot *snapshot, const char *reason, JtGap gap);
