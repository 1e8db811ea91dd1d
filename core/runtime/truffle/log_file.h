/* The file that a running Truffle language writes its traces to, found through /proc. Nothing here touches it. */
#pragma once

#include "core/os/process.h"

/* Its path; "" for standard error, and NULL if the launch asks for no trace. */
char *jt_truffle_log_path(const JtProcess *process);
/* Opens that for reading, if it is a regular file of the process's own user. */
int jt_truffle_log_open(const JtProcess *process, const char *path);
