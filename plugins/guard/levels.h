/* When the guard stops a compile. NAN switches a level off. */
#pragma once

#include "core/runtime/sentry.h"

typedef struct {
    double compile_memory; /* bytes that one compile has grown by */
    double compile_time;   /* seconds of CPU that it has used */
    double headroom;       /* bytes that its cgroup has left */
} JtGuardLevels;

#define JT_USUAL_GUARD_LEVELS                                                                                          \
    {                                                                                                                  \
        .compile_memory = 512 << 20, .compile_time = 5 * 60, .headroom = 64 << 20                                      \
    }

/* The level that a compile has passed. */
typedef enum { JT_NO_CAUSE, JT_BY_COMPILE_MEMORY, JT_BY_COMPILE_TIME, JT_BY_HEADROOM } JtGuardCause;
