#include "core/os/room.h"

#include "core/model/text.h"
#include "core/model/units.h"
#include "core/os/cgroup.h"
#include "core/os/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

/* A rotation makes a new file, and a recording a folder too. */
#define FEWEST_FREE_FILES 8

struct JtRoom {
    char *path;
    int folder;
    uid_t owner;
    double largest_file; /* NAN without a limit */
    JtCgroup *cgroup;    /* only where the files are kept in memory */
};

typedef enum { BY_SPACE, BY_READ_ONLY, BY_FILE_COUNT, BY_FILE_SIZE, BY_MEMORY } Bound;

typedef struct {
    double bytes;
    Bound bound;
} Measure;

static int open_nearest(const JtProcess *process, const char *path)
{
    int folder = jt_sandbox_resolve(process, path);
    if (folder >= 0 || errno != ENOENT || g_str_equal(path, "/"))
        return folder;
    g_autofree char *parent = g_path_get_dirname(path);
    return open_nearest(process, parent);
}

JtRoom *jt_room_new(const JtProcess *process, const char *path, GError **error)
{
    g_autofree char *whole = jt_sandbox_absolute(process, path);
    g_auto(JtFd) folder = strlen(whole) < PATH_MAX ? open_nearest(process, whole) : -1;
    struct statfs about;
    if (folder < 0 || fstatfs(folder, &about) < 0)
        return jt_fail_null(error, JT_ERROR_REFUSED, "cannot tell how much room the JVM's %.200s has: %s", whole,
                            g_strerror(errno));
    g_autofree char *limits = jt_read_at(process->directory, "limits", NULL);
    bool in_memory = about.f_type == TMPFS_MAGIC || about.f_type == RAMFS_MAGIC;
    JtRoom *room = g_new(JtRoom, 1);
    *room = (JtRoom){
        .path = g_steal_pointer(&whole),
        .folder = g_steal_fd(&folder),
        .owner = process->status.uid,
        .largest_file = jt_leading_number(jt_after(limits, "\nMax file size")),
        .cgroup = in_memory ? jt_cgroup_of(process) : NULL,
    };
    return room;
}

void jt_room_free(JtRoom *room)
{
    g_clear_pointer(&room->cgroup, jt_cgroup_free);
    close(room->folder);
    g_free(room->path);
    g_free(room);
}

static Measure measure(const JtRoom *room)
{
    struct statvfs about;
    if (fstatvfs(room->folder, &about) < 0)
        return (Measure){0, BY_SPACE};
    if (about.f_flag & ST_RDONLY)
        return (Measure){0, BY_READ_ONLY};
    /* A file system with no limit on blocks or on files has a total of 0. */
    if (about.f_files > 0 && about.f_favail < FEWEST_FREE_FILES)
        return (Measure){0, BY_FILE_COUNT};
    Measure least = {INFINITY, BY_SPACE};
    if (about.f_blocks > 0)
        least.bytes = (double)about.f_bavail * (double)about.f_frsize;
    if (room->largest_file < least.bytes)
        least = (Measure){room->largest_file, BY_FILE_SIZE};
    double headroom = jt_cgroup_memory(room->cgroup).headroom;
    if (headroom < least.bytes)
        least = (Measure){headroom, BY_MEMORY};
    return least;
}

double jt_room_bytes(const JtRoom *room)
{
    return measure(room).bytes;
}

char *jt_room_describe(const JtRoom *room)
{
    Measure least = measure(room);
    JtFigure size = jt_format(JT_BYTES, least.bytes);
    switch (least.bound) {
    case BY_READ_ONLY:
        return g_strdup_printf("the JVM's %.200s is read-only", room->path);
    case BY_FILE_COUNT:
        return g_strdup_printf("the JVM's %.200s is out of inodes", room->path);
    case BY_FILE_SIZE:
        return g_strdup_printf("the JVM may write files of only %s (ulimit -f)", size.text);
    case BY_MEMORY:
        return g_strdup_printf("the JVM's %.200s is kept in memory, of which its cgroup has %s left", room->path,
                               size.text);
    default:
        return g_strdup_printf("the JVM's %.200s has %s free", room->path, size.text);
    }
}

static char *find_last(int folder, const char *pattern)
{
    g_autoptr(GDir) entries = jt_list_at(folder, "");
    char *last = NULL;
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (g_pattern_match_simple(pattern, name) && g_strcmp0(name, last) > 0)
            jt_set_text(&last, name);
    return last;
}

void jt_room_reserve(const JtRoom *room, const char *pattern, off_t bytes)
{
    g_autofree char *name = find_last(room->folder, pattern);
    g_auto(JtFd) found = name ? openat(room->folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
    struct stat about;
    if (found < 0 || fstat(found, &about) < 0 || about.st_uid != room->owner || about.st_nlink != 1)
        return;
    g_auto(JtFd) file = jt_sandbox_reopen(g_steal_fd(&found), O_WRONLY);
    if (file >= 0)
        fallocate(file, FALLOC_FL_KEEP_SIZE, about.st_size, bytes);
}
