/* A flight recording counts every compile, but by default lists only the slow ones. So a storm can hide in it. */
#pragma once

#include "core/runtime/jit_event.h"

typedef struct {
    double time, total;
} JtTotalMark;

/* Starts zeroed. */
typedef struct {
    bool started;
    JtTotalMark first, older, newer, last;
    double listed;
    char caveat[256];
} JtUnlistedCompiles;

/* Takes an event of a recording. */
void jt_unlisted_compiles_add(JtUnlistedCompiles *compiles, const JtJitEvent *event);
/* NULL unless the JIT is busy at the recording's end, with compiles that are mostly not listed. */
const char *jt_unlisted_compiles_caveat(JtUnlistedCompiles *compiles);
