#include "core/target/watch.h"

#include "core/os/lock.h"

#include <sys/eventfd.h>

#define SLOW_SECONDS 10

struct JtWatch {
    JtTarget *target;
    gint64 interval;
    int wake;
    GThread *thread;
    GPtrArray *slow; /* the latest snapshots that had the slow panes */
    gint64 slow_due;

    GMutex mutex; /* guards the rest */
    GCond changed;
    JtDemand demand;
    gint64 next_sample;
    bool stopping;
    bool acting;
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

/* Between two reads of the slow panes, a sample repeats their tables. */
static GPtrArray *take_sample(JtWatch *watch, JtDemand demand)
{
    bool due = g_get_monotonic_time() >= watch->slow_due;
    demand.panes &= due ? G_MAXUINT32 : ~demand.slow;
    GPtrArray *snapshots = jt_target_sample(watch->target, &demand, jt_moment_now());
    if (demand.slow && due) {
        g_clear_pointer(&watch->slow, g_ptr_array_unref);
        watch->slow = jt_snapshots_copy(snapshots);
        watch->slow_due = jt_deadline(SLOW_SECONDS, NULL).at;
    }
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(watch->target->settings->plugins, due ? 0 : demand.slow);
    for (guint i = 0; schemas->len && i < snapshots->len; i++) {
        g_autoptr(JtSnapshot) own = snapshots->pdata[i];
        JtSnapshot *copy = snapshots->pdata[i] = jt_snapshot_copy(own);
        for (guint k = 0; k < schemas->len; k++) {
            const char *id = ((const JtSchema *)schemas->pdata[k])->id;
            const JtTable *pane = jt_snapshot_pane(jt_snapshots_find(watch->slow, own->identity.id), id);
            if (pane && !jt_snapshot_pane(own, id))
                g_ptr_array_add(copy->panes, jt_table_ref(pane));
        }
    }
    return snapshots;
}

/* These two are entered and left with the mutex held. */
static void act(JtWatch *watch, JtReceipt *receipt)
{
    watch->acting = receipt->request.mode == JT_FOR_REAL;
    g_mutex_unlock(&watch->mutex);
    jt_target_act(watch->target, &receipt->request, &receipt->outcome, &receipt->error);
    receipt->time = g_get_real_time();
    g_mutex_lock(&watch->mutex);
    if (watch->acting)
        watch->next_sample = 0;
    watch->acting = false;
    g_queue_push_tail(&watch->receipts, receipt);
}

static void sample(JtWatch *watch)
{
    /* Ticks fall on multiples of the interval, so that all targets wake the screen together. */
    gint64 earliest = g_get_monotonic_time() + watch->interval / 4;
    watch->next_sample = (earliest / watch->interval + 1) * watch->interval;
    JtDemand demand = watch->demand;
    g_mutex_unlock(&watch->mutex);
    GPtrArray *snapshots = take_sample(watch, demand);
    g_mutex_lock(&watch->mutex);
    const JtSnapshot *first = snapshots->pdata[0];
    if (first->state == JT_TARGET_GONE && g_str_equal(first->identity.id, watch->target->identity->id))
        watch->next_sample = G_MAXINT64;
    else if (first->unread > 0 && !first->identity.address && !watch->demand.halted)
        watch->next_sample = 0;
    g_clear_pointer(&watch->snapshots, g_ptr_array_unref);
    watch->snapshots = snapshots;
    watch->served = demand;
}

static void *work(void *data)
{
    JtWatch *watch = data;
    JT_LOCK(&watch->mutex);
    while (!watch->stopping) {
        if (!g_queue_is_empty(&watch->requests)) {
            act(watch, g_queue_pop_head(&watch->requests));
        } else if (g_get_monotonic_time() >= watch->next_sample) {
            sample(watch);
        } else {
            g_cond_wait_until(&watch->changed, &watch->mutex, watch->next_sample);
            continue;
        }
        eventfd_write(watch->wake, 1);
    }
    return NULL;
}

JtWatch *jt_watch_new(JtTarget *target, JtDemand demand, int wake)
{
    JtWatch *watch = g_new0(JtWatch, 1);
    watch->target = target;
    watch->interval = (gint64)(target->settings->interval * G_USEC_PER_SEC);
    watch->wake = wake;
    watch->demand = demand;
    g_mutex_init(&watch->mutex);
    g_cond_init(&watch->changed);
    watch->thread = g_thread_new("watch", work, watch);
    return watch;
}

void jt_watch_stop(JtWatch *watch)
{
    JT_LOCK(&watch->mutex);
    watch->stopping = true;
    if (!watch->acting)
        watch->target->cancelled = true;
    g_cond_signal(&watch->changed);
}

void jt_watch_free(JtWatch *watch)
{
    jt_watch_stop(watch);
    g_thread_join(watch->thread);
    g_queue_clear_full(&watch->requests, (GDestroyNotify)jt_receipt_free);
    g_queue_clear_full(&watch->receipts, (GDestroyNotify)jt_receipt_free);
    g_clear_pointer(&watch->snapshots, g_ptr_array_unref);
    jt_target_free(watch->target);
    g_clear_pointer(&watch->slow, g_ptr_array_unref);
    g_cond_clear(&watch->changed);
    g_mutex_clear(&watch->mutex);
    g_free(watch);
}

void jt_watch_set_demand(JtWatch *watch, JtDemand demand)
{
    JT_LOCK(&watch->mutex);
    if (!jt_demand_covers(&watch->demand, &demand) ||
        (*demand.focus && !g_str_equal(demand.focus, watch->demand.focus))) {
        watch->next_sample = 0;
        g_cond_signal(&watch->changed);
    }
    watch->demand = demand;
}

void jt_watch_request(JtWatch *watch, const JtRequest *request)
{
    JtReceipt *receipt = g_new0(JtReceipt, 1);
    receipt->request = *request;
    receipt->request.body = json_deep_copy(request->body);
    JT_LOCK(&watch->mutex);
    g_queue_push_tail(&watch->requests, receipt);
    g_cond_signal(&watch->changed);
}

GPtrArray *jt_watch_take_snapshots(JtWatch *watch, JtDemand *served)
{
    JT_LOCK(&watch->mutex);
    *served = watch->served;
    return g_steal_pointer(&watch->snapshots);
}

JtReceipt *jt_watch_take_receipt(JtWatch *watch)
{
    JT_LOCK(&watch->mutex);
    return g_queue_pop_head(&watch->receipts);
}
