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

/* A compile is blamed for a lack of headroom only if it has itself grown this much. */
#define JT_BLAMED_GROWTH (32 << 20)

/* Of the two levels that concern a compile alone. */
JtGuardCause jt_levels_passed_by(const JtGuardLevels *levels, const JtCompile *compile);
/* Whether it would be the likely cause if its process were killed now. */
bool jt_compile_is_dangerous(const JtCompile *compile, double headroom);
/* Such as "512M of growth, or 5m of CPU". NULL if all are off. */
char *jt_levels_describe(const JtGuardLevels *levels);
