/* A file, a pipe or a Flight Recorder repository as a source. */
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/os/tail.h"
#include "core/runtime/archive.h"
#include "core/runtime/jit_reader.h"
#include "core/runtime/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* A long backlog is read in slices, so that the screen shows what there is so far. */
#define SLICE_SECONDS 0.5

/* One of `tail`, `events` and `archive` is in use. */
typedef struct {
    JtSource source;
    JtTail *tail;
    JtJitReader *events;
    int events_fd; /* borrowed from that */
    int archive;   /* a zip that has not been read yet, or -1 */
    char *path;
} File;

static int open_path(void *data)
{
    const File *file = data;
    return open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static bool read_slice(File *file, bool to_the_end, JtLineReader reader, const JtJitSink *sink, GError **error)
{
    JtDeadline deadline = jt_deadline(SLICE_SECONDS, file->source.cancelled);
    JtJitReader *events = file->events;
    if (events) {
        events->read(events, &deadline, sink);
        bool caught_up = events->done >= events->size;
        file->source.reading = (JtReading){caught_up ? 0 : 1 - events->done / events->size, caught_up,
                                           jt_file_has_settled(file->events_fd), false, events->damage};
        return true;
    }
    bool read = jt_tail_read(file->tail, to_the_end, &deadline, reader, sink->data, error);
    file->source.reading = jt_tail_reading(file->tail);
    return read;
}

static bool read_file(JtSource *source, bool to_the_end, JtLineReader reader, const JtJitSink *sink, GError **error)
{
    File *file = (File *)source;
    const JtReading *reading = &source->reading;
    g_auto(JtFd) archive = g_steal_fd(&file->archive);
    if (!file->tail && !file->events) {
        source->reading = (JtReading){.caught_up = true, .settled = true, .damage = reading->damage};
        return archive < 0 || jt_archive_read(archive, source, reader, sink->data, error);
    }
    do {
        if (!read_slice(file, to_the_end, reader, sink, error))
            return false;
        *source->percent_read = reading->unread > 0 ? MAX(1, (int)(100 * (1 - reading->unread))) : 0;
    } while (to_the_end && !*source->cancelled && !(reading->piped ? reading->settled : reading->caught_up));
    return true;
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

static bool holds_chunks(int directory, const char *below)
{
    g_autoptr(GDir) entries = jt_list_at(directory, below);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_suffix(name, ".jfr"))
            return true;
    return false;
}

/* A JVM makes its repository in a dated folder below the one that it is given. */
static void *refuse_directory(int directory, const char *path, GError **error)
{
    g_autoptr(GDir) entries = jt_list_at(directory, "");
    g_autofree char *newest = NULL;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (g_ascii_isdigit(*name) && g_strcmp0(name, newest) > 0 && holds_chunks(directory, name))
            jt_set_text(&newest, name);
    g_autofree char *repository = newest ? g_build_filename(path, newest, NULL) : NULL;
    return jt_fail_null(error, JT_ERROR_FAILED, "cannot read %s: it is a directory with no .jfr chunk, not a file%s%s",
                        path, newest ? "; the newest repository in it is " : "", newest ? repository : "");
}

/* Takes over `fd`. */
static void choose_reader(File *file, int fd, bool piped, bool directory)
{
    char start[JT_TELLING_BYTES];
    ssize_t count = pread(fd, start, sizeof start, 0);
    size_t length = MAX(count, 0);
    g_autofree char *beside = piped ? NULL : g_path_get_dirname(file->path);
    file->events_fd = fd;
    if (directory)
        file->events = jt_jfr_repository_new(fd);
    else if (jt_is_jfr(start, length))
        file->events = jt_jfr_file_new(fd);
    else if (jt_is_logcompilation(start, length))
        file->events = jt_logcompilation_new(fd, beside);
    else if (jt_is_archive(fd))
        file->archive = fd;
    else
        file->tail = jt_tail_new(fd, piped ? NULL : open_path, file);
}

JtSource *jt_file_source_open(const char *path, GError **error)
{
    static const JtSourceOps ops = {.read = read_file, .free = free_file};
    bool piped = g_str_equal(path, "-");
    File *file = g_new0(File, 1);
    g_autoptr(JtSource) source = &file->source;
    source->ops = &ops;
    source->state = JT_TARGET_FILE;
    file->archive = -1;
    file->path = g_canonicalize_filename(path, NULL);

    g_auto(JtFd) fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(file);
    struct stat about;
    if (fd < 0 || fstat(fd, &about) < 0)
        return jt_fail_null(error, jt_error_from_errno(errno), "cannot open %s: %s", path, g_strerror(errno));
    if (piped && isatty(fd))
        return jt_fail_null(error, JT_ERROR_USAGE, "'-' reads a pipe, as in `java ... | jittop -`, but there is none");
    bool directory = S_ISDIR(about.st_mode);
    if (directory && !holds_chunks(fd, ""))
        return refuse_directory(fd, path, error);
    if (!directory && !S_ISREG(about.st_mode) && !S_ISFIFO(about.st_mode) && !piped)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot read %s: it is a device or socket, not a file", path);
    choose_reader(file, g_steal_fd(&fd), piped, directory);

    g_autofree char *unique = g_strconcat(g_get_host_name(), " ", file->path, NULL);
    source->identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(g_get_host_name()),
        .name = piped ? g_strdup("standard input") : g_path_get_basename(file->path),
    };
    return g_steal_pointer(&source);
}
