#include "core/runtime/hotspot/memory/java_threads.h"

#define MOST_THREADS (1 << 17)
#define HIGHEST_TIER 4
/* A compiler thread's own pointer to its task is not exported. It follows `_env` and `_log`. */
#define TASK_AFTER_ENV (2 * sizeof(JtAddress))

static void add_thread(const JtLayout *layout, JtPeeker *peeker, JtAddress address, GArray *threads)
{
    JtAddress os_thread = jt_peek_field(peeker, address, layout->thread.os_thread);
    JtAddress base = jt_peek_field(peeker, address, layout->thread.stack_base);
    JtJavaThread thread = {
        .address = address,
        .inner_id = (pid_t)jt_peek_field(peeker, os_thread, layout->thread.id),
        .stack = {.start = base - jt_peek_field(peeker, address, layout->thread.stack_size), .end = base},
    };
    if (thread.inner_id > 0 && thread.stack.start < thread.stack.end)
        g_array_append_val(threads, thread);
}

GArray *jt_java_threads_read(const JtVm *vm, JtPeeker *peeker)
{
    const JtLayout *layout = &vm->layout;
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(JtJavaThread));
    if (jt_has_field(layout->thread.list)) {
        JtAddress list = jt_peek_static(peeker, layout->thread.list);
        JtAddress items = jt_peek_field(peeker, list, layout->thread.list_items);
        guint64 length = jt_peek_field(peeker, list, layout->thread.list_length);
        for (guint64 i = 0; i < MIN(length, MOST_THREADS); i++)
            add_thread(layout, peeker, jt_peek_pointer(peeker, items + i * sizeof(JtAddress)), threads);
        return threads;
    }
    guint64 count = jt_peek_static(peeker, layout->thread.count);
    JtAddress thread = jt_peek_static(peeker, layout->thread.first);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint64 i = 0; thread && i < MIN(2 * count, MOST_THREADS); i++) {
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(thread)))
            break;
        add_thread(layout, peeker, thread, threads);
        thread = jt_peek_field(peeker, thread, layout->thread.next);
    }
    return threads;
}

const JtJavaThread *jt_java_threads_find(const GArray *threads, pid_t inner_id)
{
    for (guint i = 0; i < threads->len; i++)
        if (g_array_index(threads, JtJavaThread, i).inner_id == inner_id)
            return &g_array_index(threads, JtJavaThread, i);
    return NULL;
}

/* Any thread can take a compiler's name. But only a compiler has an environment on its own stack, with its task. */
static JtAddress find_task(const JtLayout *layout, JtPeeker *peeker, const JtJavaThread *thread, JtCompilerKind kind)
{
    if (kind == JT_JVMCI_COMPILER)
        return jt_peek_pointer(peeker, thread->address + layout->thread.env.place + TASK_AFTER_ENV);
    JtAddress env = jt_peek_field(peeker, thread->address, layout->thread.env);
    if (env < thread->stack.start || env >= thread->stack.end)
        return 0;
    return jt_peek_field(peeker, env, layout->task.of_env);
}

bool jt_running_task_read(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread, JtCompilerKind kind,
                          JtRunningTask *task)
{
    const JtLayout *layout = &vm->layout;
    JtAddress address = find_task(layout, peeker, thread, kind);
    *task = (JtRunningTask){
        .id = (guint32)jt_peek_field(peeker, address, layout->task.id),
        .tier = (int)jt_peek_field(peeker, address, layout->task.tier),
        .osr_bci = (gint32)jt_peek_field(peeker, address, layout->task.osr_bci),
        .method = jt_peek_field(peeker, address, layout->task.method),
    };
    return task->id > 0 && task->id <= G_MAXINT32 && task->method && task->tier >= 1 && task->tier <= HIGHEST_TIER;
}
