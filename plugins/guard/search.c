#include "plugins/guard/search.h"

#include "core/os/newcomers.h"
#include "core/target/discovery.h"
#include "plugins/guard/family.h"
#include "plugins/guard/outlet_program.h"

#include <time.h>

/* All processes are scanned now and then, in case a newcomer was missed. That takes at most this share of a CPU. */
#define SHORTEST_SCAN_GAP 30.0
#define SCAN_SHARE 0.00005
/* The share for a host where newcomers cannot be told. */
#define FORCED_SCAN_SHARE 0.01
/* A JVM can tell its name only once it has started. */
#define NAMING_US (10 * G_TIME_SPAN_SECOND)

struct JtSearch {
    JtGuardScope scope;
    JtFamily *family; /* or NULL */
    bool goes_on;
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
        .family = scope.family ? jt_family_new(scope.family) : NULL,
        .goes_on = scope.family || scope.everything || (scope.followed && scope.followed->len > 0),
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
    g_clear_pointer(&search->family, jt_family_free);
    jt_discovery_free(search->discovery);
    jt_newcomers_close(&search->newcomers);
    g_array_unref(search->found);
    g_ptr_array_unref(search->unnamed);
    g_free(search);
}

bool jt_search_goes_on(const JtSearch *search)
{
    return search->goes_on;
}

void jt_search_review(JtSearch *search)
{
    if (search->family && search->goes_on)
        search->goes_on = jt_family_may_grow(search->family);
}

static void keep_family(const JtSearch *search, GArray *pids)
{
    if (search->family)
        jt_family_keep_members(search->family, pids);
}

static double own_cpu(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static GPtrArray *scan_all(JtSearch *search)
{
    double before = own_cpu();
    g_autoptr(GArray) pids = jt_process_ids();
    keep_family(search, pids);
    GPtrArray *targets = jt_discovery_scan_among(search->discovery, pids);
    search->scanned_at = jt_moment_now().seconds;
    search->scan_cost = own_cpu() - before;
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

static bool is_wanted(const JtGuardScope *scope, const JtIdentity *jvm)
{
    if (jt_identity_is_followed(jvm, scope->followed))
        return true;
    if (!scope->everything && !scope->family)
        return false;
    g_autofree char *mark = jt_pid_variable(jvm->pid, JT_EVENT_PROGRAM_VARIABLE);
    return !mark;
}

/* False if it is too early to tell whether the target is wanted. */
static bool decide(JtSearch *search, const JtTarget *target)
{
    if (!jt_target_is_local_jvm(target))
        return true;
    if (is_wanted(&search->scope, target->identity)) {
        g_array_append_val(search->found, target->identity->pid);
        return true;
    }
    return g_get_real_time() - target->identity->started > NAMING_US;
}

GArray *jt_search_next(JtSearch *search)
{
    for (guint i = 0; i < search->unnamed->len; i++)
        g_ptr_array_unref(jt_target_sample(search->unnamed->pdata[i], &(JtDemand){0}, jt_moment_now()));
    GPtrArray *fresh = search->goes_on ? discover(search) : NULL;
    if (fresh)
        g_ptr_array_extend_and_steal(search->unnamed, fresh);
    for (guint i = search->unnamed->len; i-- > 0;)
        if (decide(search, search->unnamed->pdata[i]))
            g_ptr_array_remove_index(search->unnamed, i);
    GArray *found = search->found;
    search->found = g_array_new(FALSE, FALSE, sizeof(pid_t));
    return found;
}
