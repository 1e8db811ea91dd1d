#include "core/runtime/hotspot/compiles/lookout.h"

#include "core/os/lock.h"
#include "core/runtime/hotspot/compiles/glance.h"
#include "core/runtime/hotspot/compiles/posts.h"

#define BUSY_US (20 * G_TIME_SPAN_MILLISECOND)
/* A compile that starts in such a gap is credited with its faults once it has run much longer; see growth.c. */
#define IDLE_US (100 * G_TIME_SPAN_MILLISECOND)
/* A look costs several times what it does to see that the JVM's RSS has not moved, and then it can wait this long. */
#define STEADY_US (500 * G_TIME_SPAN_MILLISECOND)

struct JtLookout {
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond changed;
    bool stopping;
    JtPosts *posts;
    JtGlance glance;
    gint64 looked_at;
};

static void look_if_worthwhile(JtLookout *lookout)
{
    bool is_steady = !jt_glance_has_moved(&lookout->glance);
    bool is_due = g_get_monotonic_time() - lookout->looked_at >= STEADY_US;
    if (is_steady && !is_due && !jt_posts_gather_attempts(lookout->posts))
        return;
    lookout->looked_at = g_get_monotonic_time();
    jt_posts_look(lookout->posts);
}

static void *keep_watch(void *data)
{
    JtLookout *lookout = data;
    JT_LOCK(&lookout->mutex);
    gint64 due = g_get_monotonic_time() + BUSY_US;
    while (!lookout->stopping) {
        if (g_cond_wait_until(&lookout->changed, &lookout->mutex, due))
            continue;
        look_if_worthwhile(lookout);
        bool is_busy = jt_posts_are_busy(lookout->posts) || jt_posts_gather_attempts(lookout->posts);
        due = g_get_monotonic_time() + (is_busy ? BUSY_US : IDLE_US);
    }
    return NULL;
}

JtLookout *jt_lookout_new(const JtJvm *jvm)
{
    JtLookout *lookout = g_new(JtLookout, 1);
    *lookout = (JtLookout){
        .glance = jt_glance_open(jvm->process),
        .posts = jt_posts_new(jvm),
    };
    g_mutex_init(&lookout->mutex);
    g_cond_init(&lookout->changed);
    lookout->thread = g_thread_new("lookout", keep_watch, lookout);
    return lookout;
}

void jt_lookout_free(JtLookout *lookout)
{
    g_mutex_lock(&lookout->mutex);
    lookout->stopping = true;
    g_cond_signal(&lookout->changed);
    g_mutex_unlock(&lookout->mutex);
    g_thread_join(lookout->thread);

    jt_posts_free(lookout->posts);
    jt_glance_close(&lookout->glance);
    g_cond_clear(&lookout->changed);
    g_mutex_clear(&lookout->mutex);
    g_free(lookout);
}

bool jt_lookout_take(JtLookout *lookout, const JtJvm *jvm, JtSightings *sightings)
{
    JT_LOCK(&lookout->mutex);
    lookout->looked_at = g_get_monotonic_time();
    return jt_posts_take(lookout->posts, jvm, sightings);
}

void jt_lookout_take_last(JtLookout *lookout, GArray *running)
{
    JT_LOCK(&lookout->mutex);
    jt_posts_list_running(lookout->posts, running);
}
