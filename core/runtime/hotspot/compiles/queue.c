#include "core/runtime/hotspot/compiles/queue.h"

#include "core/model/method.h"
#include "core/model/text.h"
#include "core/runtime/hotspot/replies/compile_task.h"

#include <math.h>
#include <string.h>

#define THREAD_MARK "CompilerThread"
/* JDK 8 numbers compiles by thread, so the thread goes into the id. */
#define MAX_THREADS 1024

static void clear_compile(void *data)
{
    JtQueueEntry *compile = data;
    g_free(compile->method);
    g_free(compile->compiler);
    g_free(compile->thread_name);
}

GArray *jt_queue_entries_new(void)
{
    GArray *compiles = g_array_new(FALSE, FALSE, sizeof(JtQueueEntry));
    g_array_set_clear_func(compiles, clear_compile);
    return compiles;
}

void jt_queue_entries_describe(const GArray *entries, GArray *compiles)
{
    g_array_set_size(compiles, entries->len);
    for (guint i = 0; i < entries->len; i++)
        g_array_index(compiles, JtCompile, i) = jt_queue_entry_describe(&g_array_index(entries, JtQueueEntry, i));
}

char *jt_compiler_named_by(const char *text)
{
    return g_ascii_strdown(text, (gssize)strcspn(text, " -"));
}

GArray *jt_queue_parse(const char *reply, GError **error)
{
    if (!g_str_has_prefix(reply, "Current compiles"))
        return jt_fail_null(error, JT_ERROR_MALFORMED, "the JVM's reply to Compiler.queue was cut off; try again");
    GArray *compiles = jt_queue_entries_new();
    g_autofree char *copy = g_strdup(reply);
    const char *queue = NULL;
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *text = queue ? line : jt_after(line, THREAD_MARK);
        if (text && !queue)
            text += strspn(text, "0123456789");
        JtCompileTask task;
        if (g_str_has_suffix(line, " compile queue:")) {
            queue = line;
        } else if (text && jt_compile_task_parse(text, &task)) {
            JtQueueEntry compile = {
                .id = task.id,
                .tier = task.tier,
                .bytecodes = task.bytecodes,
                .osr = task.osr,
                .running = !queue,
                .method = jt_compile_task_method(&task),
                .compiler = jt_compiler_named_by(queue ? queue : line),
                .thread_name = queue ? NULL : g_strndup(line, text - line),
            };
            g_array_append_val(compiles, compile);
        }
    }
    return compiles;
}

GArray *jt_queue_from_counters(const JtPerfData *counters, const GArray *threads)
{
    if (!jt_perfdata_text(counters, "sun.ci.compilerThread.0.method"))
        return NULL;
    GArray *compiles = jt_queue_entries_new();
    for (guint i = 0; i < MIN(threads->len, MAX_THREADS); i++) {
        const JtThread *thread = &g_array_index(threads, JtThread, i);
        g_autofree char *method_key = g_strdup_printf("sun.ci.compilerThread.%u.method", i);
        g_autofree char *count_key = g_strdup_printf("sun.ci.compilerThread.%u.compiles", i);
        const char *method = jt_perfdata_text(counters, method_key);
        if (!method || !*method)
            continue;
        JtQueueEntry compile = {
            .id = jt_perfdata_number(counters, count_key) * MAX_THREADS + i,
            .tier = NAN,
            .bytecodes = NAN,
            .running = true,
            .method = jt_method_canonical(method),
            .compiler = jt_compiler_named_by(thread->stat.name),
            .thread = thread,
        };
        g_array_append_val(compiles, compile);
    }
    return compiles;
}

JtCompile jt_queue_entry_describe(const JtQueueEntry *entry)
{
    pid_t thread = entry->thread ? entry->thread->id : entry->thread_id;
    return (JtCompile){
        .key = entry->id,
        .id = entry->id,
        .tier = entry->tier,
        .bytecodes = entry->bytecodes,
        .osr = entry->osr,
        .running = entry->running,
        .thread = thread ? (double)thread : NAN,
        .age = entry->age,
        .growth = entry->growth,
        .cpu = entry->cpu,
        .method = entry->method,
        .compiler = entry->compiler,
    };
}
