/* A process's io_uring queues, from /proc/PID/fdinfo. */
#pragma once

#include "core/os/process.h"

typedef struct {
    double capacity;
    guint32 head, tail; /* they wrap */
} JtUringQueue;

typedef struct {
    JtUringQueue submissions, completions;
} JtUring;

typedef enum {
    JT_URING_READ,
    JT_URING_BUSY, /* the kernel prints figures only if it can take the ring's lock at once */
    JT_URING_OLD_KERNEL,
    JT_URING_CLOSED,
} JtUringState;

/* The descriptors that are rings, of int. */
GArray *jt_uring_descriptors(const JtProcess *process);
bool jt_uring_parse(const char *fdinfo, JtUring *ring);
JtUringState jt_uring_read(const JtProcess *process, int descriptor, JtUring *ring);
