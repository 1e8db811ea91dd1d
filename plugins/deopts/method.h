/* One row's recompiles and traps, and the verdict on them. docs/storms.md gives the rules. */
#pragma once

#include "core/model/activity.h"
#include "core/model/tally.h"
#include "core/runtime/jit_event.h"
#include "plugins/deopts/call_target.h"
#include "plugins/deopts/namesakes.h"

typedef struct {
    JtEntry entry; /* its key is the name, and for Truffle a newline and the instance */
    JtNamesakes namesakes;
    double compiles, recompiles, traps, failures;
    double reported;                         /* the JVM's own count of recompiles, by name */
    double invalidations, own_invalidations; /* as logs told of them, and as the JVM counts them */
    double since_barred;                     /* recompiles; C1 can go on when C2 has given up */
    double traps_since_compile;              /* of those that leave the code in place */
    double bci;                              /* of the latest trap, if there are any */
    bool passed_level;                       /* one method of this name has, in one episode */
    double past_level_at;                    /* the time of its latest recompile past the level */
    bool has_long_history;                   /* a call target had passed it before jittop looked */
    bool sampled;
    bool missed_traps; /* the latest stuck trap came after a gap in the sample */
    bool barred;
    bool abandoned; /* it was barred for being deoptimised too often */
    bool recompile_storm, trap_storm, had_storm;
    JtActivity *recompiling;
    JtActivity *stuck;     /* traps that bring no recompile */
    JtCallTarget *truffle; /* NULL for a Java method */
    JtTop *reasons;
    JtJudged judged;
} JtDeoptMethod;

/* `level` is how many recompiles it takes to be a storm. */
void jt_deopt_add(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock, double level);
JtVerdict jt_deopt_judge(JtDeoptMethod *method, const JtClock *clock, double level);
double jt_deopt_recompiles(const JtDeoptMethod *method);
double jt_deopt_invalidations(const JtDeoptMethod *method);
void jt_deopt_clear(void *method);
