#include "core/os/room_watch.h"

#include "core/os/lock.h"

#define LOOK_US 200000
#define LEAST_ROOM (8 << 20)
/* More than a JVM writes between two looks and until it has stopped. */
#define RESERVED (2 << 20)

struct JtRoomWatch {
    JtRoom *room;
    const char *pattern;
    JtStopWriting stop;
    void *data;
    char *_Atomic shortage;
    GThread *thread;

    GMutex mutex; /* guards `ending` */
    GCond changed;
    bool ending;
};

/* False once the watch is to end. */
static bool pause_between_looks(JtRoomWatch *watch)
{
    gint64 until = g_get_monotonic_time() + LOOK_US;
    JT_LOCK(&watch->mutex);
    while (!watch->ending && g_cond_wait_until(&watch->changed, &watch->mutex, until))
        continue;
    return !watch->ending;
}

static void *work(void *data)
{
    JtRoomWatch *watch = data;
    do {
        jt_room_reserve(watch->room, watch->pattern, RESERVED);
        if (jt_room_bytes(watch->room) >= LEAST_ROOM)
            continue;
        g_autofree char *shortage = jt_room_describe(watch->room);
        if (watch->stop(watch->data))
            watch->shortage = g_steal_pointer(&shortage);
    } while (!watch->shortage && pause_between_looks(watch));
    return NULL;
}

JtRoomWatch *jt_room_watch_new(JtRoom *room, const char *pattern, JtStopWriting stop, void *data)
{
    JtRoomWatch *watch = g_new(JtRoomWatch, 1);
    *watch = (JtRoomWatch){.room = room, .pattern = pattern, .stop = stop, .data = data};
    g_mutex_init(&watch->mutex);
    g_cond_init(&watch->changed);
    jt_room_reserve(room, pattern, RESERVED); /* before anybody is told that the writing has begun */
    watch->thread = g_thread_new("room", work, watch);
    return watch;
}

void jt_room_watch_free(JtRoomWatch *watch)
{
    g_mutex_lock(&watch->mutex);
    watch->ending = true;
    g_cond_signal(&watch->changed);
    g_mutex_unlock(&watch->mutex);
    g_thread_join(watch->thread);
    g_cond_clear(&watch->changed);
    g_mutex_clear(&watch->mutex);
    jt_room_free(watch->room);
    g_free(watch->shortage);
    g_free(watch);
}

const char *jt_room_watch_shortage(const JtRoomWatch *watch)
{
    return watch->shortage;
}
