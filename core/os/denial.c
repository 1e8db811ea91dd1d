#include "core/os/denial.h"

#include "core/model/text.h"
#include "core/os/capabilities.h"

#include <errno.h>
#include <fcntl.h>

static guint64 own_capabilities(void)
{
    JtStatus own = {0};
    g_autofree char *text = jt_read_at(AT_FDCWD, "/proc/self/status", NULL);
    if (text)
        jt_status_parse(text, &own);
    return own.capabilities;
}

enum { ANCESTORS_ONLY = 1, ADMINISTRATORS_ONLY = 2, NOBODY = 3 };

static double yama_scope(void)
{
    g_autofree char *setting = jt_read_at(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", NULL);
    return jt_leading_number(setting);
}

static bool may_trace_any(void)
{
    return own_capabilities() & (guint64)1 << CAP_SYS_PTRACE;
}

bool jt_needs_leave_to_trace(void)
{
    return yama_scope() == ANCESTORS_ONLY && !may_trace_any();
}

/* The causes come in the order of the kernel's checks, which ptrace(2) lists. */
bool jt_fail_denied(const JtProcess *process, GError **error)
{
    const JtStatus *status = &process->status;
    guint64 own = own_capabilities();
    bool may_trace = may_trace_any();
    if (geteuid() == 0 && !may_trace)
        return jt_fail(error, JT_ERROR_PERMISSION, "no permission: %s", jt_cause_needing(EPERM, CAP_SYS_PTRACE));
    if (status->uid != 0 && jt_is_root_without(CAP_DAC_READ_SEARCH) && jt_is_root_without(CAP_DAC_OVERRIDE))
        return jt_fail(error, JT_ERROR_PERMISSION, "no permission: %s", jt_cause_needing(EACCES, CAP_DAC_READ_SEARCH));
    if (!may_trace && geteuid() != status->uid) {
        g_autofree char *user = jt_process_user(process);
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "no permission: the process belongs to %s; run jittop as that user or as root", user);
    }
    if (!may_trace && getegid() != status->gid)
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "no permission: the process runs in group %u; run jittop with that group or as root",
                       status->gid);
    if (!may_trace && status->capabilities & ~own)
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "no permission: the process holds a capability, such as that to bind a low port, which hides it "
                       "even from its own user; run jittop as root");
    return jt_fail(error, JT_ERROR_PERMISSION,
                   "no permission: the kernel guards the process, as it does after a change of user, or under SELinux "
                   "or AppArmor; %s",
                   geteuid() == 0 ? "the kernel's audit log may say more" : "run jittop as root");
}

bool jt_fail_memory_denied(const JtProcess *process, GError **error)
{
    double scope = yama_scope();
    bool may_trace = may_trace_any();
    if (scope == NOBODY)
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "kernel.yama.ptrace_scope is 3, which closes it to everyone until the next boot");
    if ((scope == ANCESTORS_ONLY || scope == ADMINISTRATORS_ONLY) && !may_trace && geteuid() != 0)
        return jt_fail(error, JT_ERROR_PERMISSION,
                       "kernel.yama.ptrace_scope is %.0f; run jittop as root, or with CAP_SYS_PTRACE", scope);
    return jt_fail_denied(process, error);
}
