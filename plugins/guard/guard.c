#include "plugins/guard/guard.h"

#include "core/target/news.h"
#include "plugins/guard/ward.h"

#include <sys/eventfd.h>

/* Seconds between two searches. A JVM is likeliest to start just after the guard has, or after another has ended. */
#define BRISK_PAUSE 0.025
#define USUAL_PAUSE 1.0
#define BRISK_SECONDS 5.0
#define IDLE_PAUSE 0.1

struct JtGuard {
    JtGuardPlan plan;
    int ward_news, dismissal, news; /* eventfds */
    GThread *thread;
    atomic_bool has_watched, is_done;

    /* These are the thread's. */
    JtSearch *search;
    GPtrArray *wards;
    GArray *waiting; /* the pids that are still to get one */
    double changed_at;
};

bool jt_guard_check_plan(const JtGuardPlan *plan, GError **error)
{
    const JtPolicy *policy = &plan->settings->policy;
    if (policy->no_memory)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the guard watches a JVM through its memory, which --no-memory forbids");
    if (policy->readonly && plan->mode != JT_DRY_RUN)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the guard changes a JVM, which --readonly forbids; --dry-run only reports");
    return true;
}

bool jt_guard_check_target(const JtTarget *target, GError **error)
{
    if (jt_target_is_local_jvm(target))
        return true;
    g_autofree char *who = jt_identity_describe(target->identity);
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "cannot guard %s: it is no HotSpot JVM on this host. On another host, run `jittop guard` or `jittop "
                   "serve --guard` there",
                   who);
}

static gboolean has_pid(const void *ward, const void *pid)
{
    return jt_ward_pid(ward) == *(const pid_t *)pid;
}

static void retire_finished_wards(JtGuard *guard)
{
    for (guint i = guard->wards->len; i-- > 0;) {
        const JtWard *ward = guard->wards->pdata[i];
        if (!jt_ward_has_finished(ward))
            continue;
        if (jt_ward_has_watched(ward))
            guard->has_watched = true;
        g_ptr_array_remove_index(guard->wards, i);
        guard->changed_at = jt_moment_now().seconds;
    }
}

/* False if it is worth another try. */
static bool take_up(JtGuard *guard, pid_t pid)
{
    if (g_ptr_array_find_with_equal_func(guard->wards, &pid, has_pid, NULL))
        return true;
    g_autoptr(GError) cause = NULL;
    JtWard *ward = jt_ward_new(&guard->plan, pid, guard->ward_news, &cause);
    if (ward)
        g_ptr_array_add(guard->wards, ward);
    return !jt_error_is(cause, JT_ERROR_FAILED);
}

static void take_up_new_jvms(JtGuard *guard)
{
    g_autoptr(GArray) found = jt_search_next(guard->search);
    g_array_append_vals(guard->waiting, found->data, found->len);
    for (guint i = guard->waiting->len; i-- > 0;)
        if (take_up(guard, g_array_index(guard->waiting, pid_t, i)))
            g_array_remove_index(guard->waiting, i);
}

static double choose_pause(const JtGuard *guard)
{
    if (jt_moment_now().seconds - guard->changed_at < BRISK_SECONDS)
        return BRISK_PAUSE;
    return guard->wards->len == 0 ? IDLE_PAUSE : USUAL_PAUSE;
}

static void *work(void *data)
{
    JtGuard *guard = data;
    double pause = 0;
    while (jt_await_news(guard->ward_news, guard->dismissal, pause)) {
        retire_finished_wards(guard);
        take_up_new_jvms(guard);
        if (guard->wards->len == 0)
            jt_search_review(guard->search);
        bool goes_on = jt_search_goes_on(guard->search) || guard->waiting->len > 0;
        if (!goes_on && guard->wards->len == 0) {
            guard->is_done = true;
            eventfd_write(guard->news, 1);
            break;
        }
        pause = goes_on ? choose_pause(guard) : INFINITY;
    }
    for (guint i = 0; i < guard->wards->len; i++)
        jt_ward_dismiss(guard->wards->pdata[i]);
    g_ptr_array_set_size(guard->wards, 0);
    return NULL;
}

JtGuard *jt_guard_new(const JtGuardPlan *plan, JtGuardScope scope, GError **error)
{
    g_autoptr(JtGuard) guard = g_new(JtGuard, 1);
    *guard = (JtGuard){
        .plan = *plan,
        .ward_news = eventfd(0, EFD_CLOEXEC),
        .dismissal = eventfd(0, EFD_CLOEXEC),
        .news = eventfd(0, EFD_CLOEXEC),
        .search = jt_search_new(plan->settings, scope),
        .wards = g_ptr_array_new_with_free_func((GDestroyNotify)jt_ward_free),
        .waiting = g_array_new(FALSE, FALSE, sizeof(pid_t)),
        .changed_at = jt_moment_now().seconds,
    };
    if (guard->news < 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot start the guard: too many files are open");
    guard->thread = g_thread_new("guard", work, guard);
    return g_steal_pointer(&guard);
}

void jt_guard_free(JtGuard *guard)
{
    eventfd_write(guard->dismissal, 1);
    if (guard->thread)
        g_thread_join(guard->thread);
    g_ptr_array_unref(guard->wards);
    g_array_unref(guard->waiting);
    jt_search_free(guard->search);
    jt_close(&guard->ward_news);
    jt_close(&guard->dismissal);
    jt_close(&guard->news);
    g_free(guard);
}

bool jt_guard_is_done(const JtGuard *guard)
{
    return guard->is_done;
}

int jt_guard_news(const JtGuard *guard)
{
    return guard->news;
}

bool jt_guard_has_watched(const JtGuard *guard)
{
    return guard->has_watched;
}
