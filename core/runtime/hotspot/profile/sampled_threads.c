#include "core/runtime/hotspot/profile/sampled_threads.h"

#include "core/runtime/hotspot/memory/java_threads.h"

/* Each takes 36K of the kernel's memory, and on arm64 68K to 128K. */
#define MOST_SAMPLERS 256
/* The kernel knows a thread a moment before the JVM lists it, and before it has its name. */
#define SEARCHES_FOR_A_THREAD 2

typedef struct {
    pid_t id;
    int searches;
    bool runs_java;
    JtCpuSampler *sampler;
    bool had_samples; /* at the last drain */
    double cpu;       /* when it was last found without room; NAN before */
} Thread;

struct JtSampledThreads {
    double rate;
    GHashTable *by_id;
    guint samplers, room;
    guint missed;
};

static void free_thread(void *data)
{
    Thread *thread = data;
    g_clear_pointer(&thread->sampler, jt_cpu_sampler_free);
    g_free(thread);
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_thread);
}

JtSampledThreads *jt_sampled_threads_new(double rate)
{
    JtSampledThreads *threads = g_new(JtSampledThreads, 1);
    *threads = (JtSampledThreads){.rate = rate, .by_id = new_table(), .room = MOST_SAMPLERS};
    return threads;
}

void jt_sampled_threads_free(JtSampledThreads *threads)
{
    g_hash_table_unref(threads->by_id);
    g_free(threads);
}

void jt_sampled_threads_drain(JtSampledThreads *threads, void (*take)(const JtCpuSample *sample, void *data),
                              void *data)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, threads->by_id);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        Thread *thread = value;
        thread->had_samples = false;
        for (JtCpuSample sample; thread->sampler && jt_cpu_sampler_next(thread->sampler, &sample);) {
            thread->had_samples = true;
            take(&sample, data);
        }
    }
}

/* The Threads that exist now and do not compile. Those that have ended are dropped. */
static GPtrArray *list_living(JtSampledThreads *threads, const JtJvm *jvm)
{
    g_autoptr(GArray) ids = jt_process_threads(jvm->process);
    g_autoptr(GHashTable) before = threads->by_id;
    threads->by_id = new_table();
    threads->samplers = 0;
    GPtrArray *living = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i);
        void *known = NULL;
        if (jt_threads_find(jvm->compilers->threads, id) || jt_threads_find(jvm->compilers->of_guest, id))
            continue;
        g_hash_table_steal_extended(before, GINT_TO_POINTER(id), NULL, &known);
        Thread *thread = known ? known : g_memdup2(&(Thread){.id = id, .cpu = NAN}, sizeof *thread);
        g_hash_table_insert(threads->by_id, GINT_TO_POINTER(id), thread);
        g_ptr_array_add(living, thread);
        threads->samplers += thread->sampler != NULL;
    }
    return living;
}

static GHashTable *read_java_ids(const JtJvm *jvm, JtPeeker *peeker)
{
    GHashTable *ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) java_threads = jt_java_threads_read(jvm->vm, peeker);
    for (guint i = 0; i < java_threads->len; i++)
        g_hash_table_add(ids, GINT_TO_POINTER(g_array_index(java_threads, JtJavaThread, i).inner_id));
    return ids;
}

static void find_java_threads(const GPtrArray *living, const JtJvm *jvm, JtPeeker *peeker)
{
    g_autoptr(GHashTable) java_ids = NULL;
    for (guint i = 0; i < living->len; i++) {
        Thread *thread = living->pdata[i];
        if (thread->runs_java || thread->searches == SEARCHES_FOR_A_THREAD)
            continue;
        if (!java_ids)
            java_ids = read_java_ids(jvm, peeker);
        thread->searches++;
        pid_t inner_id = jt_process_inner_thread_id(jvm->process, thread->id);
        thread->runs_java = g_hash_table_contains(java_ids, GINT_TO_POINTER(inner_id));
    }
}

static bool has_run(Thread *thread, const JtProcess *process)
{
    JtStat stat;
    if (!jt_process_thread_stat(process, thread->id, &stat))
        return false;
    bool has_used_more = stat.cpu > thread->cpu;
    thread->cpu = stat.cpu;
    return has_used_more;
}

static bool free_an_idle_sampler(JtSampledThreads *threads, const GPtrArray *living)
{
    for (guint i = 0; i < living->len; i++) {
        Thread *thread = living->pdata[i];
        if (thread->sampler && !thread->had_samples) {
            g_clear_pointer(&thread->sampler, jt_cpu_sampler_free);
            thread->cpu = NAN;
            threads->samplers--;
            return true;
        }
    }
    return false;
}

static bool start_sampler(JtSampledThreads *threads, Thread *thread, GError **error)
{
    g_autoptr(GError) cause = NULL;
    thread->sampler = jt_cpu_sampler_open(thread->id, threads->rate, &cause);
    thread->had_samples = true; /* it has not had the chance */
    threads->samplers += thread->sampler != NULL;
    if (!cause || jt_error_is(cause, JT_ERROR_GONE))
        return true;
    threads->room = threads->samplers;
    return threads->samplers > 0 || jt_fail_again(error, cause);
}

bool jt_sampled_threads_review(JtSampledThreads *threads, const JtJvm *jvm, JtPeeker *peeker, GError **error)
{
    g_autoptr(GPtrArray) living = list_living(threads, jvm);
    find_java_threads(living, jvm, peeker);
    threads->missed = 0;
    for (guint i = 0; i < living->len; i++) {
        Thread *thread = living->pdata[i];
        if (!thread->runs_java || thread->sampler)
            continue;
        if (threads->samplers >= threads->room) {
            if (!has_run(thread, jvm->process))
                continue;
            threads->missed++;
            if (!free_an_idle_sampler(threads, living))
                continue;
        }
        if (!start_sampler(threads, thread, error))
            return false;
    }
    return true;
}

guint jt_sampled_threads_missed(const JtSampledThreads *threads)
{
    return threads->missed;
}
