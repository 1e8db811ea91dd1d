/* One method's recompiles and traps, and the verdict on them. docs/storms.md gives the rules. */
#pragma once

#include "core/model/activity.h"
#include "core/model/tally.h"
#include "core/runtime/jit_event.h"

#define JT_VARIANTS 8

typedef struct {
    JtEntry entry;                 /* its key is the name, and for Truffle a newline and the instance */
    guint32 variants[JT_VARIANTS]; /* the tiers, overloads and loops that have been compiled */
    guint variant_count;
    double compiles, repeats[2], repeats_seen; /* repeats are of the lower tiers and of the top one */
    double reported;                           /* the JVM's own count of recompiles */
    double episode, worst_episode;             /* recompiles without a minute's rest */
    double traps, invalidations, failures;
    double since_barred; /* recompiles; C1 can go on when C2 has given up */
    double bci;          /* of the latest trap, if there are any */
    bool trapped;        /* since the latest compile */
    bool truffle, estimated, barred;
    bool recompile_storm, trap_storm, had_storm;
    JtActivity *recompiling;
    JtActivity *stuck; /* traps at one place that bring no recompile */
    JtTop *reasons;
    JtJudged judged;
} JtDeoptMethod;

/* `level` is how many recompiles it takes to be a storm. */
void jt_deopt_add(JtDeoptMethod *method, const JtJitEvent *event, const JtClock *clock, double level);
JtVerdict jt_deopt_judge(JtDeoptMethod *method, const JtClock *clock, double level);
double jt_deopt_recompiles(const JtDeoptMethod *method);
void jt_deopt_clear(void *method);
