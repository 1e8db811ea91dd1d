#include "core/os/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#define CANCEL_CHECK_MS 50
#define PAUSE_US 2000
#define SETTLING_SECONDS 2
#define KERNEL_FILE_LIMIT (64 << 20)

JtDeadline jt_deadline(double seconds, const atomic_bool *cancelled)
{
    return (JtDeadline){.at = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC), .cancelled = cancelled};
}

bool jt_deadline_passed(const JtDeadline *deadline)
{
    return g_get_monotonic_time() >= deadline->at || (deadline->cancelled && *deadline->cancelled);
}

bool jt_deadline_pause(const JtDeadline *deadline)
{
    if (jt_deadline_passed(deadline))
        return false;
    g_usleep(PAUSE_US);
    return true;
}

bool jt_wait_fd(int fd, short events, const JtDeadline *deadline)
{
    struct pollfd wanted = {.fd = fd, .events = events};
    while (!jt_deadline_passed(deadline))
        if (poll(&wanted, 1, CANCEL_CHECK_MS) > 0)
            return true;
    return false;
}

char *jt_read_fd(int fd, size_t limit, size_t *length)
{
    size_t size = MIN(limit, 4096);
    size_t used = 0;
    char *data = g_malloc(size + 1);
    while (used < limit) {
        if (used == size) {
            size = MIN(limit, size * 4);
            data = g_realloc(data, size + 1);
        }
        ssize_t count = pread(fd, data + used, size - used, (off_t)used);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR) {
            g_free(data);
            return NULL;
        }
        used += MAX(count, 0);
    }
    data[used] = '\0';
    if (length)
        *length = used;
    return data;
}

char *jt_read_at(int directory, const char *path, size_t *length)
{
    g_auto(JtFd) fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : jt_read_fd(fd, KERNEL_FILE_LIMIT, length);
}

bool jt_file_has_settled(int fd)
{
    struct stat about;
    return fstat(fd, &about) == 0 && llabs(g_get_real_time() / G_USEC_PER_SEC - about.st_mtime) > SETTLING_SECONDS;
}

bool jt_same_file(int left, int right)
{
    struct stat a;
    struct stat b;
    return fstat(left, &a) == 0 && fstat(right, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

GDir *jt_list_at(int directory, const char *path)
{
    g_autofree char *whole = g_strdup_printf("/proc/self/fd/%d/%s", directory, path);
    return g_dir_open(whole, 0, NULL);
}

void jt_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

char *jt_expand_home(const char *path)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL) : g_strdup(path);
}
