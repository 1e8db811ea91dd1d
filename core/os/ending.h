/* How a process that is not jittop's child has ended. */
#pragma once

#include "core/os/process.h"

typedef enum {
    JT_ENDING_UNKNOWN,
    JT_ENDING_ORDERLY, /* it exited, or was asked to */
    JT_ENDING_KILLED,  /* by SIGKILL */
    JT_ENDING_FAILED,  /* by a fault, or with the status 1, which a JVM that has run out of native memory gives */
} JtEnding;

/* A descriptor to be taken while the process lives, or -1. */
int jt_ending_watch(const JtProcess *process);
/* Of a process that has ended. Before Linux 6.15 it is known only until the parent has waited for it. */
JtEnding jt_ending_read(const JtProcess *process, int watch);
