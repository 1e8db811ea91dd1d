#include "core/os/thread_meter.h"

#include <math.h>

/* Updates that are meant to be a second apart come a little early or late. */
#define SLICE_SECONDS 0.9
#define WINDOW_SLACK 0.5

/* The kernel counts CPU in ticks of 10 ms. A thread with fewer than two lately is not worth a read in each update. */
#define BUSY_SECONDS 0.015
#define HALF_A_TICK 0.005

/* A survey reads every thread. It is due when so much of the CPU lately is unexplained, and also this share. */
#define NOTABLE_SECONDS 0.035
#define NOTABLE_SHARE 0.03
/* Surveys are spaced so that they read no more threads a second than this, which takes about 1% of a core. */
#define URGENT_READS 1000.0
/* The same where threads have come or gone, or a trickle of unexplained CPU has added up to a backlog. */
#define ROUTINE_READS 20.0
#define BACKLOG_SECONDS 0.25
/* The same where less than that is unexplained. */
#define IDLE_READS 1.0

static JtMeterSlice *slice_at(JtThreadMeter *meter, guint64 number)
{
    return &meter->slices[number % JT_METER_SLICES];
}

static void begin_slice(JtThreadMeter *meter)
{
    meter->newest++;
    *slice_at(meter, meter->newest) = (JtMeterSlice){.began = meter->updated_at};
}

/* Moves the window on to `now`. True if a slice has left it. */
static bool move_window(JtThreadMeter *meter, double now)
{
    if (meter->newest == 0 || meter->updated_at - slice_at(meter, meter->newest)->began >= SLICE_SECONDS) {
        begin_slice(meter);
        meter->oldest = MAX(meter->oldest, 1);
    }
    guint64 before = meter->oldest;
    while (meter->oldest < meter->newest) {
        bool is_full = meter->newest - meter->oldest + 1 >= JT_METER_SLICES;
        bool rest_suffices = now - slice_at(meter, meter->oldest + 1)->began >= JT_METER_SECONDS - WINDOW_SLACK;
        if (!is_full && !rest_suffices)
            break;
        meter->oldest++;
    }
    meter->seconds = now - slice_at(meter, meter->oldest)->began;
    return meter->oldest != before;
}

static double unexplained_lately(JtThreadMeter *meter)
{
    double sum = 0;
    for (guint64 number = meter->oldest; number <= meter->newest; number++)
        sum += slice_at(meter, number)->unexplained;
    return sum;
}

/* For a thread that was also read in the update before. */
static void credit_now(JtThreadMeter *meter, JtMeteredThread *thread, double cpu)
{
    thread->used[meter->newest % JT_METER_SLICES] += cpu;
    slice_at(meter, meter->newest)->unexplained -= cpu;
    meter->unexplained -= cpu;
}

/* A thread that has gone unread used its CPU when the process used what nothing explained, which may be long ago. */
static void credit_late(JtThreadMeter *meter, JtMeteredThread *thread, double cpu)
{
    double lately = 0;
    for (guint64 number = meter->oldest; number <= meter->newest; number++)
        lately += fmax(slice_at(meter, number)->unexplained, 0);
    double whole = fmax(meter->unexplained, lately);
    for (guint64 number = meter->oldest; number <= meter->newest && whole > 0; number++)
        thread->used[number % JT_METER_SLICES] += cpu * fmax(slice_at(meter, number)->unexplained, 0) / whole;
}

/* Returns the thread, or NULL if it has ended. *cpu is what it has used since it was last read. */
static JtMeteredThread *read_thread(JtThreadMeter *meter, const JtProcess *process, pid_t id, double *cpu)
{
    JtMeteredThread *thread = g_hash_table_lookup(meter->threads, GINT_TO_POINTER(id));
    JtStat stat;
    if (!jt_process_thread_stat(process, id, &stat)) {
        if (thread)
            thread->ended = true;
        return NULL;
    }
    if (!thread || thread->stat.started != stat.started) {
        thread = g_new0(JtMeteredThread, 1);
        thread->id = id;
        g_hash_table_insert(meter->threads, GINT_TO_POINTER(id), thread);
    }
    *cpu = fmax(stat.cpu - thread->stat.cpu, 0);
    thread->stat = stat;
    thread->ended = false;
    thread->read_in = meter->updates;
    return thread;
}

static void follow_thread(JtThreadMeter *meter, const JtProcess *process, pid_t id)
{
    const JtMeteredThread *known = g_hash_table_lookup(meter->threads, GINT_TO_POINTER(id));
    if (known && known->read_in == meter->updates)
        return;
    double cpu = 0;
    JtMeteredThread *thread = read_thread(meter, process, id, &cpu);
    if (thread)
        credit_now(meter, thread, cpu);
}

