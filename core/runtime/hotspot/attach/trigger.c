#include "core/runtime/hotspot/attach/trigger.h"

#include "core/os/sandbox.h"

#include <errno.h>

static char *trigger_name(const JtProcess *process)
{
    return g_strdup_printf(".attach_pid%d", process->status.inner_pid);
}

static bool has_fresh_trigger(const JtProcess *process, int directory, const char *name)
{
    g_auto(JtFd) trigger = jt_sandbox_entry(process, directory, name, S_IFREG);
    struct stat about;
    if (trigger < 0 || fstat(trigger, &about) < 0)
        return false;
    gint64 written = about.st_mtim.tv_sec * G_USEC_PER_SEC + about.st_mtim.tv_nsec / 1000;
    return written >= jt_process_start_time(process);
}

/* The JDK's own tools put theirs in the working directory. */
char *jt_trigger_find_outstanding(const JtProcess *process, int tmp)
{
    g_autofree char *name = trigger_name(process);
    if (has_fresh_trigger(process, tmp, name))
        return g_build_filename(jt_sandbox_tmp_path(process), name, NULL);
    g_auto(JtFd) working = jt_sandbox_resolve(process, ".");
    if (has_fresh_trigger(process, working, name))
        return g_strdup_printf("/proc/%d/cwd/%s", process->pid, name);
    return NULL;
}

bool jt_trigger_create(const JtProcess *process, int tmp, GError **error)
{
    g_autofree char *name = trigger_name(process);
    jt_sandbox_remove(process, tmp, name, S_IFREG);
    g_auto(JtFd) trigger = jt_sandbox_create(process, tmp, name);
    return trigger >= 0 || jt_fail(error, JT_ERROR_FAILED, "cannot create the JVM's %s/%s, which attaching needs: %s",
                                   jt_sandbox_tmp_path(process), name, jt_sandbox_creation_failure(errno));
}

void jt_trigger_remove(const JtProcess *process, int tmp)
{
    g_autofree char *name = trigger_name(process);
    jt_sandbox_remove(process, tmp, name, S_IFREG);
}
