/* When a call target's splits were made. A split has no time of its own. One that is read as it is written has the time
 * of its arrival, and of any other only the span between two timed lines is known. */
#pragma once

#include "core/model/activity.h"

typedef struct {
    double time, splits;
} JtSplitMark;

typedef struct {
    JtActivity *activity; /* the splits whose time is known to a few seconds */
    double waiting;       /* those whose span has not ended yet */
    double latest;        /* no split was made after this time; NAN if none is known */
    double vague_until;   /* the same for those that the activity lacks */
    /* Counts at times when they were known exactly. `older` is some seconds before `last`, where the log allows. */
    JtSplitMark older, newer, last;
} JtSplitPace;

JtSplitPace *jt_split_pace_new(void);
void jt_split_pace_free(JtSplitPace *pace);

/* A split that comes now. These two return whether a new bin of the activity has begun. */
bool jt_split_pace_add(JtSplitPace *pace, const JtClock *clock);
/* The waiting splits were made in the `seconds` before the clock's time. Either may be NAN. */
bool jt_split_pace_end_span(JtSplitPace *pace, const JtClock *clock, double seconds);
/* A split that was written earlier. Returns whether it is the first that waits. */
bool jt_split_pace_add_waiting(JtSplitPace *pace, const JtClock *clock);

/* Lately, or NAN. */
double jt_split_pace_rate(const JtSplitPace *pace, const JtClock *clock);
/* Whether it is certain that nothing was split lately. */
bool jt_split_pace_is_quiet(const JtSplitPace *pace, const JtClock *clock);
/* NULL if it is empty, or would leave splits out. */
char *jt_split_pace_timeline(const JtSplitPace *pace, const JtClock *clock);
