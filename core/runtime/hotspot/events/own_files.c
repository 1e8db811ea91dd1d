#include "core/runtime/hotspot/events/own_files.h"

#include "core/runtime/hotspot/jfr/repository.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/java_launch.h"

#include <fcntl.h>

/* A JVM's threads are searched for a recorder this often. */
#define SEARCH_SECONDS 5

void jt_own_files_init(JtOwnFiles *files, const JtLink *link, const JtTraces *traces)
{
    *files = (JtOwnFiles){.link = link, .traces = traces, .searched_at = -INFINITY, .repository = -1};
}

static void close_recording(JtOwnFiles *files)
{
    g_clear_pointer(&files->recording, jt_jit_reader_free);
    jt_close(&files->repository);
}

void jt_own_files_clear(JtOwnFiles *files)
{
    close_recording(files);
    g_clear_pointer(&files->compilation_logs, g_ptr_array_unref);
}

static void search_recording(JtOwnFiles *files)
{
    double now = files->link->context->look.now.seconds;
    bool for_us = jt_traces_is_on(files->traces, JT_TRACE_RECORDING);
    bool has_changed = for_us != files->records_for_us || (for_us && !files->is_recording);
    if (!has_changed && now - files->searched_at < SEARCH_SECONDS)
        return;
    files->searched_at = now;
    files->records_for_us = for_us;

    g_auto(JtFd) found = jt_own_repository_open(jt_link_process(files->link), NULL);
    files->is_recording = found >= 0;
    if (found < 0 || jt_same_file(found, files->repository))
        return;
    close_recording(files);
    files->recording = jt_jfr_repository_new(fcntl(found, F_DUPFD_CLOEXEC, 0));
    files->repository = g_steal_fd(&found);
}

static void read_recording(JtOwnFiles *files, const JtDeadline *deadline, const JtJitSink *sink)
{
    search_recording(files);
    if (!files->recording)
        return;
    files->recording->read(files->recording, deadline, sink);
    /* The reader holds the last chunk open, and so keeps its room taken after the JVM has removed it. */
    if (!files->is_recording && !jt_deadline_passed(deadline))
        close_recording(files);
}

static void read_compilation_logs(JtOwnFiles *files, const JtDeadline *deadline, const JtJitSink *sink)
{
    if (!files->compilation_logs) {
        const JtProcess *process = jt_link_process(files->link);
        g_autoptr(GPtrArray) options = jt_launch_options(process, NULL);
        files->compilation_logs = jt_own_compilation_logs_open(process, options);
    }
    for (guint i = 0; i < files->compilation_logs->len; i++) {
        JtJitReader *reader = files->compilation_logs->pdata[i];
        reader->read(reader, deadline, sink);
    }
}

void jt_own_files_read(JtOwnFiles *files)
{
    const JtContext *context = files->link->context;
    if (!files->link->jvm || !context->look.open || files->read_in == context->look.number)
        return;
    files->read_in = context->look.number;
    JtDeadline deadline = jt_context_slice(context);
    const JtJitSink *sink = jt_event_merger_sink(context->events);
    read_recording(files, &deadline, sink);
    read_compilation_logs(files, &deadline, sink);
}
