#include "core/os/sandbox.h"

#include "core/os/capabilities.h"
#include "core/os/denial.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>

/* For kernels without openat2: follows no link and never goes up. */
static int walk_without_links(int start, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    int current = fcntl(start, F_DUPFD_CLOEXEC, 0);
    for (char **part = parts; *part && current >= 0; part++) {
        if (!**part)
            continue;
        g_auto(JtFd) parent = current;
        errno = ELOOP;
        current = g_str_equal(*part, "..") ? -1 : openat(parent, *part, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    }
    return current;
}

int jt_sandbox_resolve(const JtProcess *process, const char *path)
{
    bool absolute = *path == '/';
    g_auto(JtFd) start = openat(process->directory, absolute ? "root" : "cwd", O_PATH | O_CLOEXEC);
    if (start < 0)
        return -1;
    struct open_how how = {
        .flags = O_PATH | O_CLOEXEC,
        .resolve = RESOLVE_NO_MAGICLINKS | (absolute ? RESOLVE_IN_ROOT : RESOLVE_BENEATH),
    };
    int handle = (int)syscall(SYS_openat2, start, path, &how, sizeof how);
    if (handle < 0 && (errno == ENOSYS || errno == EPERM))
        return walk_without_links(start, path);
    return handle;
}

const char *jt_sandbox_inside_root(const JtProcess *process, const char *path)
{
    g_autofree char *root = jt_process_link(process, "root");
    bool below = root && g_str_has_prefix(path, root) && path[strlen(root)] == '/';
    return below ? path + strlen(root) : path;
}

char *jt_sandbox_absolute(const JtProcess *process, const char *path)
{
    g_autofree char *link = jt_process_link(process, "cwd");
    g_autofree char *working = g_strconcat(link && *link == '/' ? link : "", "/", NULL);
    return g_canonicalize_filename(path, jt_sandbox_inside_root(process, working));
}

int jt_sandbox_reopen(int handle, int flags)
{
    g_auto(JtFd) found = handle;
    struct stat about;
    if (found < 0 || fstat(found, &about) < 0)
        return -1;
    if (!S_ISREG(about.st_mode)) {
        errno = EINVAL;
        return -1;
    }
    char path[40];
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", found);
    return open(path, flags | O_NONBLOCK | O_CLOEXEC);
}

int jt_sandbox_open_descriptor(const JtProcess *process, int descriptor)
{
    g_autofree char *link = g_strdup_printf("fd/%d", descriptor);
    return jt_sandbox_reopen(openat(process->directory, link, O_PATH | O_CLOEXEC), O_RDONLY);
}

char *jt_sandbox_read(const JtProcess *process, const char *path, size_t limit)
{
    g_auto(JtFd) fd = jt_sandbox_reopen(jt_sandbox_resolve(process, path), O_RDONLY);
    return fd < 0 ? NULL : jt_read_fd(fd, limit, NULL);
}

int jt_sandbox_tmp(const JtProcess *process, GError **error)
{
    int tmp =
        process->tmp_path ? fcntl(process->tmp, F_DUPFD_CLOEXEC, 0) : jt_sandbox_resolve(process, JT_USUAL_TMP "/");
    if (tmp < 0 && jt_error_from_errno(errno) == JT_ERROR_PERMISSION)
        jt_fail_denied(process, error);
    else if (tmp < 0)
        g_set_error(error, JT_ERROR, JT_ERROR_FAILED, "cannot reach the %s of process %d: %s",
                    jt_sandbox_tmp_path(process), process->pid, g_strerror(errno));
    return tmp;
}

const char *jt_sandbox_tmp_path(const JtProcess *process)
{
    return process->tmp_path ? process->tmp_path : JT_USUAL_TMP;
}

bool jt_sandbox_check_tmp_path(const JtProcess *process, GError **error)
{
    const char *path = jt_sandbox_tmp_path(process);
    return !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+@")] ||
           jt_fail(error, JT_ERROR_REFUSED,
                   "a command cannot name the JVM's temporary folder, '%.200s'; give -XX:AltTempDir a path of letters, "
                   "digits and / . _ - + @",
                   path);
}

int jt_sandbox_entry(const JtProcess *process, int directory, const char *name, mode_t type)
{
    g_auto(JtFd) handle = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat about;
    if (handle < 0 || fstat(handle, &about) < 0)
        return -1;
    errno = EEXIST;
    bool owned = about.st_uid == process->status.uid || about.st_uid == 0;
    /* A second link could be to anyone's file. */
    bool single = type == S_IFDIR || about.st_nlink <= 1;
    return (about.st_mode & S_IFMT) == type && owned && single ? g_steal_fd(&handle) : -1;
}

int jt_sandbox_create(const JtProcess *process, int directory, const char *name)
{
    g_auto(JtFd) fd = openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0 && geteuid() != process->status.uid && fchown(fd, process->status.uid, process->status.gid) < 0) {
        int cause = errno;
        unlinkat(directory, name, 0);
        errno = cause;
        return -1;
    }
    return g_steal_fd(&fd);
}

