#include "core/store/new_file.h"

#include "core/os/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

static bool write_and_sync(int fd, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, bytes + done, length - done);
        if (count < 0)
            return false;
        done += count;
    }
    return fsync(fd) == 0;
}

/* For NFS, FAT and others that have no nameless files. Some have no hard links, and others only those. */
static bool write_under_another_name(const char *path, const void *bytes, size_t length, int mode)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    g_auto(JtFd) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    if (fd < 0)
        return false;
    bool named = write_and_sync(fd, bytes, length) &&
                 (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || link(temporary, path) == 0);
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return named;
}

bool jt_new_file_write(const char *path, const void *bytes, size_t length, int mode, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_auto(JtFd) fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", fd);
    bool written = false;
    if (fd < 0)
        written = write_under_another_name(path, bytes, length, mode);
    else if (write_and_sync(fd, bytes, length))
        written = linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    if (!written && errno == EEXIST)
        return jt_fail(error, JT_ERROR_REFUSED, "%s exists, and jittop overwrites no file; choose another name", path);
    return written || jt_fail(error, JT_ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
}
