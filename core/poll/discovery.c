#include "core/poll/discovery.h"

#include <fcntl.h>
#include <string.h>

/* What a process looked like when it was last examined. A JVM can come later, by exec or dlopen, and brings threads. */
typedef struct {
    double started;
    int threads;
    gint64 segment_stamp;
    bool returned;
} Seen;

struct JtDiscovery {
    const JtSettings *settings;
    GHashTable *seen; /* by pid */
};

static GPtrArray *new_target_array(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)jt_target_free);
}

JtDiscovery *jt_discovery_new(const JtSettings *settings)
{
    JtDiscovery *discovery = g_new(JtDiscovery, 1);
    *discovery = (JtDiscovery){settings, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return discovery;
}

void jt_discovery_free(JtDiscovery *discovery)
{
    g_hash_table_unref(discovery->seen);
    g_free(discovery);
}

GPtrArray *jt_discovery_scan(JtDiscovery *discovery)
{
    GPtrArray *found = new_target_array();
    g_autoptr(GHashTable) before = discovery->seen;
    discovery->seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name = NULL; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        char path[32];
        g_snprintf(path, sizeof path, "/proc/%d/stat", pid);
        JtStat stat;
        if (pid <= 0 || pid == getpid() || !jt_stat_read(AT_FDCWD, path, &stat) || stat.rss == 0) /* a kernel thread */
            continue;
        const Seen *earlier = g_hash_table_lookup(before, GINT_TO_POINTER(pid));
        Seen seen = earlier && earlier->started == stat.started ? *earlier : (Seen){.started = stat.started};
        if (!seen.returned &&
            (jt_segment_may_be_new(pid, &seen.segment_stamp) || stat.threads > MAX(seen.threads, 1))) {
            JtSource *source = jt_local_source_open(pid, false, NULL);
            seen = (Seen){stat.started, stat.threads, seen.segment_stamp, source != NULL};
            if (source)
                g_ptr_array_add(found, jt_target_new(source, discovery->settings));
        }
        g_hash_table_insert(discovery->seen, GINT_TO_POINTER(pid), g_memdup2(&seen, sizeof seen));
    }
    return found;
}

static GPtrArray *single(JtSource *source, const JtSettings *settings)
{
    if (!source)
        return NULL;
    GPtrArray *targets = new_target_array();
    g_ptr_array_add(targets, jt_target_new(source, settings));
    return targets;
}

static GPtrArray *by_pid(const char *text, const JtSettings *settings, GError **error)
{
    gint64 pid = 0;
    if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &pid, NULL))
        return jt_fail_null(error, JT_ERROR_USAGE, "'%s' is not a pid; `jittop list` shows what is running", text);
    return single(jt_local_source_open((pid_t)pid, true, error), settings);
}

static GPtrArray *by_name(const char *part, const JtSettings *settings, GError **error)
{
    if (!*part)
        return jt_fail_null(error, JT_ERROR_USAGE, "the target is empty; give a pid, a file or part of a name");
    g_autoptr(JtDiscovery) discovery = jt_discovery_new(settings);
    g_autoptr(GPtrArray) targets = jt_discovery_scan(discovery);
    for (guint i = targets->len; i-- > 0;)
        if (!strcasestr(((const JtTarget *)targets->pdata[i])->identity->name, part))
            g_ptr_array_remove_index(targets, i);
    if (targets->len == 0)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                            "'%s' is no pid, file or part of a target's name; `jittop list` shows what is running",
                            part);
    return g_steal_pointer(&targets);
}

static GPtrArray *resolve(const char *argument, const JtSettings *settings, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(argument));
    const char *forced = strchr(argument, ':');
    if (g_str_equal(argument, "-"))
        return single(jt_file_source_open(argument, error), settings);
    for (const JtPlugin *const *plugin = settings->plugins; *plugin; plugin++)
        if ((*plugin)->scheme && g_ascii_strncasecmp(trimmed, (*plugin)->scheme, strlen((*plugin)->scheme)) == 0)
            return single((*plugin)->open(trimmed + strlen((*plugin)->scheme), settings, error), settings);
    if (forced && g_ascii_strncasecmp(argument, "pid:", 4) == 0)
        return by_pid(g_strchug(trimmed + 4), settings, error);
    if (forced && g_ascii_strncasecmp(argument, "file:", 5) == 0)
        return single(jt_file_source_open(forced + 1, error), settings);
    if (forced && g_ascii_strncasecmp(argument, "name:", 5) == 0)
        return by_name(forced + 1, settings, error);
    if (*trimmed && !trimmed[strspn(trimmed, "0123456789")])
        return by_pid(trimmed, settings, error);
    if (g_file_test(argument, G_FILE_TEST_EXISTS) && !g_file_test(argument, G_FILE_TEST_IS_DIR))
        return single(jt_file_source_open(argument, error), settings);
    GPtrArray *named = by_name(trimmed, settings, strchr(argument, '/') ? NULL : error);
    return named || !strchr(argument, '/') ? named : single(jt_file_source_open(argument, error), settings);
}

static gboolean same_target(const void *left, const void *right)
{
    return g_str_equal(((const JtTarget *)left)->identity->id, ((const JtTarget *)right)->identity->id);
}

GPtrArray *jt_targets_resolve(char *const *names, const JtSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) targets = new_target_array();
    for (; *names; names++) {
        g_autoptr(GPtrArray) named = resolve(*names, settings, error);
        if (!named)
            return NULL;
        while (named->len) {
            g_autoptr(JtTarget) target = g_ptr_array_steal_index(named, 0);
            if (!g_ptr_array_find_with_equal_func(targets, target, same_target, NULL))
                g_ptr_array_add(targets, g_steal_pointer(&target));
        }
    }
    return g_steal_pointer(&targets);
}
