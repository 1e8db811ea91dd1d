#include "core/os/lease.h"

#include "core/model/error.h"
#include "core/os/io.h"
#include "core/os/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

static char *path_of(const JtProcess *process, int slot)
{
    return g_strdup_printf("%s/.jittop_trace_pid%d_%d", jt_sandbox_tmp_path(process), process->status.inner_pid, slot);
}

static const char *name_in(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* Its last holder removes it, so a lock counts only if the directory is still there. */
static JtLease *lock(const JtProcess *process, int tmp, int slot)
{
    g_autofree char *path = path_of(process, slot);
    g_auto(JtFd) handle = jt_sandbox_entry(process, tmp, name_in(path), S_IFDIR);
    if (handle < 0)
        return NULL;
    g_auto(JtFd) directory = openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat about;
    if (directory < 0 || flock(directory, LOCK_EX | LOCK_NB) < 0 || fstat(directory, &about) < 0 || about.st_nlink == 0)
        return NULL;
    JtLease *lease = g_new(JtLease, 1);
    *lease = (JtLease){
        .slot = slot,
        .tmp = fcntl(tmp, F_DUPFD_CLOEXEC, 0),
        .directory = g_steal_fd(&directory),
        .path = g_steal_pointer(&path),
    };
    return lease;
}

static void unlock(JtLease *lease)
{
    close(lease->directory);
    close(lease->tmp);
    g_free(lease->path);
    g_free(lease);
}

static int open_tmp(const JtProcess *process, GError **error)
{
    if (!jt_sandbox_check_tmp_path(process, error))
        return -1;
    return jt_sandbox_tmp(process, error);
}

static bool give_to_target(const JtProcess *process, int directory)
{
    return geteuid() == process->status.uid || fchown(directory, process->status.uid, process->status.gid) == 0;
}

static bool is_empty(int directory)
{
    g_autoptr(GDir) entries = jt_list_at(directory, "");
    return entries && !g_dir_read_name(entries);
}

JtLease *jt_lease_new(const JtProcess *process, GError **error)
{
    g_auto(JtFd) tmp = open_tmp(process, error);
    if (tmp < 0)
        return NULL;
    for (int slot = 0; slot < JT_LEASE_SLOTS; slot++) {
        g_autofree char *path = path_of(process, slot);
        bool made = mkdirat(tmp, name_in(path), 0700) == 0;
        if (!made && errno != EEXIST)
            return jt_fail_null(error, JT_ERROR_FAILED, "cannot make %s of process %d: %s", path, process->pid,
                                jt_sandbox_creation_failure(errno));
        JtLease *lease = made ? lock(process, tmp, slot) : NULL;
        if (!lease)
            continue;
        /* The target could have put another directory there meanwhile, and must not be handed its files. */
        if (!is_empty(lease->directory)) {
            unlock(lease);
            continue;
        }
        if (give_to_target(process, lease->directory))
            return lease;
        const char *cause = jt_sandbox_creation_failure(errno);
        unlinkat(tmp, name_in(path), AT_REMOVEDIR);
        unlock(lease);
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot give %s to process %d: %s", path, process->pid, cause);
    }
    return jt_fail_null(error, JT_ERROR_REFUSED,
                        "the %d places for a trace, %s/.jittop_trace_pid%d_*, are all taken; end another jittop",
                        JT_LEASE_SLOTS, jt_sandbox_tmp_path(process), process->status.inner_pid);
}

JtLease *jt_lease_adopt(const JtProcess *process, int slot)
{
    g_auto(JtFd) tmp = open_tmp(process, NULL);
    JtLease *lease = tmp < 0 ? NULL : lock(process, tmp, slot);
    struct stat about;
    /* Root would otherwise empty a directory of its own that the target had moved there. */
    if (lease && (fstat(lease->directory, &about) < 0 || about.st_uid != process->status.uid)) {
        unlock(lease);
        return NULL;
    }
    return lease;
}

void jt_lease_remove_files(const JtLease *lease, const char *prefix)
{
    g_autoptr(GDir) entries = jt_list_at(lease->directory, "");
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, prefix))
            unlinkat(lease->directory, name, 0);
}

void jt_lease_free(JtLease *lease, bool remove)
{
    if (remove) {
        jt_lease_remove_files(lease, "");
        unlinkat(lease->tmp, name_in(lease->path), AT_REMOVEDIR);
    }
    unlock(lease);
}
