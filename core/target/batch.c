#include "core/target/batch.h"

#include "core/target/news.h"

#include <signal.h>
#include <sys/eventfd.h>

#define PROGRESS_SECONDS 0.25

typedef struct {
    JtTarget *target;
    JtWatch *watch; /* NULL at first; it then owns the target */
} Entry;

struct JtBatch {
    JtProgress progress;
    int wake;
    guint length;
    Entry entries[];
};

JtBatch *jt_batch_new(GPtrArray *targets, JtProgress progress)
{
    gsize length = 0;
    g_autofree void **taken = g_ptr_array_steal(targets, &length);
    JtBatch *batch = g_malloc0(sizeof *batch + length * sizeof *batch->entries);
    batch->progress = progress;
    batch->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    batch->length = (guint)length;
    for (guint i = 0; i < batch->length; i++)
        batch->entries[i].target = taken[i];
    return batch;
}

void jt_batch_free(JtBatch *batch)
{
    for (guint i = 0; i < batch->length; i++) {
        if (batch->entries[i].watch)
            jt_watch_free(batch->entries[i].watch);
        else
            jt_target_free(batch->entries[i].target);
    }
    jt_close(&batch->wake);
    g_free(batch);
}

guint jt_batch_length(const JtBatch *batch)
{
    return batch->length;
}

const JtIdentity *jt_batch_identity(const JtBatch *batch, guint index)
{
    return batch->entries[index].target->identity;
}

/* A command may begin to catch the signals that end it after its workers have started. They must not take one then. */
static JtWatch *start_watch(JtTarget *target, int wake)
{
    sigset_t ending;
    sigset_t before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGHUP);
    sigaddset(&ending, SIGQUIT);
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    JtWatch *watch = jt_watch_new_on_order(target, wake);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return watch;
}

static JtWatch *watch_of(const JtBatch *batch, Entry *entry)
{
    if (!entry->watch)
        entry->watch = start_watch(entry->target, batch->wake);
    return entry->watch;
}

static void cancel_all(const JtBatch *batch)
{
    for (guint i = 0; i < batch->length; i++)
        if (batch->entries[i].watch)
            jt_watch_cancel(batch->entries[i].watch);
}

static void await_news(const JtBatch *batch, JtInterrupt *interrupt)
{
    /* The descriptor stays readable, so it is heeded once. */
    if (!interrupt || interrupt->seen) {
        jt_await_news(batch->wake, -1, PROGRESS_SECONDS);
    } else if (!jt_await_news(batch->wake, interrupt->fd, PROGRESS_SECONDS)) {
        interrupt->seen = true;
        cancel_all(batch);
    }
}

static GPtrArray *await_snapshots(const JtBatch *batch, JtWatch *watch, JtInterrupt *interrupt)
{
    bool told = false;
    GPtrArray *snapshots = jt_watch_take_snapshots(watch, NULL);
    while (!snapshots) {
        await_news(batch, interrupt);
        snapshots = jt_watch_take_snapshots(watch, NULL);
        int percent = jt_watch_percent_read(watch);
        if (!snapshots && percent && batch->progress) {
            batch->progress(percent);
            told = true;
        }
    }
    if (told)
        batch->progress(0);
    return snapshots;
}

static void begin_sample(const JtBatch *batch, Entry *entry, JtDemand demand)
{
    if (demand.open || entry->watch)
        jt_watch_order_sample(watch_of(batch, entry), demand);
}

static GPtrArray *finish_sample(const JtBatch *batch, const Entry *entry, JtDemand demand, JtInterrupt *interrupt)
{
    if (entry->watch)
        return await_snapshots(batch, entry->watch, interrupt);
    return jt_target_sample(entry->target, &demand, jt_moment_now());
}

GPtrArray *jt_batch_sample(JtBatch *batch, JtDemand demand, JtInterrupt *interrupt)
{
    for (guint i = 0; i < batch->length; i++)
        begin_sample(batch, &batch->entries[i], demand);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < batch->length; i++)
        g_ptr_array_extend_and_steal(snapshots, finish_sample(batch, &batch->entries[i], demand, interrupt));
    return snapshots;
}

GPtrArray *jt_batch_sample_one(JtBatch *batch, guint index, JtDemand demand)
{
    begin_sample(batch, &batch->entries[index], demand);
    return finish_sample(batch, &batch->entries[index], demand, NULL);
}

JtReceipt *jt_batch_request(JtBatch *batch, guint index, const JtRequest *request)
{
    JtWatch *watch = watch_of(batch, &batch->entries[index]);
    jt_watch_request(watch, request);
    JtReceipt *receipt = NULL;
    while (!(receipt = jt_watch_take_receipt(watch)))
        await_news(batch, NULL);
    return receipt;
}
