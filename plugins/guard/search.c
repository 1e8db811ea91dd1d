#include "plugins/guard/search.h"

#include "core/os/newcomers.h"
#include "core/target/discovery.h"

/* All processes are scanned now and then, in case a newcomer was missed. That takes at most this share of the time. */
#define SHORTEST_SCAN_GAP 10.0
#define SCAN_SHARE 0.0001
/* The share for a host where newcomers cannot be told. */
#define FORCED_SCAN_SHARE 0.01
/* A JVM can tell its name only once it has started. */
#define NAMING_US (10 * G_TIME_SPAN_SECOND)

struct JtSearch {
    JtGuardScope scope;
    JtProcess *head; /* of the family; or NULL */
    JtDiscovery *discovery;
    JtNewcomers newcomers;
    GArray *found;
    GPtrArray *unnamed; /* young JtTargets, whose name may yet turn out to be followed */
    double scanned_at, scan_cost;
    bool owes_scan;
};

bool jt_target_is_local_jvm(const JtTarget *target)
{
    const JtIdentity *identity = target->identity;
    return identity->pid > 0 && !identity->address && jt_identity_is_hotspot(identity);
}

JtSearch *jt_search_new(const JtSettings *settings, JtGuardScope scope)
{
    JtSearch *search = g_new(JtSearch, 1);
    *search = (JtSearch){
        .scope = scope,
        .head = scope.family ? jt_process_open(scope.family, NULL) : NULL,
        .discovery = jt_discovery_new(settings),
        .newcomers = jt_newcomers_open(),
        .found = g_array_new(FALSE, FALSE, sizeof(pid_t)),
        .unnamed = jt_targets_new(),
    };
    for (guint i = 0; scope.targets && i < scope.targets->len; i++) {
        const JtTarget *target = scope.targets->pdata[i];
        if (jt_target_is_local_jvm(target))
            g_array_append_val(search->found, target->identity->pid);
    }
    search->scope.targets = NULL;
    return search;
}

void jt_search_free(JtSearch *search)
{
    g_clear_pointer(&search->head, jt_process_free);
    jt_discovery_free(search->discovery);
    jt_newcomers_close(&search->newcomers);
    g_array_unref(search->found);
    g_ptr_array_unref(search->unnamed);
    g_free(search);
}

static bool expects_more(const JtSearch *search)
{
    return search->head || search->scope.everything || (search->scope.followed && search->scope.followed->len > 0);
}

bool jt_search_goes_on(JtSearch *search)
{
    g_autoptr(GError) cause = NULL;
    if (search->head && !jt_process_refresh(search->head, &cause) && jt_error_is(cause, JT_ERROR_GONE))
        g_clear_pointer(&search->head, jt_process_free);
    return expects_more(search);
}

static void keep_family(const JtSearch *search, GArray *pids)
{
    for (guint i = pids->len; search->scope.family && i-- > 0;)
        if (!jt_pid_descends_from(g_array_index(pids, pid_t, i), search->scope.family))
            g_array_remove_index(pids, i);
}

static GPtrArray *scan_all(JtSearch *search)
{
    double started = jt_moment_now().seconds;
    g_autoptr(GArray) pids = jt_process_ids();
    keep_family(search, pids);
    GPtrArray *targets = jt_discovery_scan_among(search->discovery, pids);
    search->scanned_at = jt_moment_now().seconds;
    search->scan_cost = search->scanned_at - started;
    search->owes_scan = false;
    return targets;
}

/* NULL if there is nothing to examine. */
static GPtrArray *discover(JtSearch *search)
{
    g_autoptr(GArray) pids = jt_newcomers_take(&search->newcomers);
    search->owes_scan |= !pids;
    double gap = fmax(SHORTEST_SCAN_GAP, search->scan_cost / SCAN_SHARE);
    if (search->owes_scan)
        gap = search->scan_cost / FORCED_SCAN_SHARE;
    if (jt_moment_now().seconds - search->scanned_at >= gap)
        return scan_all(search);
    if (!pids || pids->len == 0)
        return NULL;
    keep_family(search, pids);
    return jt_discovery_glance(search->discovery, pids);
}

/* False if it is too early to tell whether the target is wanted. */
static bool decide(JtSearch *search, const JtTarget *target)
{
    const JtGuardScope *scope = &search->scope;
    if (!jt_target_is_local_jvm(target))
        return true;
    if (scope->everything || scope->family || jt_identity_is_followed(target->identity, scope->followed)) {
        g_array_append_val(search->found, target->identity->pid);
        return true;
    }
    return g_get_real_time() - target->identity->started > NAMING_US;
}

GArray *jt_search_next(JtSearch *search)
{
    for (guint i = 0; i < search->unnamed->len; i++)
        g_ptr_array_unref(jt_target_sample(search->unnamed->pdata[i], &(JtDemand){0}, jt_moment_now()));
    GPtrArray *fresh = expects_more(search) ? discover(search) : NULL;
    if (fresh)
        g_ptr_array_extend_and_steal(search->unnamed, fresh);
    for (guint i = search->unnamed->len; i-- > 0;)
        if (decide(search, search->unnamed->pdata[i]))
            g_ptr_array_remove_index(search->unnamed, i);
    GArray *found = search->found;
    search->found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    return found;
}
