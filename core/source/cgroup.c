#include "core/source/cgroup.h"

#include "core/model/text.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

/* v1 writes "no limit" as the largest multiple of the page size. */
#define UNLIMITED 0x1p62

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

JtCgroup *jt_cgroup_locate(const char *membership, const char *mountinfo)
{
    enum { ROOT = 3, MOUNT_POINT = 4 };
    bool v2 = false;
    g_autofree char *path = memory_path(membership, &v2);
    g_autofree char *copy = g_strdup(mountinfo);
    for (char *cursor = copy, *line = NULL; path && (line = jt_next_line(&cursor));) {
        const char *options = jt_after(line, v2 ? " - cgroup2 " : " - cgroup ");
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
        JtCgroup *cgroup = g_new(JtCgroup, 1);
        cgroup->mount = g_strcompress(fields[MOUNT_POINT]);
        cgroup->directory = g_strconcat(cgroup->mount, g_str_equal(below, "/") ? "" : below, NULL);
        cgroup->v2 = v2;
        return cgroup;
    }
    return NULL;
}

JtCgroup *jt_cgroup_of(const JtProcess *process)
{
    g_autofree char *membership = jt_read_at(process->directory, "cgroup", NULL);
    g_autofree char *mountinfo = jt_read_at(AT_FDCWD, "/proc/self/mountinfo", NULL);
    return membership && mountinfo ? jt_cgroup_locate(membership, mountinfo) : NULL;
}

void jt_cgroup_free(JtCgroup *cgroup)
{
    g_free(cgroup->mount);
    g_free(cgroup->directory);
    g_free(cgroup);
}

static double read_figure(const char *directory, const char *file, const char *key)
{
    g_autofree char *path = g_build_filename(directory, file, NULL);
    g_autofree char *text = jt_read_at(AT_FDCWD, path, NULL);
    return jt_leading_number(jt_after(text, key));
}

JtCgroupMemory jt_cgroup_memory(const JtCgroup *cgroup)
{
    JtCgroupMemory memory = {NAN, NAN};
    if (!cgroup)
        return memory;
    g_autofree char *directory = g_strdup(cgroup->directory);
    for (;;) {
        double limit = read_figure(directory, cgroup->v2 ? "memory.max" : "memory.limit_in_bytes", "");
        if (limit < UNLIMITED) {
            double used = read_figure(directory, cgroup->v2 ? "memory.current" : "memory.usage_in_bytes", "");
            double idle = read_figure(directory, "memory.stat", cgroup->v2 ? "\ninactive_file" : "total_inactive_file");
            double left = limit - used + fmax(idle, 0);
            memory.limit = fmin(memory.limit, limit);
            memory.headroom = fmin(memory.headroom, left < 0 ? 0 : left);
        }
        if (strlen(directory) <= strlen(cgroup->mount))
            return memory;
        *strrchr(directory, '/') = '\0';
    }
}

JtCgroupKills jt_cgroup_kills(const JtCgroup *cgroup)
{
    if (!cgroup)
        return (JtCgroupKills){NAN, NAN};
    g_autofree char *parent =
        cgroup->v2 && strlen(cgroup->directory) > strlen(cgroup->mount) ? g_path_get_dirname(cgroup->directory) : NULL;
    return (JtCgroupKills){
        read_figure(cgroup->directory, cgroup->v2 ? "memory.events" : "memory.oom_control", "\noom_kill "),
        parent ? read_figure(parent, "memory.events", "\noom_kill ") : NAN};
}
