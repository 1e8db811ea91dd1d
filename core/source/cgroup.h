/* The memory limit that a process runs under, in cgroup v1 or v2. */
#pragma once

#include "core/source/process.h"

typedef struct {
    char *mount; /* where the hierarchy is mounted; ancestors above it are out of sight */
    char *directory;
    bool v2;
} JtCgroup;

typedef struct {
    double limit;    /* the lowest over the cgroup and its ancestors; NAN if there is none */
    double headroom; /* the least that any of them has left, counting inactive file pages as free */
} JtCgroupMemory;

/* From a process's `cgroup` file and the reader's `mountinfo`. NULL if no mount shows that cgroup. */
JtCgroup *jt_cgroup_locate(const char *membership, const char *mountinfo);
JtCgroup *jt_cgroup_of(const JtProcess *process);
void jt_cgroup_free(JtCgroup *cgroup);

/* Accepts NULL. */
JtCgroupMemory jt_cgroup_memory(const JtCgroup *cgroup);

/* OOM kills so far; NAN where that cannot be read. A container's cgroup goes with it, but in v2 its parent counts them
 * too. */
typedef struct {
    double own, parent;
} JtCgroupKills;

/* Accepts NULL. */
JtCgroupKills jt_cgroup_kills(const JtCgroup *cgroup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtCgroup, jt_cgroup_free)
