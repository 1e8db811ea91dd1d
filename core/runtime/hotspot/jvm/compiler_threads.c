#include "core/runtime/hotspot/jvm/compiler_threads.h"

#include <string.h>

/* A new thread bears its creator's name until it sets its own. */
#define NAMING_SECONDS 1.0
/* No machine starts this many threads in one clock tick, so ids further apart have wrapped around. */
#define WRAP_DISTANCE 16384

JtCompilerThreads *jt_compiler_threads_new(void)
{
    JtCompilerThreads *threads = g_new0(JtCompilerThreads, 1);
    threads->threads = g_array_new(FALSE, FALSE, sizeof(JtThread));
    threads->of_guest = g_array_new(FALSE, FALSE, sizeof(JtThread));
    threads->others = g_hash_table_new(NULL, NULL);
    return threads;
}

void jt_compiler_threads_free(JtCompilerThreads *threads)
{
    g_array_unref(threads->threads);
    g_array_unref(threads->of_guest);
    g_hash_table_unref(threads->others);
    g_free(threads);
}

static bool is_jvmci(const char *name)
{
    return g_str_has_prefix(name, "JVMCI CompilerT") || g_str_has_prefix(name, "JVMCI-native Co");
}

static bool is_compiler(const char *name)
{
    return g_str_has_prefix(name, "C1 CompilerT") || g_str_has_prefix(name, "C2 CompilerT") || is_jvmci(name);
}

bool jt_compiler_threads_have_jvmci(const JtCompilerThreads *threads)
{
    for (guint i = 0; i < threads->threads->len; i++)
        if (is_jvmci(g_array_index(threads->threads, JtThread, i).stat.name))
            return true;
    return false;
}

static double cpu_since(const GArray *before, const JtThread *thread)
{
    const JtThread *earlier = jt_threads_find(before, thread->id);
    return MAX(0, thread->stat.cpu - (earlier ? earlier->stat.cpu : 0));
}

static int oldest_first(const void *left, const void *right)
{
    const JtThread *a = left;
    const JtThread *b = right;
    if (a->stat.started != b->stat.started)
        return a->stat.started < b->stat.started ? -1 : 1;
    return abs(a->id - b->id) < WRAP_DISTANCE ? a->id - b->id : b->id - a->id;
}

void jt_compiler_threads_learn_others(JtCompilerThreads *threads, const JtCompilerThreads *from)
{
    GHashTableIter others;
    g_hash_table_iter_init(&others, from->others);
    for (void *id = NULL; g_hash_table_iter_next(&others, &id, NULL);)
        g_hash_table_add(threads->others, id);
}

void jt_compiler_threads_refresh(JtCompilerThreads *threads, const JtProcess *process)
{
    g_autoptr(GArray) ids = jt_process_threads(process);
    g_autoptr(GArray) before = threads->threads;
    g_autoptr(GArray) guests_before = threads->of_guest;
    g_autoptr(GHashTable) known = threads->others;
    threads->threads = g_array_new(FALSE, FALSE, sizeof(JtThread));
    threads->of_guest = g_array_new(FALSE, FALSE, sizeof(JtThread));
    threads->others = g_hash_table_new(NULL, NULL);
    double now = jt_seconds_since_boot();
    for (guint i = 0; i < ids->len; i++) {
        JtThread thread = {.id = g_array_index(ids, pid_t, i)};
        bool settled = g_hash_table_contains(known, GINT_TO_POINTER(thread.id));
        if (!settled && !jt_process_thread_stat(process, thread.id, &thread.stat))
            continue;
        threads->has_recorder |= g_str_equal(thread.stat.name, JT_RECORDER_THREAD);
        if (is_compiler(thread.stat.name)) {
            threads->cpu += cpu_since(before, &thread);
            g_array_append_val(threads->threads, thread);
        } else if (g_str_has_prefix(thread.stat.name, JT_GUEST_THREAD)) {
            threads->guest_cpu += cpu_since(guests_before, &thread);
            g_array_append_val(threads->of_guest, thread);
        } else if (settled || now - thread.stat.started > NAMING_SECONDS) {
            g_hash_table_add(threads->others, GINT_TO_POINTER(thread.id));
        }
    }
    g_array_sort(threads->threads, oldest_first);
}

const JtThread *jt_threads_find(const GArray *threads, pid_t id)
{
    for (guint i = 0; i < threads->len; i++)
        if (g_array_index(threads, JtThread, i).id == id)
            return &g_array_index(threads, JtThread, i);
    return NULL;
}

const JtThread *jt_threads_find_named(const GArray *threads, const char *name)
{
    const char *digits = name + strlen(name);
    while (digits > name && g_ascii_isdigit(digits[-1]))
        digits--;
    long older = *digits ? strtol(digits, NULL, 10) : -1;
    for (guint i = 0; i < threads->len; i++) {
        const JtThread *thread = &g_array_index(threads, JtThread, i);
        if (g_str_has_prefix(name, thread->stat.name) && older-- == 0)
            return thread;
    }
    return NULL;
}
