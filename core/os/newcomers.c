#include "core/os/newcomers.h"

#include "core/model/text.h"

#include <fcntl.h>
#include <math.h>

#define MOST_IDS 500

JtNewcomers jt_newcomers_open(void)
{
    return (JtNewcomers){.counter = open("/proc/sys/kernel/ns_last_pid", O_RDONLY | O_CLOEXEC), .last_id = NAN};
}

void jt_newcomers_close(JtNewcomers *newcomers)
{
    jt_close(&newcomers->counter);
}

static double read_last_id(const JtNewcomers *newcomers)
{
    char text[32] = "";
    return pread(newcomers->counter, text, sizeof text - 1, 0) > 0 ? jt_leading_number(text) : NAN;
}

/* 0 if the thread has ended. */
static pid_t process_of(pid_t thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", thread);
    g_autofree char *text = jt_read_at(AT_FDCWD, path, NULL);
    JtStatus status;
    return text && jt_status_parse(text, &status) ? status.leader : 0;
}

GArray *jt_newcomers_take(JtNewcomers *newcomers)
{
    double before = newcomers->last_id;
    newcomers->last_id = read_last_id(newcomers);
    double count = newcomers->last_id - before;
    if (!(count >= 0 && count <= MOST_IDS))
        return NULL;
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    pid_t previous = 0;
    for (int i = 1; i <= (int)count; i++) {
        pid_t pid = process_of((pid_t)before + i);
        if (pid && pid != previous)
            g_array_append_val(pids, pid);
        previous = pid;
    }
    return pids;
}
