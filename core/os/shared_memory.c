#include "core/os/shared_memory.h"

#include "core/probe/layout.h"

#include <sys/stat.h>

/* File times are coarse, so a directory counts as changed for a while after it was. */
#define SETTLING_US G_USEC_PER_SEC

bool jt_shared_memory_has_changed(pid_t pid, gint64 *stamp)
{
    char path[64];
    struct stat about;
    g_snprintf(path, sizeof path, "/proc/%d/root" JT_PROBE_DIRECTORY, pid);
    if (stat(path, &about) < 0)
        return false;
    gint64 changed = about.st_mtim.tv_sec * G_USEC_PER_SEC + about.st_mtim.tv_nsec / 1000;
    bool has_changed = changed != *stamp;
    *stamp = llabs(g_get_real_time() - changed) < SETTLING_US ? 0 : changed;
    return has_changed;
}
