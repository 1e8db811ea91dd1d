#include "core/os/cgroup.h"

#include "core/model/text.h"
#include "core/os/lock.h"
#include "core/os/sandbox.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* v1 writes "no limit" as the largest multiple of the page size. */
#define UNLIMITED 0x1p62
#define LARGEST_FILE 65536

/* What the two versions call the same things. */
typedef struct {
    const char *in_mountinfo;
    long magic;
    const char *usage_file, *events_file;
    const char *inactive_cache_key, *active_cache_key; /* in memory.stat */
} Names;

static const Names v1_names = {
    .in_mountinfo = " - cgroup ",
    .magic = CGROUP_SUPER_MAGIC,
    .usage_file = "memory.usage_in_bytes",
    .events_file = "memory.oom_control",
    .inactive_cache_key = "\ntotal_inactive_file ",
    .active_cache_key = "\ntotal_active_file ",
};

static const Names v2_names = {
    .in_mountinfo = " - cgroup2 ",
    .magic = CGROUP2_SUPER_MAGIC,
    .usage_file = "memory.current",
    .events_file = "memory.events",
    .inactive_cache_key = "\ninactive_file ",
    .active_cache_key = "\nactive_file ",
};

static const Names *names_of(const JtCgroup *cgroup)
{
    return cgroup->v2 ? &v2_names : &v1_names;
}

static bool lists_memory(const char *commas)
{
    g_auto(GStrv) items = g_strsplit(commas, ",", -1);
    return g_strv_contains((const char *const *)items, "memory");
}

/* A v1 memory controller wins, since a hybrid system's v2 hierarchy has none. */
static char *memory_path(const char *membership, bool *v2)
{
    g_autofree char *copy = g_strdup(membership);
    char *path = NULL;
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        g_auto(GStrv) fields = g_strsplit(line, ":", 3);
        if (g_strv_length(fields) == 3 && (lists_memory(fields[1]) || (!*fields[1] && !path))) {
            jt_set_text(&path, fields[2]);
            *v2 = !*fields[1];
        }
    }
    return path;
}

char *jt_cgroup_path(const char *membership)
{
    bool v2 = false;
    return memory_path(membership, &v2);
}

JtCgroup *jt_cgroup_locate(const char *membership, const char *mountinfo)
{
    enum { ROOT = 3, MOUNT_POINT = 4 };
    bool v2 = false;
    g_autofree char *path = memory_path(membership, &v2);
    const Names *names = v2 ? &v2_names : &v1_names;
    g_autofree char *copy = g_strdup(mountinfo);
    for (char *cursor = copy, *line = NULL; path && (line = jt_next_line(&cursor));) {
        const char *options = jt_after(line, names->in_mountinfo);
        if (!options || (!v2 && !lists_memory(strrchr(line, ' ') + 1)))
            continue;
        g_auto(GStrv) fields = g_strsplit(line, " ", MOUNT_POINT + 2);
        if (g_strv_length(fields) <= MOUNT_POINT || g_str_has_suffix(fields[ROOT], "\\") ||
            g_str_has_suffix(fields[MOUNT_POINT], "\\"))
            continue;
        g_autofree char *root = g_strcompress(g_str_equal(fields[ROOT], "/") ? "" : fields[ROOT]);
        const char *below = g_str_has_prefix(path, root) ? path + strlen(root) : NULL;
        if (!below || (*below && *below != '/') || strstr(below, "/.."))
            continue;
        JtCgroup *cgroup = g_new0(JtCgroup, 1);
        cgroup->mount = g_strcompress(fields[MOUNT_POINT]);
        cgroup->directory = g_strconcat(cgroup->mount, g_str_equal(below, "/") ? "" : below, NULL);
        cgroup->v2 = v2;
        cgroup->held = -1;
        return cgroup;
    }
    return NULL;
}

/* The mount is held open, so that it can still be read once the process has ended. */
static JtCgroup *locate_under_root(const JtProcess *process, const char *membership)
{
    g_autofree char *mountinfo = jt_read_at(process->directory, "mountinfo", NULL);
    if (!mountinfo)
        return NULL;
    g_autoptr(JtCgroup) inner = jt_cgroup_locate(membership, mountinfo);
    if (!inner)
        return NULL;
    g_auto(JtFd) mount = jt_sandbox_resolve(process, inner->mount);
    struct statfs about;
    if (mount < 0 || fstatfs(mount, &about) < 0 || about.f_type != names_of(inner)->magic)
        return NULL;
    JtCgroup *cgroup = g_new0(JtCgroup, 1);
    cgroup->mount = g_strdup_printf("/proc/self/fd/%d", mount);
    cgroup->directory = g_strconcat(cgroup->mount, inner->directory + strlen(inner->mount), NULL);
    cgroup->v2 = inner->v2;
    cgroup->held = g_steal_fd(&mount);
    return cgroup;
}

static guint64 inode_of(const char *directory)
{
    struct stat about;
    return stat(directory, &about) == 0 ? about.st_ino : 0;
}

JtCgroup *jt_cgroup_of(const JtProcess *process)
{
    g_autofree char *membership = jt_read_at(process->directory, "cgroup", NULL);
    g_autofree char *mountinfo = jt_read_at(AT_FDCWD, "/proc/self/mountinfo", NULL);
    if (!membership)
        return NULL;
    JtCgroup *cgroup = mountinfo ? jt_cgroup_locate(membership, mountinfo) : NULL;
    if (!cgroup)
        cgroup = locate_under_root(process, membership);
    if (cgroup)
        cgroup->inode = inode_of(cgroup->directory);
    return cgroup;
}

