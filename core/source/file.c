/* A file or a pipe as a source. */
#include "core/source/archive.h"
#include "core/source/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* While following, a long backlog is read in slices, so that the screen shows what there is so far. */
#define SLICE_SECONDS 0.8
#define FOREVER_SECONDS 1e9

typedef struct {
    JtSource source;
    JtTail *tail; /* NULL for a zip */
    int archive;  /* a zip that has not been read yet, or -1 */
    char *path;
} File;

static int open_path(void *data)
{
    const File *file = data;
    return open(file->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

static bool read_lines(JtSource *source, bool to_the_end, JtLineReader reader, void *data, GError **error)
{
    File *file = (File *)source;
    g_auto(JtFd) archive = g_steal_fd(&file->archive);
    if (!file->tail)
        return archive < 0 || jt_archive_read(archive, source->cancelled, reader, data, error);
    JtDeadline deadline = jt_deadline(to_the_end ? FOREVER_SECONDS : SLICE_SECONDS, source->cancelled);
    return jt_tail_read(file->tail, to_the_end, &deadline, reader, data, error);
}

static void free_file(JtSource *source)
{
    File *file = (File *)source;
    g_clear_pointer(&file->tail, jt_tail_free);
    jt_close(&file->archive);
    g_free(file->path);
    g_free(file);
}

JtSource *jt_file_source_open(const char *path, GError **error)
{
    static const JtSourceOps ops = {.read_lines = read_lines, .free = free_file};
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
    if (!S_ISREG(about.st_mode) && !S_ISFIFO(about.st_mode) && !piped)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot read %s: it is %s, not a file", path,
                            S_ISDIR(about.st_mode) ? "a directory" : "a device or socket");
    if (jt_is_archive(fd))
        file->archive = g_steal_fd(&fd);
    else
        file->tail = jt_tail_new(g_steal_fd(&fd), piped ? NULL : open_path, file);

    g_autofree char *unique = g_strconcat(g_get_host_name(), " ", file->path, NULL);
    source->identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(g_get_host_name()),
        .name = piped ? g_strdup("standard input") : g_path_get_basename(path),
    };
    return g_steal_pointer(&source);
}
