/* How soon the calling thread gets a CPU when it wakes on a busy host. */
#pragma once

typedef enum {
    JT_PROMPT,    /* before threads that run for long, with no greater share of the CPU. Linux 6.12 and later heed it */
    JT_REAL_TIME, /* before all ordinary threads, where that is permitted; otherwise as JT_PROMPT */
} JtUrgency;

/* What the kernel refuses is left as it was. It makes system calls only. */
void jt_urgency_raise(JtUrgency urgency);
