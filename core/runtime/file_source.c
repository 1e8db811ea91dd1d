#include "core/runtime/file_source.h"

#include "core/runtime/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* One of `tail`, `events` and `archive` is in use. */
typedef struct {
    JtSource source;
    const JtRuntime *const *runtimes;
    char *path; /* NULL for standard input */
    JtTail *tail;
    JtJitReader *events;
    int events_fd; /* borrowed from that */
    int archive;   /* a zip that has not been read yet, or -1 */
} File;

static int open_path(void *data)
{
    const File *file = data;
    return open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static void read_events(File *file, const JtDeadline *deadline, const JtJitSink *sink)
{
    JtJitReader *events = file->events;
    events->read(events, deadline, sink);
    bool caught_up = events->done >= events->size;
    file->source.reading = (JtReading){
        .unread = caught_up ? 0 : 1 - events->done / events->size,
        .caught_up = caught_up,
        .settled = jt_file_has_settled(file->events_fd),
        .damage = events->damage,
    };
}

static bool read_slice(File *file, JtExtent extent, const JtLineSink *lines, const JtJitSink *events, GError **error)
{
    JtDeadline deadline = jt_deadline(JT_SLICE_SECONDS, file->source.cancelled);
    if (file->events) {
        read_events(file, &deadline, events);
        return true;
    }
    bool read = jt_tail_read(file->tail, extent, &deadline, lines->take, lines->data, error);
    file->source.reading = jt_tail_reading(file->tail);
    return read;
}

static bool read_archive(File *file, const JtLineSink *lines, GError **error)
{
    g_auto(JtFd) archive = g_steal_fd(&file->archive);
    file->source.reading.caught_up = true;
    file->source.reading.settled = true;
    return archive < 0 || jt_archive_read(archive, &file->source, file->runtimes, lines, error);
}

static bool read_file(JtSource *source, JtExtent extent, const JtLineSink *lines, const JtJitSink *events,
                      GError **error)
{
    File *file = (File *)source;
    const JtReading *reading = &source->reading;
    if (!file->tail && !file->events)
        return read_archive(file, lines, error);
    for (;;) {
        if (!read_slice(file, extent, lines, events, error))
            return false;
        *source->percent_read = reading->unread > 0 ? MAX(1, (int)(100 * (1 - reading->unread))) : 0;
        bool at_end = reading->piped ? reading->settled : reading->caught_up;
        if (at_end || extent != JT_TO_THE_END || *source->cancelled)
            return true;
    }
}

static void free_file(JtSource *source)
{
    File *file = (File *)source;
    g_clear_pointer(&file->tail, jt_tail_free);
    g_clear_pointer(&file->events, jt_jit_reader_free);
    jt_close(&file->archive);
    g_free(file->path);
    g_free(file);
}

/* A pipe's first bytes cannot be looked at before they are read as lines. */
static bool check_start(const char *bytes, size_t length, void *data, GError **error)
{
    const File *file = data;
    const JtFileFormats *formats = jt_file_formats_find(file->runtimes, bytes, length);
    return !formats || jt_fail(error, JT_ERROR_MALFORMED, "%s", formats->in_pipe);
}

/* Takes over `fd`. */
static void choose_reader(File *file, int fd)
{
    char start[JT_TELLING_BYTES];
    ssize_t count = pread(fd, start, sizeof start, 0);
    size_t length = MAX(count, 0);
    const JtFileFormats *formats = jt_file_formats_find(file->runtimes, start, length);
    if (formats) {
        g_autofree char *folder = file->path ? g_path_get_dirname(file->path) : NULL;
        file->events = formats->open(fd, start, length, folder);
        file->events_fd = fd;
    } else if (jt_is_archive(fd)) {
        file->archive = fd;
    } else {
        file->tail = jt_tail_new(fd, file->path ? open_path : NULL, file);
        jt_tail_check_start(file->tail, check_start);
    }
}

/* Takes over *fd if it succeeds. If no runtime reads the folder, the first one's reason is given. */
static bool open_folder(File *file, int *fd, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    for (const JtRuntime *const *runtime = file->runtimes; *runtime && !file->events; runtime++) {
        const JtFileFormats *formats = (*runtime)->file_formats;
        if (formats && formats->open_folder)
            file->events = formats->open_folder(*fd, path, cause ? NULL : &cause);
    }
    if (!file->events)
        return jt_fail(error, JT_ERROR_FAILED, "cannot read %s: %s", path,
                       cause ? cause->message : "it is a directory");
    file->events_fd = g_steal_fd(fd);
    return true;
}

static bool open_file(File *file, const char *path, GError **error)
{
    bool piped = file->path == NULL;
    g_auto(JtFd) fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(file);
    struct stat about;
    if (fd < 0 || fstat(fd, &about) < 0)
        return jt_fail(error, jt_error_from_errno(errno), "cannot open %s: %s", path, g_strerror(errno));
    if (piped && isatty(fd))
        return jt_fail(error, JT_ERROR_USAGE, "'-' reads a pipe, as in `java ... | jittop -`, but there is none");
    if (S_ISDIR(about.st_mode))
        return open_folder(file, &fd, path, error);
    if (!S_ISREG(about.st_mode) && !S_ISFIFO(about.st_mode) && !piped)
        return jt_fail(error, JT_ERROR_FAILED, "cannot read %s: it is a device or socket, not a file", path);
    choose_reader(file, g_steal_fd(&fd));
    return true;
}

JtSource *jt_file_source_open(const char *path, const JtRuntime *const *runtimes, GError **error)
{
    static const JtSourceOps ops = {.read = read_file, .free = free_file};
    bool piped = g_str_equal(path, "-");
    g_autofree char *whole_path = g_canonicalize_filename(path, NULL);
    File *file = g_new(File, 1);
    *file = (File){
        .source = {.ops = &ops, .state = JT_TARGET_FILE},
        .runtimes = runtimes,
        .path = piped ? NULL : g_strdup(whole_path),
        .archive = -1,
    };
    g_autoptr(JtSource) source = &file->source;
    if (!open_file(file, path, error))
        return NULL;
    g_autofree char *unique = g_strconcat(g_get_host_name(), " ", whole_path, NULL);
    source->identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(g_get_host_name()),
        .name = piped ? g_strdup("standard input") : g_path_get_basename(whole_path),
    };
    return g_steal_pointer(&source);
}
