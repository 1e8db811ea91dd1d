/* Whether a process may have made a file in shared memory, as a probe does, found at the cost of one system call. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Whether the process's /dev/shm has changed since *stamp, which starts as 0. */
bool jt_shared_memory_has_changed(pid_t pid, gint64 *stamp);
