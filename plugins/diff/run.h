/* What one side of a comparison tells of each method, gathered from its panes. */
#pragma once

#include "core/model/snapshot.h"

typedef enum { JT_A, JT_B, JT_SIDES } JtSide;

/* What the best compiler did with the calls of one method from one caller. */
typedef struct {
    char *caller; /* "" where the source does not tell */
    bool inlined;
    const char *refusal; /* its reason, or NULL */
    bool forbidden;      /* by a compile command */
} JtCallFacts;

/* Overloads and processes are added up. */
typedef struct {
    /* Samples, as in the profile pane. */
    double self, total, own_frame, other_frame;
    double interpreted, in_c1;
    const char *host; /* that it was inlined into, or NULL */

    double tier, code_size; /* 0 if unknown */
    const char *barred;     /* why it does not get the best compiler, or NULL */
    double traps;
    bool traps_estimated;
    GHashTable *calls; /* of JtCallFacts, by caller; or NULL */
} JtMethodFacts;

/* It borrows from the snapshots. */
typedef struct {
    const GPtrArray *snapshots;
    const JtSnapshot *main; /* the process with the most samples, which speaks for the run */
    GHashTable *methods;    /* of JtMethodFacts, by stable name */
    double samples, interpreted;
    bool shallow; /* its samples do not tell what was inlined, but do tell the tier */
    bool knows_traps;
} JtRun;

JtRun *jt_run_new(const GPtrArray *snapshots);
void jt_run_free(JtRun *run);

/* All zeros for a method that the run does not know. */
const JtMethodFacts *jt_run_method(const JtRun *run, const char *name);
/* A pane of its main process, or NULL if that has no data. */
const JtTable *jt_run_pane(const JtRun *run, const JtSchema *schema);

static inline JtSide jt_other_side(JtSide side)
{
    return side == JT_A ? JT_B : JT_A;
}

static inline const char *jt_side_name(JtSide side)
{
    return side == JT_A ? "A" : "B";
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRun, jt_run_free)
