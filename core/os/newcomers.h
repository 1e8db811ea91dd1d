/* The processes that have just started, or have started a thread. The kernel hands out ids in order, so finding them
 * costs next to nothing while none does, however many processes there are. */
#pragma once

#include "core/os/process.h"

typedef struct {
    int counter; /* the kernel's last id */
    double last_id;
} JtNewcomers;

JtNewcomers jt_newcomers_open(void);
void jt_newcomers_close(JtNewcomers *newcomers);

/* Their pids since the last call, of pid_t. NULL if it cannot tell, or they are so many that a scan costs less. It can
 * miss a thread that is being made at that instant. */
GArray *jt_newcomers_take(JtNewcomers *newcomers);