const char *jt_sandbox_creation_failure(int error_number)
{
    return jt_cause_needing(error_number, error_number == EPERM ? CAP_CHOWN : CAP_DAC_OVERRIDE);
}

bool jt_sandbox_remove(const JtProcess *process, int directory, const char *name, mode_t type)
{
    g_auto(JtFd) entry = jt_sandbox_entry(process, directory, name, type);
    return entry >= 0 && unlinkat(directory, name, type == S_IFDIR ? AT_REMOVEDIR : 0) == 0;
}

static char *file_name(const JtProcess *process, const char *purpose)
{
    return g_strdup_printf(".jittop_%s_pid%d", purpose, process->status.inner_pid);
}

static JtTargetFile *new_file(const JtProcess *process, const char *name, GError **error)
{
    int tmp = jt_sandbox_tmp(process, error);
    if (tmp < 0)
        return NULL;
    JtTargetFile *file = g_new(JtTargetFile, 1);
    *file =
        (JtTargetFile){.directory = tmp, .fd = -1, .path = g_build_filename(jt_sandbox_tmp_path(process), name, NULL)};
    return file;
}

static void *fail_to_write(const JtProcess *process, const JtTargetFile *file, GError **error)
{
    return jt_fail_null(error, errno == EACCES ? JT_ERROR_PERMISSION : JT_ERROR_FAILED,
                        "cannot write %s of process %d: %s", file->path, process->pid,
                        jt_sandbox_creation_failure(errno));
}

JtTargetFile *jt_target_file_new(const JtProcess *process, const char *purpose, const char *contents, GError **error)
{
    g_autofree char *name = file_name(process, purpose);
    if (!jt_sandbox_check_tmp_path(process, error))
        return NULL;
    g_autoptr(JtTargetFile) file = new_file(process, name, error);
    if (!file)
        return NULL;
    jt_sandbox_remove(process, file->directory, name, S_IFREG);
    file->fd = jt_sandbox_create(process, file->directory, name);
    if (file->fd < 0)
        return fail_to_write(process, file, error);
    errno = ENOSPC; /* what a short write means */
    if (write(file->fd, contents, strlen(contents)) != (ssize_t)strlen(contents))
        return fail_to_write(process, file, error);
    return g_steal_pointer(&file);
}

/* The last holder removes the file, so a lock counts only if its file is still there. */
static bool try_lock(int fd)
{
    struct stat about;
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &about) == 0 && about.st_nlink > 0;
}

JtTargetFile *jt_target_file_lock(const JtProcess *process, const char *purpose, const JtDeadline *deadline,
                                  GError **error)
{
    g_autofree char *name = file_name(process, purpose);
    g_autoptr(JtTargetFile) file = new_file(process, name, error);
    if (!file)
        return NULL;
    do {
        g_auto(JtFd) fd = jt_sandbox_create(process, file->directory, name);
        if (fd < 0 && errno != EEXIST)
            return fail_to_write(process, file, error);
        if (fd < 0)
            fd = jt_sandbox_reopen(jt_sandbox_entry(process, file->directory, name, S_IFREG), O_RDONLY);
        if (fd < 0 && errno == EEXIST)
            return jt_fail_null(error, JT_ERROR_REFUSED, "%s of process %d is not a lock that jittop made; remove it",
                                file->path, process->pid);
        if (try_lock(fd)) {
            file->fd = g_steal_fd(&fd);
            return g_steal_pointer(&file);
        }
    } while (jt_deadline_pause(deadline));
    return jt_fail_null(error, JT_ERROR_TIMEOUT, "another jittop holds %s of process %d; try again when it is done",
                        file->path, process->pid);
}

void jt_target_file_free(JtTargetFile *file)
{
    if (file->fd >= 0)
        unlinkat(file->directory, strrchr(file->path, '/') + 1, 0);
    jt_close(&file->fd);
    close(file->directory);
    g_free(file->path);
    g_free(file);
}

bool jt_target_file_exists(const JtProcess *process, const char *purpose)
{
    g_autofree char *name = file_name(process, purpose);
    g_auto(JtFd) tmp = jt_sandbox_tmp(process, NULL);
    g_auto(JtFd) entry = jt_sandbox_entry(process, tmp, name, S_IFREG);
    return entry >= 0;
}

void jt_target_file_remove(const JtProcess *process, const char *purpose)
{
    g_autofree char *name = file_name(process, purpose);
    g_auto(JtFd) tmp = jt_sandbox_tmp(process, NULL);
    jt_sandbox_remove(process, tmp, name, S_IFREG);
}
