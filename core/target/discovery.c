#include "core/target/discovery.h"

#include "core/os/shared_memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

/* A target holds descriptors for as long as it is listed. These many are kept back for reading and for opening one. */
#define SPARE_DESCRIPTORS 128

/* What a process looked like when it was last examined. A JVM can come later, by exec or dlopen, and brings threads. */
typedef struct {
    double started;
    int threads;
    gint64 shared_memory_stamp;
    bool returned;
    bool left_out; /* it is a target, but descriptors were short */
} Seen;

struct JtDiscovery {
    const JtSettings *settings;
    GHashTable *seen; /* by pid */
    bool has_warned;
};

GPtrArray *jt_targets_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)jt_target_free);
}

JtDiscovery *jt_discovery_new(const JtSettings *settings)
{
    JtDiscovery *discovery = g_new(JtDiscovery, 1);
    *discovery = (JtDiscovery){.settings = settings, .seen = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return discovery;
}

void jt_discovery_free(JtDiscovery *discovery)
{
    g_hash_table_unref(discovery->seen);
    g_free(discovery);
}

static rlim_t descriptor_limit(void)
{
    struct rlimit files;
    return getrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : RLIM_INFINITY;
}

/* A new descriptor has the lowest number that is free. */
static bool has_descriptors_to_spare(void)
{
    g_auto(JtFd) lowest = open("/", O_PATH | O_CLOEXEC);
    rlim_t limit = descriptor_limit();
    return lowest >= 0 && (rlim_t)lowest < limit - MIN(SPARE_DESCRIPTORS, limit / 4);
}

/* NULL if the process is no target, or has not changed since it was found not to be, or must be left out. */
static JtTarget *examine(const JtDiscovery *discovery, pid_t pid, const JtStat *stat, Seen *seen)
{
    bool may_have_probe = jt_shared_memory_has_changed(pid, &seen->shared_memory_stamp);
    if (!seen->left_out && !may_have_probe && stat->threads <= MAX(seen->threads, 1))
        return NULL;
    bool has_room = has_descriptors_to_spare();
    if (seen->left_out && !has_room)
        return NULL;
    JtSubject *subject = jt_subject_open_process(pid, JT_SCANNED, &discovery->settings->policy, NULL);
    seen->threads = stat->threads;
    seen->left_out = subject && !has_room;
    if (seen->left_out)
        g_clear_pointer(&subject, jt_subject_free);
    seen->returned = subject != NULL;
    return subject ? jt_target_new(subject, discovery->settings) : NULL;
}

guint jt_discovery_left_out(const JtDiscovery *discovery)
{
    guint count = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, discovery->seen);
    for (void *seen = NULL; g_hash_table_iter_next(&each, NULL, &seen);)
        count += ((const Seen *)seen)->left_out;
    return count;
}

char *jt_discovery_describe_left_out(guint count)
{
    return g_strdup_printf("%u more %s left out, since jittop may open only %.0f files; raise `ulimit -Hn`", count,
                           count == 1 ? "target is" : "targets are", (double)descriptor_limit());
}

static void warn_of_left_out(JtDiscovery *discovery)
{
    guint count = jt_discovery_left_out(discovery);
    if (count == 0 || discovery->has_warned)
        return;
    g_autofree char *text = jt_discovery_describe_left_out(count);
    jt_policy_notify(&discovery->settings->policy, JT_NOTICE_LEFT_OUT, "%s", text);
    discovery->has_warned = true;
}

/* `before` is what was seen at the last scan. */
static GPtrArray *visit(JtDiscovery *discovery, GHashTable *before, const GArray *pids)
{
    GPtrArray *found = jt_targets_new();
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        JtStat stat;
        if (pid == getpid() || !jt_stat_of_pid(pid, &stat) || stat.rss == 0) /* a kernel thread */
            continue;
        const Seen *earlier = g_hash_table_lookup(before, GINT_TO_POINTER(pid));
        Seen seen = earlier && earlier->started == stat.started ? *earlier : (Seen){.started = stat.started};
        JtTarget *target = seen.returned ? NULL : examine(discovery, pid, &stat, &seen);
        if (target)
            g_ptr_array_add(found, target);
        g_hash_table_insert(discovery->seen, GINT_TO_POINTER(pid), g_memdup2(&seen, sizeof seen));
    }
    return found;
}

GPtrArray *jt_discovery_scan_among(JtDiscovery *discovery, const GArray *pids)
{
    g_autoptr(GHashTable) before = discovery->seen;
    discovery->seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GPtrArray *found = visit(discovery, before, pids);
    warn_of_left_out(discovery);
    return found;
}

GPtrArray *jt_discovery_scan(JtDiscovery *discovery)
{
    g_autoptr(GArray) pids = jt_process_ids();
    return jt_discovery_scan_among(discovery, pids);
}

GPtrArray *jt_discovery_glance(JtDiscovery *discovery, const GArray *pids)
{
    return visit(discovery, discovery->seen, pids);
}

bool jt_identity_is_followed(const JtIdentity *identity, const GPtrArray *parts)
{
    for (guint i = 0; parts && i < parts->len; i++)
        if (strcasestr(identity->name, parts->pdata[i]))
            return true;
    return false;
}
