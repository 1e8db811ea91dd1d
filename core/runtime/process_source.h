/* A process on this host as a source. */
#pragma once

#include "core/runtime/source.h"

/* It only reads /proc. The identity has no more than the pid until jt_process_source_identify. */
JtSource *jt_process_source_open(pid_t pid, GError **error);
/* Fills in the id, the host and the start, and the name if it has none. A scan spares itself that for most processes.
 */
void jt_process_source_identify(JtSource *source);
