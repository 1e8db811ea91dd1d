#include "core/target/recorder.h"

#include "core/store/recording.h"

#include <stdatomic.h>

#define GATHER_US 250000
/* Behind a disk that stalls, later offers are dropped. */
#define MOST_WAITING 256
/* Two reads of the clocks differ by less than this, unless the wall clock has been set. */
#define CLOCK_STEP_US 100000

typedef enum { RECORD, SAVE, STOP } OrderKind;

typedef struct {
    OrderKind kind;
    GPtrArray *snapshots; /* RECORD */
    gint64 time;          /* of those, on the recording's clock */
    char *path;           /* SAVE, which then goes back with any error */
    GError *error;
} Order;

struct JtRecorder {
    GAsyncQueue *orders, *saved;
    GThread *thread;
    GError *_Atomic failure;
    _Atomic gint64 samples, lost;
    /* Of the thread that offers: the furthest that the wall clock has been ahead of the one that never steps. */
    gint64 clock_lead;
    /* The thread's own. */
    JtRecording *recording;
    GPtrArray *written; /* the last offer that was written, or NULL */
    GPtrArray *pending; /* the offer that waits for more targets to report, or NULL */
    gint64 pending_time;
};

static void free_order(void *data)
{
    Order *order = data;
    g_clear_pointer(&order->snapshots, g_ptr_array_unref);
    g_clear_error(&order->error);
    g_free(order->path);
    g_free(order);
}

static void send_order(JtRecorder *recorder, Order order)
{
    g_async_queue_push(recorder->orders, g_memdup2(&order, sizeof order));
}

/* A target that has ended is written once. */
static bool is_news(const JtRecorder *recorder, const JtSnapshot *snapshot)
{
    const JtSnapshot *written = jt_snapshots_find(recorder->written, snapshot->identity.id);
    bool ended_before = written && written->state == JT_TARGET_GONE && snapshot->state == JT_TARGET_GONE;
    return written != snapshot && !ended_before;
}

static void flush(JtRecorder *recorder)
{
    if (!recorder->pending)
        return;
    g_autoptr(GPtrArray) sample = g_ptr_array_new();
    bool news = false;
    for (guint i = 0; i < recorder->pending->len; i++) {
        JtSnapshot *snapshot = recorder->pending->pdata[i];
        news |= is_news(recorder, snapshot);
        if (snapshot->state != JT_TARGET_GONE || is_news(recorder, snapshot))
            g_ptr_array_add(sample, snapshot);
    }
    g_autoptr(GError) error = NULL;
    if (news && !recorder->failure && jt_recording_add(recorder->recording, sample, recorder->pending_time, &error))
        recorder->samples++;
    /* What was not written stays news, so that a death is not lost with the sample. */
    if (jt_error_is(error, JT_ERROR_TIMEOUT)) {
        recorder->lost++;
        g_clear_pointer(&recorder->pending, g_ptr_array_unref);
        return;
    }
    if (error)
        recorder->failure = g_steal_pointer(&error);
    g_clear_pointer(&recorder->written, g_ptr_array_unref);
    recorder->written = g_steal_pointer(&recorder->pending);
}

/* Whether these snapshots would replace a pending one that has not been written. */
static bool would_lose_news(const JtRecorder *recorder, const GPtrArray *snapshots)
{
    for (guint i = 0; recorder->pending && i < recorder->pending->len; i++) {
        const JtSnapshot *waiting = recorder->pending->pdata[i];
        if (is_news(recorder, waiting) && jt_snapshots_find(snapshots, waiting->identity.id) != waiting)
            return true;
    }
    return false;
}

static bool all_have_reported(const JtRecorder *recorder)
{
    for (guint i = 0; i < recorder->pending->len; i++) {
        const JtSnapshot *snapshot = recorder->pending->pdata[i];
        if (snapshot->state != JT_TARGET_GONE && !is_news(recorder, snapshot))
            return false;
    }
    return true;
}

/* A sample is written once every target has reported, or before one reports again. */
static void take(JtRecorder *recorder, GPtrArray *snapshots, gint64 time)
{
    if (would_lose_news(recorder, snapshots))
        flush(recorder);
    g_clear_pointer(&recorder->pending, g_ptr_array_unref);
    recorder->pending = g_ptr_array_ref(snapshots);
    recorder->pending_time = time;
    if (all_have_reported(recorder))
        flush(recorder);
}

