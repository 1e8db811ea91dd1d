/* The memory limit that a process runs under, in cgroup v1 or v2. */
#pragma once

#include "core/os/process.h"

typedef struct {
    char *mount; /* where the hierarchy is mounted; ancestors above it are out of sight */
    char *directory;
    bool v2;
    int held;      /* the target's own mount, which the paths lead through; or -1 */
    guint64 inode; /* tells it from a later cgroup of the same name, as when systemd restarts a unit */
} JtCgroup;

typedef struct {
    double limit;    /* the lowest over the cgroup and its ancestors, v2's memory.high included; NAN if there is none */
    double headroom; /* the least that any of them has left, counting the file cache as free */
} JtCgroupMemory;

/* The path of a process's memory cgroup, from its `cgroup` file. NULL if it has none. */
char *jt_cgroup_path(const char *membership);
/* From a process's `cgroup` file and a `mountinfo`. NULL if no mount shows that cgroup. */
JtCgroup *jt_cgroup_locate(const char *membership, const char *mountinfo);
/* Through jittop's own mounts or, where those do not show it, as from another container, through the process's. */
JtCgroup *jt_cgroup_of(const JtProcess *process);
void jt_cgroup_free(JtCgroup *cgroup);

/* Accepts NULL. */
JtCgroupMemory jt_cgroup_memory(const JtCgroup *cgroup);
/* The same, for many processes at one tick: what any thread has read of a cgroup or an ancestor within the last
 * JT_CGROUP_SHARED_US is not read again. */
JtCgroupMemory jt_cgroup_memory_shared(const JtCgroup *cgroup);
#define JT_CGROUP_SHARED_US 50000

/* OOM kills so far; NAN where that cannot be read. A container's or a unit's cgroup goes with it, but in v2 its parent
 * counts them too. */
typedef struct {
    double own, parent;
} JtCgroupKills;

/* Accepts NULL. */
JtCgroupKills jt_cgroup_kills(const JtCgroup *cgroup);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtCgroup, jt_cgroup_free)
