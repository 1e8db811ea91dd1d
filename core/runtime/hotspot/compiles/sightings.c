#include "core/runtime/hotspot/compiles/sightings.h"

static void clear_attempt(void *attempt)
{
    jt_java_method_clear(&((JtAttempt *)attempt)->method);
}

void jt_sightings_init(JtSightings *sightings)
{
    *sightings = (JtSightings){
        .running = jt_queue_entries_new(),
        .grown = jt_queue_entries_new(),
        .attempts = g_array_new(FALSE, FALSE, sizeof(JtAttempt)),
    };
    g_array_set_clear_func(sightings->attempts, clear_attempt);
}

void jt_sightings_clear(JtSightings *sightings)
{
    g_array_unref(sightings->running);
    g_array_unref(sightings->grown);
    g_array_unref(sightings->attempts);
}

/* Those that nobody has removed give way at the limit. */
static void move_ended(GArray *from, GArray *to)
{
    if (to->len >= JT_MOST_ENDED)
        g_array_set_size(to, 0);
    gsize count = 0;
    g_autofree void *items = g_array_steal(from, &count);
    g_array_append_vals(to, items, (guint)count);
}

void jt_sightings_hand_over(JtSightings *from, JtSightings *to)
{
    move_ended(from->grown, to->grown);
    move_ended(from->attempts, to->attempts);
    to->most_growth = from->most_growth;
    to->thread_peaks = from->thread_peaks;
    from->most_growth = 0;
    from->thread_peaks = 0;
}
