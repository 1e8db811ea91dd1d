#include "core/target/discovery.h"

#include "core/os/shared_memory.h"

#include <string.h>

/* What a process looked like when it was last examined. A JVM can come later, by exec or dlopen, and brings threads. */
typedef struct {
    double started;
    int threads;
    gint64 shared_memory_stamp;
    bool returned;
} Seen;

struct JtDiscovery {
    const JtSettings *settings;
    GHashTable *seen; /* by pid */
};

GPtrArray *jt_targets_new(void)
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

/* NULL if the process is no target, or has not changed since it was found not to be. */
static JtTarget *examine(const JtDiscovery *discovery, pid_t pid, const JtStat *stat, Seen *seen)
{
    bool may_have_probe = jt_shared_memory_has_changed(pid, &seen->shared_memory_stamp);
    if (!may_have_probe && stat->threads <= MAX(seen->threads, 1))
        return NULL;
    JtSubject *subject = jt_subject_open_process(pid, JT_SCANNED, &discovery->settings->policy, NULL);
    seen->threads = stat->threads;
    seen->returned = subject != NULL;
    return subject ? jt_target_new(subject, discovery->settings) : NULL;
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
    return visit(discovery, before, pids);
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
