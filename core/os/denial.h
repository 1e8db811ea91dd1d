/* Why the kernel keeps a process's mappings and files from jittop. */
#pragma once

#include "core/os/process.h"

/* Sets a JT_ERROR_PERMISSION that names the cause and the way out, and is false. */
bool jt_fail_denied(const JtProcess *process, GError **error);
/* The same for its memory, which Yama and seccomp can close even where its files are open. */
bool jt_fail_memory_denied(const JtProcess *process, GError **error);
