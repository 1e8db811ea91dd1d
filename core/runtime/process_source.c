/* A process on this host as a source: a JVM, a program with a probe, a Truffle language, or one that merely has
 * io_uring queues. */
#include "core/runtime/hotspot/attach/attach.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/source.h"
#include "core/runtime/uring/fdinfo.h"

typedef struct {
    JtSource source;
    JtAttach attach;
    bool named_by_counters;
    gint64 segment_stamp;
} Local;

/* A JVM that was opened while it started tells its name and version later. */
static void identify_jvm(Local *local)
{
    JtSource *source = &local->source;
    if (local->named_by_counters || (source->identity.version && !source->jvm->counters))
        return;
    local->named_by_counters = source->jvm->counters != NULL;
    g_free(source->identity.name);
    g_free(source->identity.version);
    source->identity.name = jt_jvm_name(source->jvm);
    source->identity.version = jt_jvm_version(source->jvm);
}

static void identify_program(JtSource *source, bool truffle)
{
    const JtProbeRecord *header = source->segment && !source->segment->error ? &source->segment->header : NULL;
    source->identity.name =
        g_strdup(header && *jt_record_name(header) ? jt_record_name(header) : source->process->stat.name);
    source->identity.runtime = g_strdup(source->segment ? "probe" : truffle ? "truffle" : "process");
    if (header && header->words[JT_HEADER_VERSION])
        source->identity.version = jt_record_text(header, JT_HEADER_VERSION, JT_VERSION_WORDS);
}

/* A program may open its probe late, or close it and open another. */
static void refresh_segment(Local *local)
{
    JtSource *source = &local->source;
    JtSegment *found =
        jt_segment_may_be_new(source->process->pid, &local->segment_stamp) ? jt_segment_find(source->process) : NULL;
    if (found) {
        g_clear_pointer(&source->segment, jt_segment_free);
        source->segment = found;
    } else if (source->segment) {
        jt_segment_refresh(source->segment);
    }
}

static bool refresh(JtSource *source, GError **error)
{
    if (!jt_process_refresh(source->process, error))
        return false;
    refresh_segment((Local *)source);
    if (source->jvm) {
        jt_jvm_refresh(source->jvm);
        identify_jvm((Local *)source);
    }
    return true;
}

static char *command(JtSource *source, const char *text, const JtDeadline *deadline, GError **error)
{
    return jt_attach_command(&((Local *)source)->attach, source->jvm, text, deadline, error);
}

static void free_local(JtSource *source)
{
    g_clear_pointer(&source->jvm, jt_jvm_free);
    g_clear_pointer(&source->segment, jt_segment_free);
    jt_process_free(source->process);
    g_free(source);
}

static bool has_uring(const JtProcess *process)
{
    g_autoptr(GArray) descriptors = jt_uring_descriptors(process);
    return descriptors->len > 0;
}

JtSource *jt_local_source_open(pid_t pid, bool named, GError **error)
{
    static const JtSourceOps jvm_ops = {.refresh = refresh, .command = command, .free = free_local};
    static const JtSourceOps other_ops = {.refresh = refresh, .free = free_local};
    JtProcess *process = jt_process_open(pid, error);
    if (!process)
        return NULL;
    Local *local = g_new0(Local, 1);
    g_autoptr(JtSource) source = &local->source;
    source->process = process;
    /* A JVM has many threads, so a scan need not read the mappings of most processes. */
    source->jvm = named || process->stat.threads > 1 ? jt_jvm_open(process) : NULL;
    source->ops = source->jvm ? &jvm_ops : &other_ops;
    refresh_segment(local);
    g_autofree char *truffle_log =
        !source->jvm && (named || process->stat.threads > 1) ? jt_truffle_log_path(process) : NULL;
    if (!source->jvm && !source->segment && !truffle_log && !(named && has_uring(process)))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "process %d (%s) is not a JVM, and has no probe, Truffle trace or io_uring%s; `jittop "
                            "list` shows what can be watched",
                            pid, process->stat.name,
                            geteuid() && geteuid() != process->status.uid ? " that this user may read" : "");
    g_autofree char *unique = jt_process_unique(process);
    source->identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(g_get_host_name()),
        .pid = pid,
        .started = jt_process_start_time(process),
    };
    if (source->jvm) {
        source->identity.runtime = g_strdup(source->jvm->openj9 ? "openj9" : "hotspot");
        jt_jvm_refresh_counters(source->jvm);
        identify_jvm(local);
    } else {
        identify_program(source, truffle_log != NULL);
    }
    return g_steal_pointer(&source);
}
