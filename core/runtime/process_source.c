#include "core/runtime/process_source.h"

static bool refresh(JtSource *source, GError **error)
{
    return jt_process_refresh(source->process, error);
}

static void free_source(JtSource *source)
{
    jt_process_free(source->process);
    g_free(source);
}

JtSource *jt_process_source_open(pid_t pid, GError **error)
{
    static const JtSourceOps ops = {.refresh = refresh, .free = free_source};
    JtProcess *process = jt_process_open(pid, error);
    if (!process)
        return NULL;
    JtSource *source = g_new(JtSource, 1);
    *source = (JtSource){.ops = &ops, .identity = {.pid = pid}, .state = JT_TARGET_LIVE, .process = process};
    return source;
}

void jt_process_source_identify(JtSource *source)
{
    JtIdentity *identity = &source->identity;
    g_autofree char *unique = jt_process_unique(source->process);
    identity->id = jt_identity_digest(unique);
    identity->host = g_strdup(g_get_host_name());
    identity->started = jt_process_start_time(source->process);
    if (!identity->name)
        identity->name = g_strdup(source->process->stat.name);
}
