#include "core/target/watch.h"

#include "core/os/lock.h"
#include "core/target/slow_panes.h"

#include <sys/eventfd.h>

#define AT_ONCE 0
#define NEVER G_MAXINT64

typedef enum { TICKING, ON_ORDER } Pace;

struct JtWatch {
    JtTarget *target;
    Pace pace;
    gint64 interval;
    int wake;
    JtChore *chore;         /* NULL unless it began on a crew */
    JtSlowPanes slow_panes; /* the worker's own */

    GMutex mutex; /* guards the rest */
    GCond changed;
    GThread *thread; /* NULL while a crew samples it */
    JtDemand demand;
    gint64 next_sample; /* g_get_monotonic_time(), AT_ONCE or NEVER */
    bool stopping;
    bool changing;   /* a request that is no dry run is under way */
    GQueue requests; /* of JtReceipt, still empty */
    GQueue receipts;
    GPtrArray *snapshots;
    JtDemand served;
};

void jt_receipt_free(JtReceipt *receipt)
{
    json_decref(receipt->request.body);
    jt_outcome_clear(&receipt->outcome);
    g_clear_error(&receipt->error);
    g_free(receipt);
}

gint64 jt_watch_next_tick(gint64 now, gint64 interval)
{
    gint64 earliest = now + interval / 4;
    return (earliest / interval + 1) * interval;
}

static GPtrArray *sample_target(JtWatch *watch, JtDemand demand)
{
    const JtPlugin *const *plugins = watch->target->settings->plugins;
    JtDemand trimmed = jt_slow_panes_trim(&watch->slow_panes, demand, g_get_monotonic_time());
    GPtrArray *snapshots = jt_target_sample(watch->target, &trimmed, jt_moment_now());
    jt_slow_panes_complete(&watch->slow_panes, snapshots, &trimmed, plugins, g_get_monotonic_time());
    return snapshots;
}

/* A server goes on when one of its processes ends, and reads its own files at its own pace. */
static void adjust_next_tick(JtWatch *watch, const JtSnapshot *first)
{
    bool is_own = g_str_equal(first->identity.id, watch->target->identity->id);
    if (first->state == JT_TARGET_GONE && is_own)
        watch->next_sample = NEVER;
    else if (first->unread > 0 && !first->identity.address && !watch->demand.halted)
        watch->next_sample = AT_ONCE;
}

/* Entered and left with the mutex held, which it releases meanwhile. */
static void run_sample(JtWatch *watch)
{
    /* Set first, so that a demand for more that comes during the sample can bring the next one forward. */
    watch->next_sample = NEVER;
    if (watch->pace == TICKING)
        watch->next_sample = jt_watch_next_tick(g_get_monotonic_time(), watch->interval);
    JtDemand demand = watch->demand;

    g_mutex_unlock(&watch->mutex);
    GPtrArray *snapshots = sample_target(watch, demand);
    g_mutex_lock(&watch->mutex);

    if (watch->pace == TICKING)
        adjust_next_tick(watch, snapshots->pdata[0]);
    g_clear_pointer(&watch->snapshots, g_ptr_array_unref);
    watch->snapshots = snapshots;
    watch->served = demand;
}

/* Entered and left with the mutex held, which it releases meanwhile. */
static void run_request(JtWatch *watch, JtReceipt *receipt)
{
    watch->changing = receipt->request.mode == JT_FOR_REAL;

    g_mutex_unlock(&watch->mutex);
    jt_target_act(watch->target, &receipt->request, &receipt->outcome, &receipt->error);
    receipt->time = g_get_real_time();
    g_mutex_lock(&watch->mutex);

    if (watch->changing && watch->pace == TICKING)
        watch->next_sample = AT_ONCE;
    watch->changing = false;
    g_queue_push_tail(&watch->receipts, receipt);
}

static void *work(void *data)
{
    JtWatch *watch = data;
    g_clear_pointer(&watch->chore, jt_chore_free);
    JT_LOCK(&watch->mutex);
    while (!watch->stopping) {
        if (!g_queue_is_empty(&watch->requests)) {
            run_request(watch, g_queue_pop_head(&watch->requests));
            eventfd_write(watch->wake, 1);
        } else if (g_get_monotonic_time() >= watch->next_sample) {
            run_sample(watch);
            eventfd_write(watch->wake, 1);
        } else {
            g_cond_wait_until(&watch->changed, &watch->mutex, watch->next_sample);
        }
    }
    return NULL;
}

