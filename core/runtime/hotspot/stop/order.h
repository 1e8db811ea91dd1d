/* The order to one C2 compile to stop. C2 compares its count of nodes with a limit throughout, and gives up in its
 * ordinary way when that is near. So the order is a lower limit. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "core/runtime/sentry.h"

typedef struct {
    const JtLink *link; /* whose memory is open */
    pid_t thread_id;    /* on the host */
    JtJavaThread thread;
    JtRunningTask task;
    bool was_given;
    gint64 ended_at; /* 0 until the compile is seen to have ended */
} JtStopOrder;

/* Lowers the limit, unless it is low already. Fails with JT_ERROR_TIMEOUT where a later try may succeed. */
bool jt_stop_order_give(JtStopOrder *order, GError **error);
/* Sees what has come of it, and gives it again where that is needed. The error is why it has never been given. */
JtStopProgress jt_stop_order_follow(JtStopOrder *order, GError **error);