static void follow_busy_threads(JtThreadMeter *meter, const JtProcess *process, const GArray *watched)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_array_append_vals(ids, watched->data, watched->len);
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, meter->threads);
    for (void *value = NULL; g_hash_table_iter_next(&threads, NULL, &value);) {
        const JtMeteredThread *thread = value;
        if (!thread->ended && thread->lately >= BUSY_SECONDS)
            g_array_append_val(ids, thread->id);
    }
    for (guint i = 0; i < ids->len; i++)
        follow_thread(meter, process, g_array_index(ids, pid_t, i));
}

static void survey(JtThreadMeter *meter, const JtProcess *process, double now)
{
    g_autoptr(GArray) ids = jt_process_threads(process);
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i);
        const JtMeteredThread *known = g_hash_table_lookup(meter->threads, GINT_TO_POINTER(id));
        if (known && known->read_in == meter->updates)
            continue;
        double cpu = 0;
        JtMeteredThread *thread = read_thread(meter, process, id, &cpu);
        if (thread && cpu > 0)
            credit_late(meter, thread, cpu);
    }
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, meter->threads);
    for (void *value = NULL; g_hash_table_iter_next(&threads, NULL, &value);) {
        JtMeteredThread *thread = value;
        thread->ended = thread->read_in != meter->updates;
    }
    for (int i = 0; i < JT_METER_SLICES; i++)
        meter->slices[i].unexplained = 0;
    meter->unexplained = 0;
    meter->surveyed_at = now;
    meter->surveyed_threads = process->stat.threads;
}

static bool is_survey_due(JtThreadMeter *meter, const JtProcess *process, double now)
{
    if (meter->updates == 2) /* a one-off command has no third */
        return meter->unexplained > HALF_A_TICK;
    double reads_a_second = process->stat.threads / (now - meter->surveyed_at);
    if (unexplained_lately(meter) > fmax(NOTABLE_SECONDS, NOTABLE_SHARE * meter->lately))
        return reads_a_second <= URGENT_READS;
    if (process->stat.threads != meter->surveyed_threads || meter->unexplained > BACKLOG_SECONDS)
        return reads_a_second <= ROUTINE_READS;
    return reads_a_second <= IDLE_READS && meter->unexplained > HALF_A_TICK;
}

/* Also empties the slices that have left the window, for their next use. True for a thread to forget. */
static gboolean add_up_thread(G_GNUC_UNUSED void *key, void *value, void *data)
{
    const JtThreadMeter *meter = data;
    JtMeteredThread *thread = value;
    thread->lately = 0;
    for (guint64 number = meter->oldest; number < meter->oldest + JT_METER_SLICES; number++) {
        double *used = &thread->used[number % JT_METER_SLICES];
        if (number > meter->newest)
            *used = 0;
        thread->lately += *used;
    }
    return thread->ended && thread->lately == 0;
}

static void add_up_process(JtThreadMeter *meter)
{
    meter->lately = 0;
    for (guint64 number = meter->oldest; number <= meter->newest; number++)
        meter->lately += slice_at(meter, number)->used;
}

/* The look may have begun a while ago, and the process's CPU must be of the same moment as its threads'. */
static double read_total(const JtProcess *process)
{
    JtStat stat;
    return jt_stat_read(process->directory, "stat", &stat) ? stat.cpu : process->stat.cpu;
}

static void start(JtThreadMeter *meter, const JtProcess *process, double now)
{
    meter->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    meter->seconds = NAN;
    meter->total = read_total(process);
    meter->version++;
    survey(meter, process, now);
}

static void advance(JtThreadMeter *meter, const JtProcess *process, const GArray *watched, double now)
{
    bool has_changed = move_window(meter, now) && meter->lately > 0;
    if (process->stat.cpu > meter->total) {
        double used = read_total(process) - meter->total;
        meter->total += used;
        meter->unexplained += used;
        slice_at(meter, meter->newest)->used += used;
        slice_at(meter, meter->newest)->unexplained += used;
        follow_busy_threads(meter, process, watched);
        has_changed = true;
    }
    add_up_process(meter);
    if (is_survey_due(meter, process, now)) {
        survey(meter, process, now);
        has_changed = true;
    }
    if (has_changed) {
        g_hash_table_foreach_remove(meter->threads, add_up_thread, meter);
        meter->version++;
    }
}

void jt_thread_meter_update(JtThreadMeter *meter, const JtProcess *process, const GArray *watched, double now)
{
    meter->updates++;
    if (meter->threads)
        advance(meter, process, watched, now);
    else
        start(meter, process, now);
    meter->updated_at = now;
}

void jt_thread_meter_clear(JtThreadMeter *meter)
{
    g_clear_pointer(&meter->threads, g_hash_table_unref);
}

pid_t jt_metered_thread_inner_id(JtMeteredThread *thread, const JtProcess *process)
{
    if (process->status.inner_pid == process->pid)
        return thread->id;
    if (!thread->inner_id && !thread->ended)
        thread->inner_id = jt_process_inner_thread_id(process, thread->id);
    return thread->inner_id;
}
