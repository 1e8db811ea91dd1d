#include "core/os/urgency.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLICE_NS 100000

void jt_urgency_raise(JtUrgency urgency)
{
    struct sched_attr real_time = {.size = sizeof real_time, .sched_policy = SCHED_FIFO, .sched_priority = 1};
    if (urgency == JT_REAL_TIME && syscall(SYS_sched_setattr, 0, &real_time, 0) == 0)
        return;
    struct sched_attr own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) < 0 || own.sched_policy != SCHED_NORMAL)
        return;
    own.sched_runtime = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &own, 0);
}
