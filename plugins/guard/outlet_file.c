#include "plugins/guard/outlet_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#define OPEN_FLAGS (O_WRONLY | O_APPEND | O_CREAT | O_NOCTTY | O_CLOEXEC)
#define LOG_MODE 0640

typedef struct {
    char *name;
    char *path; /* absolute */
    int fd;     /* or -1 */
} Log;

/* Returns how much it wrote. If that is not all, errno says why. */
static size_t write_line(int fd, const char *line)
{
    size_t length = strlen(line);
    size_t written = 0;
    while (written < length) {
        ssize_t count = write(fd, line + written, length - written);
        if (count > 0)
            written += count;
        else if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (count == 0 || errno != EINTR)
            break;
    }
    return written;
}

static bool fail_with(int number, GError **error)
{
    return jt_fail(error, jt_error_from_errno(number), "%s", g_strerror(number));
}

/* Not through stdio, whose lock a stuck write would keep from every other thread and from exit. */
static bool deliver_to_standard_error(G_GNUC_UNUSED void *state, const char *line,
                                      G_GNUC_UNUSED const atomic_bool *abandoned, GError **error)
{
    if (write_line(STDERR_FILENO, line) < strlen(line))
        return fail_with(errno, error);
    return true;
}

JtDrain jt_drain_to_standard_error(void)
{
    return (JtDrain){.name = "standard error", .deliver = deliver_to_standard_error};
}

static bool is_current(const Log *log)
{
    struct stat named;
    struct stat opened;
    if (log->fd < 0 || stat(log->path, &named) < 0 || fstat(log->fd, &opened) < 0)
        return false;
    return named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* For a FIFO, this waits for a reader. Where no new file can be made, the old one is better than none. */
static bool reopen(Log *log)
{
    int fd = open(log->path, OPEN_FLAGS, LOG_MODE);
    if (fd >= 0) {
        jt_close(&log->fd);
        log->fd = fd;
    }
    return log->fd >= 0;
}

/* Half a line would spoil the next one too. It stays if somebody else has appended since. */
static bool take_back(int fd, size_t written)
{
    struct stat about;
    off_t end = lseek(fd, 0, SEEK_CUR);
    if (written == 0 || fstat(fd, &about) < 0 || about.st_size != end)
        return false;
    return ftruncate(fd, end - (off_t)written) == 0;
}

/* Returns 0 or an errno value. */
static int append(Log *log, const char *line)
{
    if (!is_current(log) && !reopen(log))
        return errno;
    size_t written = write_line(log->fd, line);
    if (written == strlen(line))
        return 0;
    int number = errno ? errno : EIO;
    take_back(log->fd, written);
    return number;
}

static bool is_fifo(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISFIFO(about.st_mode);
}

static bool deliver_to_log(void *state, const char *line, G_GNUC_UNUSED const atomic_bool *abandoned, GError **error)
{
    Log *log = state;
    int number = append(log, line);
    if (number == EPIPE && is_fifo(log->path)) { /* the line waits for the next reader */
        jt_close(&log->fd);
        number = append(log, line);
    }
    if (number)
        return fail_with(number, error);
    return true;
}

static void free_log(void *state)
{
    Log *log = state;
    jt_close(&log->fd);
    g_free(log->name);
    g_free(log->path);
    g_free(log);
}

static char *make_absolute(const char *path)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *directory = g_get_current_dir();
    return g_build_filename(directory, path, NULL);
}

bool jt_drain_to_log(const char *path, JtDrain *drain, GError **error)
{
    int fd = open(path, OPEN_FLAGS | O_NONBLOCK, LOG_MODE);
    int number = errno;
    bool awaits_reader = fd < 0 && number == ENXIO && is_fifo(path);
    if (fd < 0 && !awaits_reader)
        return jt_fail(error, jt_error_from_errno(number), "cannot open the log %s: %s", path, g_strerror(number));
    Log *log = g_new(Log, 1);
    *log = (Log){.name = g_strconcat("the log ", path, NULL), .path = make_absolute(path), .fd = fd};
    *drain = (JtDrain){.name = log->name, .deliver = deliver_to_log, .free = free_log, .state = log};
    return true;
}