void jt_cgroup_free(JtCgroup *cgroup)
{
    jt_close(&cgroup->held);
    g_free(cgroup->mount);
    g_free(cgroup->directory);
    g_free(cgroup);
}

/* A target can mount anything over a file of its own cgroup, so this follows no link and waits for no FIFO. */
static char *read_file(const char *directory, const char *file)
{
    g_autofree char *path = g_build_filename(directory, file, NULL);
    g_auto(JtFd) fd = jt_sandbox_reopen(open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC), O_RDONLY);
    return fd < 0 ? NULL : jt_read_fd(fd, LARGEST_FILE, NULL);
}

static double read_figure(const char *directory, const char *file, const char *key)
{
    g_autofree char *text = read_file(directory, file);
    return jt_leading_number(jt_after(text, key));
}

/* Over memory.high the kernel throttles a process until it has given memory back, which a JVM cannot. */
static double read_limit(const JtCgroup *cgroup, const char *directory)
{
    if (!cgroup->v2)
        return read_figure(directory, "memory.limit_in_bytes", "");
    return fmin(read_figure(directory, "memory.max", ""), read_figure(directory, "memory.high", ""));
}

/* The kernel drops these pages, active ones too, before it kills. The files of a tmpfs are not among them. */
static double read_file_cache(const JtCgroup *cgroup, const char *directory)
{
    g_autofree char *stat = read_file(directory, "memory.stat");
    double inactive = jt_leading_number(jt_after(stat, names_of(cgroup)->inactive_cache_key));
    double active = jt_leading_number(jt_after(stat, names_of(cgroup)->active_cache_key));
    return fmax(inactive, 0) + fmax(active, 0);
}

/* Of one directory, without its ancestors. */
static JtCgroupMemory read_level(const JtCgroup *cgroup, const char *directory)
{
    double limit = read_limit(cgroup, directory);
    if (!(limit < UNLIMITED))
        return (JtCgroupMemory){.limit = NAN, .headroom = NAN};
    double used = read_figure(directory, names_of(cgroup)->usage_file, "");
    double left = limit - used + read_file_cache(cgroup, directory);
    return (JtCgroupMemory){.limit = limit, .headroom = left < 0 ? 0 : left};
}

static struct {
    GMutex mutex;
    GHashTable *levels; /* JtCgroupMemory by directory */
    gint64 since;       /* none of them was read before this */
} recent;

static bool recall_level(const char *directory, gint64 now, JtCgroupMemory *level)
{
    JT_LOCK(&recent.mutex);
    if (!recent.levels)
        recent.levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (now - recent.since > JT_CGROUP_SHARED_US) {
        g_hash_table_remove_all(recent.levels);
        recent.since = now;
    }
    const JtCgroupMemory *known = g_hash_table_lookup(recent.levels, directory);
    if (known)
        *level = *known;
    return known != NULL;
}

/* The lock is not held while it reads, so one slow cgroup holds up no other. */
static JtCgroupMemory share_level(const JtCgroup *cgroup, const char *directory)
{
    gint64 now = g_get_monotonic_time();
    JtCgroupMemory level;
    if (recall_level(directory, now, &level))
        return level;
    level = read_level(cgroup, directory);
    JT_LOCK(&recent.mutex);
    if (now >= recent.since)
        g_hash_table_insert(recent.levels, g_strdup(directory), g_memdup2(&level, sizeof level));
    return level;
}

static JtCgroupMemory least_of_levels(const JtCgroup *cgroup,
                                      JtCgroupMemory (*level_of)(const JtCgroup *, const char *))
{
    JtCgroupMemory memory = {.limit = NAN, .headroom = NAN};
    if (!cgroup)
        return memory;
    g_autofree char *directory = g_strdup(cgroup->directory);
    for (;;) {
        JtCgroupMemory level = level_of(cgroup, directory);
        memory.limit = fmin(memory.limit, level.limit);
        memory.headroom = fmin(memory.headroom, level.headroom);
        if (strlen(directory) <= strlen(cgroup->mount))
            return memory;
        *strrchr(directory, '/') = '\0';
    }
}

JtCgroupMemory jt_cgroup_memory(const JtCgroup *cgroup)
{
    return least_of_levels(cgroup, read_level);
}

JtCgroupMemory jt_cgroup_memory_shared(const JtCgroup *cgroup)
{
    /* A path through a held mount has a descriptor's number in it, which may soon be another mount's. */
    if (cgroup && cgroup->held >= 0)
        return jt_cgroup_memory(cgroup);
    return least_of_levels(cgroup, share_level);
}

JtCgroupKills jt_cgroup_kills(const JtCgroup *cgroup)
{
    JtCgroupKills kills = {.own = NAN, .parent = NAN};
    if (!cgroup)
        return kills;
    const char *events = names_of(cgroup)->events_file;
    /* The parent comes first, so that a kill between the two readings cannot pass for another cgroup's. */
    if (cgroup->v2 && strlen(cgroup->directory) > strlen(cgroup->mount)) {
        g_autofree char *parent = g_path_get_dirname(cgroup->directory);
        kills.parent = read_figure(parent, events, "\noom_kill ");
    }
    double own = read_figure(cgroup->directory, events, "\noom_kill ");
    if (inode_of(cgroup->directory) == cgroup->inode)
        kills.own = own;
    return kills;
}
