#include "core/runtime/hotspot/compiles/growth.h"

#include <math.h>

/* Faults from before a compile was first seen count as its own only once it has used this many times the CPU
 * that other compiles could have used on its thread in that gap. */
#define PROOF_RATIO 5
/* The kernel's count of a process's memory is too coarse to check less growth than this. */
#define UNCHECKED_GROWTH (8 << 20)

typedef struct {
    gint64 id;
    double first_seen;
    pid_t thread;       /* 0 while it is queued or its thread is unknown */
    double growth, cpu; /* since it was first seen on that thread; growth is NAN until the second look */
    double gap_growth, gap_cpu;
    double doubt; /* CPU seconds of the gap that may have gone to other compiles; infinite if one was seen there */
    double lowest, rise; /* the process's least footprint since the look before it, and the most that this has risen */
    bool running;
} Track;

struct JtGrowth {
    GHashTable *tracks; /* by compile id */
    GArray *threads;    /* as of the last look; before the first, every count starts from zero */
    double compile_time, bailouts, footprint;
};

static GHashTable *new_tracks(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

JtGrowth *jt_growth_new(void)
{
    JtGrowth *growth = g_new0(JtGrowth, 1);
    growth->tracks = new_tracks();
    growth->threads = g_array_new(FALSE, FALSE, sizeof(JtThread));
    return growth;
}

void jt_growth_free(JtGrowth *growth)
{
    g_hash_table_unref(growth->tracks);
    g_array_unref(growth->threads);
    g_free(growth);
}

static JtStat since_last_look(const JtGrowth *growth, const JtThread *thread)
{
    const JtThread *before = jt_threads_find(growth->threads, thread->id);
    JtStat change = thread->stat;
    if (before && before->stat.started == thread->stat.started) {
        change.minor_faults -= MIN(before->stat.minor_faults, change.minor_faults);
        change.cpu -= before->stat.cpu;
    }
    return change;
}

double jt_growth_most_faults(const JtGrowth *growth, const GArray *threads)
{
    double most = 0;
    for (guint i = 0; i < threads->len; i++)
        most = fmax(most, (double)since_last_look(growth, &g_array_index(threads, JtThread, i)).minor_faults);
    return most;
}

static gboolean runs_on(G_GNUC_UNUSED void *id, void *track, void *thread)
{
    return ((const Track *)track)->thread == ((const JtThread *)thread)->id;
}

/* The JVM times the compiles that it finishes. What C1's threads did not use of that may have been this thread's. */
static double doubt_about_gap(const JtGrowth *growth, const JtGrowthReading *reading, const JtThread *thread,
                              double gap_cpu)
{
    if (g_hash_table_find(growth->tracks, runs_on, (void *)thread))
        return INFINITY;
    if (reading->bailouts != growth->bailouts) /* some versions do not time a compile that fails */
        return gap_cpu;
    double finished = reading->compile_time - growth->compile_time;
    for (guint i = 0; i < reading->threads->len; i++) {
        const JtThread *other = &g_array_index(reading->threads, JtThread, i);
        if (g_str_has_prefix(other->stat.name, "C1") && !g_str_equal(other->stat.name, thread->stat.name))
            finished -= since_last_look(growth, other).cpu;
    }
    return finished < 0 ? 0 : fmin(finished, gap_cpu);
}

static void follow(const JtGrowth *growth, const JtGrowthReading *reading, const JtThread *thread, bool first,
                   Track *track)
{
    JtStat change = since_last_look(growth, thread);
    double bytes = jt_paging_bytes(&reading->paging, (double)change.minor_faults);
    if (track->thread == thread->id) {
        track->growth = fmax(track->growth, 0) + bytes;
        track->cpu += change.cpu;
        return;
    }
    track->thread = thread->id;
    track->growth = NAN;
    track->cpu = 0;
    track->gap_growth = bytes;
    track->gap_cpu = change.cpu;
    /* A compile cannot change threads, so if it seems to, the join by name was wrong. */
    track->doubt = first ? doubt_about_gap(growth, reading, thread, change.cpu) : INFINITY;
}

/* An allocator that gives memory back at once makes the same bytes fault again and again. But a compile has taken no
 * more than the whole process has. */
static double bound_growth(Track *track, const JtGrowthReading *reading, double growth)
{
    if (!(reading->footprint > 0))
        return growth;
    track->lowest = fmin(track->lowest, reading->footprint);
    track->rise = fmax(track->rise, reading->footprint - track->lowest);
    double bound = fmax(track->rise, UNCHECKED_GROWTH);
    return growth > bound ? bound : growth;
}

static void report(Track *track, const JtGrowthReading *reading, JtQueueEntry *compile)
{
    double own_gap = track->gap_cpu - track->doubt;
    bool owns_gap = track->thread && own_gap + track->cpu > PROOF_RATIO * track->doubt;
    compile->age = reading->seconds - track->first_seen + (owns_gap ? own_gap : 0);
    double growth = owns_gap ? fmax(track->growth, 0) + track->gap_growth : track->growth;
    growth = bound_growth(track, reading, growth);
    compile->growth = track->thread ? floor(growth) : NAN;
    compile->cpu = track->thread ? track->cpu + (owns_gap ? own_gap : 0) : NAN;
}

void jt_growth_update(JtGrowth *growth, const JtGrowthReading *reading, GArray *compiles)
{
    GHashTable *tracks = new_tracks();
    for (guint i = 0; i < compiles->len; i++) {
        JtQueueEntry *compile = &g_array_index(compiles, JtQueueEntry, i);
        gint64 id = compile->id < 0x1p62 ? (gint64)compile->id : -1;
        const Track *earlier = g_hash_table_lookup(growth->tracks, &id);
        bool first = !earlier || earlier->running != compile->running;
        Track *track = g_new(Track, 1);
        Track fresh = {
            .id = id, .first_seen = reading->seconds, .lowest = growth->footprint, .running = compile->running};
        *track = first ? fresh : *earlier;
        if (compile->thread && reading->threads)
            follow(growth, reading, compile->thread, first, track);
        else
            track->thread = 0;
        report(track, reading, compile);
        g_hash_table_replace(tracks, &track->id, track);
    }
    g_hash_table_unref(growth->tracks);
    growth->tracks = tracks;
    g_array_set_size(growth->threads, 0);
    if (reading->threads)
        g_array_append_vals(growth->threads, reading->threads->data, reading->threads->len);
    growth->compile_time = reading->compile_time;
    growth->bailouts = reading->bailouts;
    growth->footprint = reading->footprint;
}