/* A pending sample waits only so long for the targets that have not reported. */
static Order *await_order(JtRecorder *recorder)
{
    if (recorder->pending) {
        Order *order = g_async_queue_timeout_pop(recorder->orders, GATHER_US);
        if (order)
            return order;
        flush(recorder);
    }
    return g_async_queue_pop(recorder->orders);
}

static void *work(void *data)
{
    JtRecorder *recorder = data;
    for (;;) {
        Order *order = await_order(recorder);
        switch (order->kind) {
        case RECORD:
            take(recorder, order->snapshots, order->time);
            free_order(order);
            break;
        case SAVE:
            flush(recorder);
            jt_recording_save(recorder->recording, order->path, &order->error);
            g_async_queue_push(recorder->saved, order);
            break;
        case STOP:
            flush(recorder);
            free_order(order);
            return NULL;
        }
    }
}

JtRecorder *jt_recorder_new(const char *path, double max_size, const JtSettings *settings, GError **error)
{
    JtRecording *recording = jt_recording_new(path, max_size, settings->plugins, error);
    if (!recording)
        return NULL;
    JtRecorder *recorder = g_new(JtRecorder, 1);
    *recorder = (JtRecorder){
        .orders = g_async_queue_new_full(free_order),
        .saved = g_async_queue_new_full(free_order),
        .clock_lead = g_get_real_time() - g_get_monotonic_time(),
        .recording = recording,
    };
    recorder->thread = g_thread_new("recorder", work, recorder);
    return recorder;
}

void jt_recorder_stop(JtRecorder *recorder)
{
    if (!recorder->thread)
        return;
    send_order(recorder, (Order){.kind = STOP});
    g_thread_join(g_steal_pointer(&recorder->thread));
}

void jt_recorder_free(JtRecorder *recorder)
{
    jt_recorder_stop(recorder);
    GError *failure = recorder->failure;
    g_clear_error(&failure);
    jt_recording_free(recorder->recording);
    g_clear_pointer(&recorder->written, g_ptr_array_unref);
    g_async_queue_unref(recorder->orders);
    g_async_queue_unref(recorder->saved);
    g_free(recorder);
}

/* The time of the latest snapshot. Once the wall clock has been set back, it is what that clock would have shown. */
static gint64 time_of_sample(JtRecorder *recorder, const GPtrArray *snapshots)
{
    gint64 latest = 0;
    for (guint i = 0; i < snapshots->len; i++)
        latest = MAX(latest, ((const JtSnapshot *)snapshots->pdata[i])->time);
    gint64 now = g_get_real_time();
    gint64 lead = now - g_get_monotonic_time();
    gint64 set_back = recorder->clock_lead - lead;
    if (set_back > CLOCK_STEP_US)
        return MIN(latest, now) + set_back; /* a snapshot may be from before the step */
    recorder->clock_lead = MAX(recorder->clock_lead, lead);
    return latest;
}

void jt_recorder_offer(JtRecorder *recorder, GPtrArray *snapshots)
{
    if (g_async_queue_length(recorder->orders) >= MOST_WAITING) {
        recorder->lost++;
        g_ptr_array_unref(snapshots);
        return;
    }
    gint64 time = time_of_sample(recorder, snapshots);
    send_order(recorder, (Order){.kind = RECORD, .snapshots = snapshots, .time = time});
}

const GError *jt_recorder_failure(const JtRecorder *recorder)
{
    return recorder->failure;
}

gint64 jt_recorder_samples(const JtRecorder *recorder)
{
    return recorder->samples;
}

gint64 jt_recorder_lost(const JtRecorder *recorder)
{
    return recorder->lost;
}

void jt_recorder_save(JtRecorder *recorder, const char *path)
{
    send_order(recorder, (Order){.kind = SAVE, .path = g_strdup(path)});
}

char *jt_recorder_take_saved(JtRecorder *recorder, GError **error)
{
    Order *order = g_async_queue_try_pop(recorder->saved);
    if (!order)
        return NULL;
    char *path = g_steal_pointer(&order->path);
    if (order->error)
        g_propagate_error(error, g_steal_pointer(&order->error));
    free_order(order);
    return path;
}
