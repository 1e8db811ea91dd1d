/* Why the kernel keeps a process's mappings and files from jittop. */
#pragma once

#include "core/os/process.h"

/* Sets a JT_ERROR_PERMISSION that names the cause and the way out, and is false. */
bool jt_fail_denied(const JtProcess *process, GError **error);
/* The same for its memory, which Yama and seccomp can close even where its files are open. */
bool jt_fail_memory_denied(const JtProcess *process, GError **error);

/* Whether Yama lets this process trace only its descendants, and those that have named it as their tracer. */
bool jt_needs_leave_to_trace(void);
