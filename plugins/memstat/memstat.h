/* What other plugins need of the memstat plugin. */
#pragma once

#include "core/collect/sample.h"

#define JT_ARMING_FLAG "-XX:CompileCommand=MemStat,*.*"

/* Whether the JVM was launched with compiler memory statistics. A memory ceiling crashes one that was not,
 * so only a reply that holds the table counts as yes. Fails if the JVM cannot be asked. */
bool jt_memstat_is_armed(JtSample *sample, bool *armed, GError **error);