static gint64 do_chore(void *data)
{
    JtWatch *watch = data;
    JT_LOCK(&watch->mutex);
    if (watch->stopping || watch->thread)
        return NEVER;
    run_sample(watch);
    eventfd_write(watch->wake, 1);
    return watch->next_sample;
}

/* With the mutex held. A watch that has no thread of its own gets one, and that takes it off the crew. */
static void rouse(JtWatch *watch)
{
    if (!watch->thread)
        watch->thread = g_thread_new("watch", work, watch);
    g_cond_signal(&watch->changed);
}

static JtWatch *new_watch(JtTarget *target, Pace pace, JtDemand demand, int wake)
{
    JtWatch *watch = g_new(JtWatch, 1);
    *watch = (JtWatch){
        .target = target,
        .pace = pace,
        .interval = (gint64)(target->settings->policy.interval * G_USEC_PER_SEC),
        .wake = wake,
        .demand = demand,
        .next_sample = pace == TICKING ? AT_ONCE : NEVER,
    };
    g_mutex_init(&watch->mutex);
    g_cond_init(&watch->changed);
    return watch;
}

static JtWatch *start(JtTarget *target, Pace pace, JtDemand demand, int wake)
{
    JtWatch *watch = new_watch(target, pace, demand, wake);
    JT_LOCK(&watch->mutex);
    rouse(watch);
    return watch;
}

JtWatch *jt_watch_new_on_crew(JtTarget *target, JtDemand demand, int wake, JtCrew *crew)
{
    JtWatch *watch = new_watch(target, TICKING, demand, wake);
    watch->chore = jt_chore_new(crew, do_chore, watch);
    return watch;
}

JtWatch *jt_watch_new(JtTarget *target, JtDemand demand, int wake)
{
    return start(target, TICKING, demand, wake);
}

JtWatch *jt_watch_new_on_order(JtTarget *target, int wake)
{
    return start(target, ON_ORDER, (JtDemand){0}, wake);
}

void jt_watch_cancel(JtWatch *watch)
{
    watch->target->cancelled = true;
}

void jt_watch_stop(JtWatch *watch)
{
    JT_LOCK(&watch->mutex);
    watch->stopping = true;
    if (!watch->changing)
        jt_watch_cancel(watch);
    g_cond_signal(&watch->changed);
}

void jt_watch_free(JtWatch *watch)
{
    jt_watch_stop(watch);
    if (watch->thread)
        g_thread_join(watch->thread);
    else
        jt_chore_free(watch->chore);
    g_queue_clear_full(&watch->requests, (GDestroyNotify)jt_receipt_free);
    g_queue_clear_full(&watch->receipts, (GDestroyNotify)jt_receipt_free);
    g_clear_pointer(&watch->snapshots, g_ptr_array_unref);
    jt_target_free(watch->target);
    jt_slow_panes_clear(&watch->slow_panes);
    g_cond_clear(&watch->changed);
    g_mutex_clear(&watch->mutex);
    g_free(watch);
}

void jt_watch_set_demand(JtWatch *watch, JtDemand demand)
{
    JT_LOCK(&watch->mutex);
    bool new_focus = *demand.server.focus && !g_str_equal(demand.server.focus, watch->demand.server.focus);
    if (new_focus || !jt_demand_covers(&watch->demand, &demand)) {
        watch->next_sample = AT_ONCE;
        rouse(watch);
    }
    watch->demand = demand;
}

void jt_watch_order_sample(JtWatch *watch, JtDemand demand)
{
    JT_LOCK(&watch->mutex);
    watch->demand = demand;
    watch->next_sample = AT_ONCE;
    g_cond_signal(&watch->changed);
}

void jt_watch_request(JtWatch *watch, const JtRequest *request)
{
    JtReceipt *receipt = g_new0(JtReceipt, 1);
    receipt->request = *request;
    receipt->request.body = json_deep_copy(request->body);
    JT_LOCK(&watch->mutex);
    g_queue_push_tail(&watch->requests, receipt);
    rouse(watch);
}

GPtrArray *jt_watch_take_snapshots(JtWatch *watch, JtDemand *served)
{
    JT_LOCK(&watch->mutex);
    if (served)
        *served = watch->served;
    return g_steal_pointer(&watch->snapshots);
}

JtReceipt *jt_watch_take_receipt(JtWatch *watch)
{
    JT_LOCK(&watch->mutex);
    return g_queue_pop_head(&watch->receipts);
}

int jt_watch_percent_read(const JtWatch *watch)
{
    return watch->target->percent_read;
}
