/* Samples of running threads, counted by the interpreted method that they fell in. */
#pragma once

#include "core/runtime/jit_event.h"

/* Later methods count as one. */
#define JT_MOST_INTERPRETED 10000

/* A count has two parts: of the period under way, and of the one before. */
typedef struct {
    double now, before;
} JtRecent;

typedef struct {
    JtRecent samples;
    double bytecodes;
    bool too_large;
    bool was_compiled; /* some sample has been in its compiled code */
    char name[];
} JtInterpreted;

/* Starts zeroed. */
typedef struct {
    GHashTable *methods; /* of JtInterpreted, by name; or NULL */
    JtRecent interpreted, compiled, native;
} JtInterpreterCounts;

static inline double jt_recent_sum(JtRecent count)
{
    return count.now + count.before;
}

/* An event of weight 0 only lists its method. */
void jt_interpreter_counts_add(JtInterpreterCounts *counts, const JtJitEvent *event);
/* Begins a new period, and forgets the methods that have had no sample in the last. */
void jt_interpreter_counts_turn(JtInterpreterCounts *counts);
void jt_interpreter_counts_clear(JtInterpreterCounts *counts);
