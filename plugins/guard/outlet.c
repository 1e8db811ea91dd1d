#include "plugins/guard/outlet.h"

#include "core/model/text.h"
#include "core/os/lock.h"

#include <pthread.h>
#include <signal.h>

/* For a drain to clean up, once it is abandoned. */
#define CLEAN_UP_US 250000

struct JtOutlet {
    JtDrain drain;
    JtOutlet *complaints;
    atomic_bool abandoned;

    GMutex mutex; /* guards the rest, and is never held during a delivery */
    GCond changed;
    GThread *thread; /* NULL until there is a line */
    GQueue lines;
    size_t size;   /* of those */
    gint64 missed; /* since the drain last caught up */
    bool delivering;
    bool closing;
    bool finished; /* the thread has */
};

static void release(JtOutlet *outlet);

static void clear(void *data)
{
    JtOutlet *outlet = data;
    if (outlet->drain.free)
        outlet->drain.free(outlet->drain.state);
    g_clear_pointer(&outlet->complaints, release);
    g_queue_clear_full(&outlet->lines, g_free);
    g_cond_clear(&outlet->changed);
    g_mutex_clear(&outlet->mutex);
}

static void release(JtOutlet *outlet)
{
    g_atomic_rc_box_release_full(outlet, clear);
}

JtOutlet *jt_outlet_new(JtDrain drain, JtOutlet *complaints)
{
    JtOutlet *outlet = g_atomic_rc_box_new0(JtOutlet);
    outlet->drain = drain;
    if (complaints)
        outlet->complaints = g_atomic_rc_box_acquire(complaints);
    g_mutex_init(&outlet->mutex);
    g_cond_init(&outlet->changed);
    return outlet;
}

static void push_line(JtOutlet *outlet, const char *line)
{
    g_queue_push_tail(&outlet->lines, g_strdup(line));
    outlet->size += strlen(line);
}

static char *pop_line(JtOutlet *outlet)
{
    char *line = g_queue_pop_head(&outlet->lines);
    outlet->size -= strlen(line);
    return line;
}

static void G_GNUC_PRINTF(2, 3) complain(JtOutlet *outlet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = jt_text_printable(text);
    g_autofree char *line = g_strconcat("jittop: ", printable, "\n", NULL);
    if (outlet->complaints)
        jt_outlet_put(outlet->complaints, line);
    else
        push_line(outlet, line);
}

static void miss_line(JtOutlet *outlet, const char *reason)
{
    if (outlet->missed == 0 && outlet->complaints)
        complain(outlet, "%s is missing events: %s", outlet->drain.name, reason);
    outlet->missed++;
}

static void tell_missed(JtOutlet *outlet)
{
    if (outlet->missed == 0)
        return;
    const char *noun = outlet->missed == 1 ? "event" : "events";
    complain(outlet, "%s has missed %" G_GINT64_FORMAT " %s", outlet->drain.name, outlet->missed, noun);
    outlet->missed = 0;
}

/* Entered and left with the mutex held, which it releases meanwhile. */
static void deliver_line(JtOutlet *outlet)
{
    g_autofree char *line = pop_line(outlet);
    g_autoptr(GError) error = NULL;
    outlet->delivering = true;

    g_mutex_unlock(&outlet->mutex);
    bool delivered = outlet->drain.deliver(outlet->drain.state, line, &outlet->abandoned, &error);
    g_mutex_lock(&outlet->mutex);

    outlet->delivering = false;
    if (outlet->abandoned)
        return;
    if (!delivered)
        miss_line(outlet, error->message);
    else if (g_queue_is_empty(&outlet->lines))
        tell_missed(outlet);
}

/* A write to a broken pipe, past a limit on file size or from the background must not end or stop the process. */
static void block_signals_of_writes(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void deliver_until_closed(JtOutlet *outlet)
{
    JT_LOCK(&outlet->mutex);
    while (!outlet->abandoned) {
        if (!g_queue_is_empty(&outlet->lines))
            deliver_line(outlet);
        else if (outlet->closing)
            break;
        else
            g_cond_wait(&outlet->changed, &outlet->mutex);
    }
    outlet->finished = true;
    g_cond_broadcast(&outlet->changed);
}

static void *work(void *outlet)
{
    block_signals_of_writes();
    deliver_until_closed(outlet);
    release(outlet);
    return NULL;
}

/* At a limit on threads the lines wait, and the next one tries again. */
static void start_thread(JtOutlet *outlet)
{
    outlet->thread = g_thread_try_new("outlet", work, g_atomic_rc_box_acquire(outlet), NULL);
    if (!outlet->thread)
        release(outlet);
}

void jt_outlet_put(JtOutlet *outlet, const char *line)
{
    JT_LOCK(&outlet->mutex);
    push_line(outlet, line);
    while (outlet->size > JT_OUTLET_ROOM) {
        g_free(pop_line(outlet));
        miss_line(outlet, "it does not keep up");
    }
    if (!outlet->thread)
        start_thread(outlet);
    g_cond_broadcast(&outlet->changed);
}

static void await_thread(JtOutlet *outlet, gint64 until)
{
    bool in_time = true;
    while (outlet->thread && !outlet->finished && in_time)
        in_time = g_cond_wait_until(&outlet->changed, &outlet->mutex, until);
}

/* Returns whether the thread has finished. */
static bool wind_up(JtOutlet *outlet, JtDeadline deadline)
{
    JT_LOCK(&outlet->mutex);
    outlet->closing = true;
    g_cond_broadcast(&outlet->changed);
    await_thread(outlet, deadline.at);

    outlet->abandoned = true;
    outlet->missed += outlet->lines.length + outlet->delivering;
    tell_missed(outlet);
    await_thread(outlet, g_get_monotonic_time() + CLEAN_UP_US);
    return outlet->finished;
}

void jt_outlet_close(JtOutlet *outlet, JtDeadline deadline)
{
    if (wind_up(outlet, deadline))
        g_thread_join(outlet->thread);
    else if (outlet->thread)
        g_thread_unref(outlet->thread);
    release(outlet);
}
