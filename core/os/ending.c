#include "core/os/ending.h"

#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* The kernel's `struct pidfd_info`, which older headers lack. */
typedef struct {
    guint64 mask, cgroup;
    guint32 ids[11];
    gint32 status;
} PidInfo;

#define GET_PID_INFO _IOWR(0xFF, 11, PidInfo)
#define HAS_STATUS (1U << 3)
/* In `stat`, after the name. */
#define STATUS_FIELD 50

int jt_ending_watch(const JtProcess *process)
{
    return (int)syscall(SYS_pidfd_open, process->pid, 0);
}

/* These two give what wait(2) would, or -1. */

static int status_before_wait(const JtProcess *process)
{
    g_autofree char *stat = jt_read_at(process->directory, "stat", NULL);
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int field = 0; at && field < STATUS_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? (int)strtol(at, NULL, 10) : -1;
}

static int status_after_wait(int watch)
{
    PidInfo info = {.mask = HAS_STATUS};
    return ioctl(watch, GET_PID_INFO, &info) == 0 && info.mask & HAS_STATUS ? info.status : -1;
}

JtEnding jt_ending_read(const JtProcess *process, int watch)
{
    int status = status_before_wait(process);
    if (status < 0)
        status = status_after_wait(watch);
    if (status < 0)
        return JT_ENDING_UNKNOWN;
    if (WIFEXITED(status))
        return WEXITSTATUS(status) == 1 ? JT_ENDING_FAILED : JT_ENDING_ORDERLY;
    int number = WTERMSIG(status);
    if (number == SIGKILL)
        return JT_ENDING_KILLED;
    return number == SIGTERM || number == SIGINT || number == SIGHUP ? JT_ENDING_ORDERLY : JT_ENDING_FAILED;
}
