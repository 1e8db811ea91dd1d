/* The processes of the command that a guard stands in front of: its descendants, and those that it has left in the
 * background, which still have the guard's pid in their environment. */
#pragma once

#include "core/os/process.h"

typedef struct JtFamily JtFamily;

JtFamily *jt_family_new(pid_t command);
void jt_family_free(JtFamily *family);

/* Removes all others from an array of pid_t. */
void jt_family_keep_members(JtFamily *family, GArray *pids);
/* While the command runs, and for a while after it if it has left a process that may yet become a JVM. */
bool jt_family_may_grow(JtFamily *family);
