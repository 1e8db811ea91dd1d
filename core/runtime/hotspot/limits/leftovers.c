#include "core/runtime/hotspot/limits/leftovers.h"

#include "core/os/sandbox.h"

bool jt_leftovers_sweep(JtLink *link)
{
    const JtProcess *process = jt_link_process(link);
    bool has_directives = jt_target_file_exists(process, JT_DIRECTIVES_FILE);
    if (!has_directives && !jt_target_file_exists(process, JT_CEILINGS_LOCK))
        return true;
    JtDeadline at_once = jt_deadline(0, NULL);
    g_autoptr(JtTargetFile) lock = jt_target_file_lock(process, JT_CEILINGS_LOCK, &at_once, NULL);
    if (!lock || !has_directives)
        return true;
    /* The JVM takes requests in order, so after an answer none is left that would read the file. */
    g_autofree char *answer = jt_link_run(link, "VM.version", NULL);
    if (answer)
        jt_target_file_remove(process, JT_DIRECTIVES_FILE);
    return answer != NULL;
}
