#include "core/runtime/hotspot/jfr/repository.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/jfr/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    JtJitReader reader;
    int directory;
    char *name; /* of the chunk being read */
    JtJitReader *chunk;
    double passed; /* bytes of the chunks before it */
} Repository;

/* The first chunk after the current one, and the size of all that follow. */
static char *find_next(const Repository *repository, double *waiting)
{
    g_autoptr(GDir) entries = jt_list_at(repository->directory, "");
    char *next = NULL;
    *waiting = 0;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        struct stat about;
        if (!g_str_has_suffix(name, ".jfr") || g_strcmp0(name, repository->name) <= 0 ||
            fstatat(repository->directory, name, &about, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(about.st_mode))
            continue;
        *waiting += (double)about.st_size;
        if (!next || strcmp(name, next) < 0)
            jt_set_text(&next, name);
    }
    return next;
}

static void read_repository(JtJitReader *reader, const JtDeadline *deadline, const JtJitSink *sink)
{
    Repository *repository = (Repository *)reader;
    for (;;) {
        /* Listed first: once a newer chunk exists, this one gets no more. */
        double waiting = 0;
        g_autofree char *next = find_next(repository, &waiting);
        JtJitReader *chunk = repository->chunk;
        if (chunk)
            chunk->read(chunk, deadline, sink);
        reader->done = repository->passed + (chunk ? chunk->done : 0);
        reader->size = repository->passed + (chunk ? chunk->size : 0) + waiting;
        if (!next || (chunk && chunk->done < chunk->size))
            return;
        if (chunk && chunk->damage && jt_jfr_file_is_closed(chunk) && !reader->damage)
            reader->damage = g_strconcat(chunk->damage, " of ", repository->name, NULL);
        repository->passed = reader->done;
        g_clear_pointer(&repository->chunk, jt_jit_reader_free);
        jt_set_text(&repository->name, next);
        int fd = jt_sandbox_reopen(openat(repository->directory, next, O_PATH | O_NOFOLLOW | O_CLOEXEC), O_RDONLY);
        repository->chunk = fd < 0 ? NULL : jt_jfr_file_new(fd);
    }
}

static void free_repository(JtJitReader *reader)
{
    Repository *repository = (Repository *)reader;
    g_clear_pointer(&repository->chunk, jt_jit_reader_free);
    close(repository->directory);
    g_free(repository->name);
    g_free(repository);
}

JtJitReader *jt_jfr_repository_new(int directory)
{
    Repository *repository = g_new(Repository, 1);
    *repository = (Repository){{read_repository, free_repository}, directory};
    return &repository->reader;
}
