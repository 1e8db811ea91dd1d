/* Two runs, and how their JDKs and flags differ. */
#pragma once

#include "core/model/pattern.h"
#include "plugins/diff/run.h"

/* A flag that one side has, and the other lacks or gives another value. */
typedef struct {
    JtSide side;
    const JtRow *row;   /* of that side's flags pane */
    JtPattern *methods; /* that it names, or NULL */
} JtOwnFlag;

typedef struct {
    JtRun *runs[JT_SIDES];
    GArray *own_flags;  /* of JtOwnFlag */
    bool is_same_setup; /* nothing shows that their JDKs or flags differ */
} JtPair;

/* Borrows two lists of JtSnapshots. */
JtPair *jt_pair_new(const GPtrArray *before, const GPtrArray *after);
void jt_pair_free(JtPair *pair);

static inline bool jt_pair_has_samples(const JtPair *pair)
{
    return pair->runs[JT_A]->samples > 0 && pair->runs[JT_B]->samples > 0;
}

/* A method's own samples, counted alike on both sides: with what was inlined into it, if either cannot tell. */
double jt_pair_samples_of(const JtPair *pair, const JtMethodFacts *method);

/* The first such flag that names a method, or NULL. */
const JtOwnFlag *jt_pair_flag_for(const JtPair *pair, const char *method);

/* `flag` names methods, or is NULL. */
bool jt_flag_is_about_inlining(const JtOwnFlag *flag);
/* A method fares worse with a flag that holds it back, and without one that inlines it. */
JtSide jt_flag_side_held_back(const JtOwnFlag *flag);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPair, jt_pair_free)
