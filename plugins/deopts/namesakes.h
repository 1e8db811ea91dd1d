/* The methods behind one row: its overloads, and those of other classes or runs that share its name. Each has its own
 * compiles, so that the first compile of one is never taken for a recompile of another. */
#pragma once

#include "core/runtime/jit_event.h"

#define JT_VARIANTS 8
#define JT_CLASS_COUNTS 4

typedef struct {
    guint64 identity;
    guint32 variants[JT_VARIANTS]; /* the tiers, overloads and loops that have been compiled */
    guint variant_count, compiles;
    guint lead[2];        /* repeats of the lower tiers and of the top one, beyond those of the other */
    guint episode;        /* recompiles without a minute's rest */
    double recompiled_at; /* the time of the latest of those */
    /* Only for an origin that merges a call target's copies. */
    guint losses; /* times that code was lost, which no compile has followed yet */
    guint fresh;  /* compiles that followed no loss */
    double lost_at;
} JtNamesake;

/* Starts zeroed. */
typedef struct {
    JtNamesake *recent; /* the latest first */
    guint recent_count, room;
    guint run; /* of those */
    struct {
        guint32 key; /* of an origin and a signature, since each of either meets the same classes again */
        guint32 count;
    } classes[JT_CLASS_COUNTS];
} JtNamesakes;

/* The method of that event's identity, which is valid until the next call. Only a few are remembered. */
JtNamesake *jt_namesakes_touch(JtNamesakes *namesakes, const JtJitEvent *event);
/* Takes a compile of that method, and returns whether it is a recompile. */
bool jt_namesake_add_compile(JtNamesake *namesake, const JtJitEvent *event);
/* Takes an invalidation or a deopt from an origin that merges copies. */
void jt_namesake_add_loss(JtNamesake *namesake, const JtJitEvent *event);
/* About how many copies such an origin has merged in it, each of which may be recompiled once in warm-up. Else 0. */
double jt_namesake_copies(const JtNamesake *namesake);

/* How many of those that are remembered have been compiled, and the compiles of the busiest. */
guint jt_namesakes_compiled(const JtNamesakes *namesakes, guint *most_compiles);

/* Takes any event, repeated or not. */
void jt_namesakes_count_class(JtNamesakes *namesakes, const JtJitEvent *event);
/* How many classes are known to share the name. */
guint jt_namesakes_classes(const JtNamesakes *namesakes);
void jt_namesakes_clear(JtNamesakes *namesakes);
