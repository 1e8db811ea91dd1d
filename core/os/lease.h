/* A private directory in a target's /tmp, locked for as long as one jittop has something switched on there.
 * A directory that nobody has locked was left by a jittop that was killed. */
#pragma once

#include "core/os/process.h"

#include <glib.h>

/* So many jittops can trace one process at once. */
#define JT_LEASE_SLOTS 8

typedef struct {
    int slot;
    int tmp, directory;
    char *path; /* as the target sees it */
} JtLease;

JtLease *jt_lease_new(const JtProcess *process, GError **error);
/* The lease of that slot if it has been abandoned, or else NULL. */
JtLease *jt_lease_adopt(const JtProcess *process, int slot);
/* Removes those of its files whose names start so. */
void jt_lease_remove_files(const JtLease *lease, const char *prefix);
/* Without `remove`, the directory stays for a later jittop to adopt. */
void jt_lease_free(JtLease *lease, bool remove);
