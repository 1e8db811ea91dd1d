/* Passes the guard's events on to standard error, a log and a program. None of those can hold up the guard or another.
 */
#pragma once

#include "plugins/guard/event.h"

typedef struct JtReporter JtReporter;

/* Either may be NULL, and with both NULL it cannot fail. It keeps the log open, but starts no thread before the first
 * event, so until then the process may fork. */
JtReporter *jt_reporter_new(const char *log_path, const char *program, GError **error);
/* Waits a few seconds at most for what is queued. No event may come from now on. */
void jt_reporter_free(JtReporter *reporter);

JtGuardSink jt_reporter_sink(JtReporter *reporter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtReporter, jt_reporter_free)
