/* A second process, to work beside the program that this one is about to become. */
#pragma once

#include "core/model/error.h"

#include <sys/types.h>

/* Returns twice, as fork does: 0 in the sidecar, and its pid in the caller; or -1. The sidecar is out of reach of the
 * caller's terminal, and no child of the caller unless that is pid 1. Of its descriptors it keeps only standard error.
 * No thread may have been started. */
pid_t jt_sidecar_fork(GError **error);

/* Lets the sidecar trace the program that this process will run, even under Yama. That leave lasts through exec, but no
 * child inherits it. So where Yama is on and the program may be a script, a small library is preloaded that gives it
 * again in each descendant. */
void jt_sidecar_let_trace(pid_t sidecar, const char *program);
