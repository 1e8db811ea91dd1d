#include "core/os/capabilities.h"

#include <errno.h>
#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LACKING(name)                                                                                                  \
    [CAP_##name] =                                                                                                     \
        "jittop runs as root, but without CAP_" #name "; grant it that, as `docker run --cap-add " #name "` does"

static const char *const causes[] = {
    LACKING(CHOWN),  LACKING(DAC_OVERRIDE), LACKING(DAC_READ_SEARCH), LACKING(KILL),
    LACKING(SETGID), LACKING(SETUID),       LACKING(SYS_PTRACE),
};

bool jt_is_root_without(int capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (geteuid() != 0 || syscall(SYS_capget, &header, sets) < 0)
        return false;
    return !(sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

const char *jt_cause_needing(int error_number, int capability)
{
    g_assert(capability < (int)G_N_ELEMENTS(causes) && causes[capability]);
    bool is_denied = error_number == EPERM || error_number == EACCES;
    return is_denied && jt_is_root_without(capability) ? causes[capability] : g_strerror(error_number);
}
