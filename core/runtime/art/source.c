#include "core/runtime/art/source.h"

static void free_source(JtSource *source)
{
    g_free(source);
}

JtSource *jt_art_source_new(const JtArtProcess *process, const JtSource *file)
{
    static const JtSourceOps ops = {.runtime = JT_ART, .free = free_source};
    g_autofree char *unique = g_strdup_printf("%s %d %s", file->identity.id, process->pid, process->name);
    JtIdentity identity = {
        .id = jt_identity_digest(unique),
        .pid = process->pid,
        .name = g_strdup(process->name),
        .runtime = g_strdup(JT_ART),
    };
    JtArtSource *art = g_new(JtArtSource, 1);
    *art = (JtArtSource){
        .source = {.ops = &ops, .identity = identity, .state = JT_TARGET_FILE},
        .process = process,
        .saver_waits = NAN,
    };
    return &art->source;
}
