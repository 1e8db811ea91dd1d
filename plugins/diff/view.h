/* One method of a pair of runs, seen from the side where it may fare worse. */
#pragma once

#include "plugins/diff/pair.h"

#define JT_TOP_TIER 4
/* A method is hot from this share of all samples on, if that is so many. */
#define JT_HOT 0.01
#define JT_FEWEST_HOT_SAMPLES 3

typedef struct {
    const JtPair *pair;
    const JtRun *run, *other_run;
    const JtMethodFacts *here, *there;
    double least_errors; /* the standard errors by which a share must differ */
} JtSideView;

static inline double jt_share_here(const JtSideView *view, double samples)
{
    return samples / view->run->samples;
}

static inline double jt_share_there(const JtSideView *view, double samples)
{
    return samples / view->other_run->samples;
}

/* The larger share of the samples that either side has in the method's code, wherever that was inlined. */
static inline double jt_heat(const JtSideView *view)
{
    double here = view->here->own_frame + view->here->other_frame;
    double there = view->there->own_frame + view->there->other_frame;
    if (here + there < JT_FEWEST_HOT_SAMPLES)
        return 0;
    return fmax(jt_share_here(view, here), jt_share_there(view, there));
}
