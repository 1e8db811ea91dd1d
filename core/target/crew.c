#include "core/target/crew.h"

#include "core/os/lock.h"

#include <stdbool.h>

#define PATIENCE_US 5000
/* One to work, and one to stand by. */
#define USUAL_HANDS 2

struct JtChore {
    JtCrew *crew;
    JtChoreFunction run;
    void *data;
    GList place; /* in the queue, unless it is running */
    gint64 due;
    bool running;
    bool was_slow; /* the last time, so nobody waits for it the next */
    bool dropped;
};

struct JtCrew {
    GMutex mutex; /* guards the rest, and the chores */
    GCond work;   /* for the hands */
    GCond done;   /* a dropped chore or a hand has ended */
    GQueue queue; /* the earliest first */
    const JtChore *awaited;
    gint64 awaited_until;
    int hands;
    int free_hands;   /* those that are in no chore */
    GThread *retired; /* the last hand to end, which nobody has joined yet */
    bool stopping;
};

static void *work(void *data);

static void hire(JtCrew *crew)
{
    crew->hands++;
    crew->free_hands++;
    g_thread_new("crew", work, crew);
}

/* Most chores are due at the same tick as the one before, so the search begins at the end. */
static void enqueue(JtCrew *crew, JtChore *chore)
{
    GList *before = crew->queue.tail;
    while (before && ((const JtChore *)before->data)->due > chore->due)
        before = before->prev;
    g_queue_insert_after_link(&crew->queue, before, &chore->place);
    if (!before)
        g_cond_broadcast(&crew->work);
}

static gint64 next_start(const JtCrew *crew)
{
    if (!crew->queue.head)
        return G_MAXINT64;
    const JtChore *first = crew->queue.head->data;
    return crew->awaited ? MAX(first->due, crew->awaited_until) : first->due;
}

/* Entered and left with the mutex held, which it releases meanwhile. */
static void run_first_chore(JtCrew *crew, gint64 now)
{
    JtChore *chore = g_queue_pop_head_link(&crew->queue)->data;
    chore->running = true;
    crew->awaited = chore->was_slow ? NULL : chore;
    crew->awaited_until = now + PATIENCE_US;
    crew->free_hands--;
    if (crew->free_hands == 0)
        hire(crew);
    else if (chore->was_slow)
        g_cond_signal(&crew->work);

    g_mutex_unlock(&crew->mutex);
    gint64 due = chore->run(chore->data);
    bool was_slow = g_get_monotonic_time() - now > PATIENCE_US;
    g_mutex_lock(&crew->mutex);

    crew->free_hands++;
    if (crew->awaited == chore)
        crew->awaited = NULL;
    chore->running = false;
    chore->was_slow = was_slow;
    chore->due = chore->dropped ? G_MAXINT64 : due;
    enqueue(crew, chore);
    if (chore->dropped)
        g_cond_broadcast(&crew->done);
}

static void *work(void *data)
{
    JtCrew *crew = data;
    g_mutex_lock(&crew->mutex);
    while (!crew->stopping && crew->free_hands <= USUAL_HANDS) {
        gint64 now = g_get_monotonic_time();
        gint64 start = next_start(crew);
        if (now >= start)
            run_first_chore(crew, now);
        else
            g_cond_wait_until(&crew->work, &crew->mutex, start);
    }
    GThread *earlier = crew->retired;
    crew->retired = g_thread_self();
    crew->hands--;
    crew->free_hands--;
    g_cond_broadcast(&crew->work); /* a signal that woke this hand was meant for one that stays */
    g_cond_broadcast(&crew->done);
    g_mutex_unlock(&crew->mutex);
    if (earlier)
        g_thread_join(earlier);
    return NULL;
}

JtCrew *jt_crew_new(void)
{
    JtCrew *crew = g_new0(JtCrew, 1);
    g_mutex_init(&crew->mutex);
    g_cond_init(&crew->work);
    g_cond_init(&crew->done);
    JT_LOCK(&crew->mutex);
    hire(crew);
    return crew;
}

void jt_crew_free(JtCrew *crew)
{
    g_mutex_lock(&crew->mutex);
    crew->stopping = true;
    g_cond_broadcast(&crew->work);
    while (crew->hands > 0)
        g_cond_wait(&crew->done, &crew->mutex);
    g_mutex_unlock(&crew->mutex);
    g_thread_join(crew->retired);
    g_cond_clear(&crew->done);
    g_cond_clear(&crew->work);
    g_mutex_clear(&crew->mutex);
    g_free(crew);
}

JtChore *jt_chore_new(JtCrew *crew, JtChoreFunction run, void *data)
{
    JtChore *chore = g_new(JtChore, 1);
    *chore = (JtChore){.crew = crew, .run = run, .data = data, .place.data = chore};
    JT_LOCK(&crew->mutex);
    enqueue(crew, chore);
    return chore;
}

void jt_chore_free(JtChore *chore)
{
    JtCrew *crew = chore->crew;
    JT_LOCK(&crew->mutex);
    chore->dropped = true;
    while (chore->running)
        g_cond_wait(&crew->done, &crew->mutex);
    g_queue_unlink(&crew->queue, &chore->place);
    g_free(chore);
}
