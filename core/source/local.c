/* A process on this host as a source. */
#include "core/source/attach.h"
#include "core/source/source.h"

typedef struct {
    JtSource source;
    JtAttach attach;
    bool named_by_counters;
} Local;

/* A JVM that was opened while it started tells its name and version later. */
static void identify(Local *local)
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

static bool refresh(JtSource *source, GError **error)
{
    if (!jt_process_refresh(source->process, error))
        return false;
    jt_jvm_refresh(source->jvm);
    identify((Local *)source);
    return true;
}

static char *command(JtSource *source, const char *text, const JtDeadline *deadline, GError **error)
{
    return jt_attach_command(&((Local *)source)->attach, source->jvm, text, deadline, error);
}

static void free_local(JtSource *source)
{
    jt_jvm_free(source->jvm);
    jt_process_free(source->process);
    g_free(source);
}

JtSource *jt_local_source_open(pid_t pid, GError **error)
{
    static const JtSourceOps ops = {.refresh = refresh, .command = command, .free = free_local};
    g_autoptr(JtProcess) process = jt_process_open(pid, error);
    if (!process)
        return NULL;
    JtJvm *jvm = jt_jvm_open(process);
    if (!jvm)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "process %d (%s) is not a JVM; `jittop list` shows what can be watched", pid,
                            process->stat.name);
    g_autofree char *unique = jt_process_unique(process);
    Local *local = g_new0(Local, 1);
    local->source.ops = &ops;
    local->source.identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(g_get_host_name()),
        .pid = pid,
        .started = jt_process_start_time(process),
        .runtime = g_strdup(jvm->openj9 ? "openj9" : "hotspot"),
    };
    local->source.process = g_steal_pointer(&process);
    local->source.jvm = jvm;
    jt_jvm_refresh_counters(jvm);
    identify(local);
    return &local->source;
}
