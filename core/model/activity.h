/* When something has happened lately, and the verdicts that tell a storm from warm-up. */
#pragma once

#include "core/model/canvas.h"
#include "core/model/table.h"

#define JT_BINS 60
/* With nothing for this many bins, it has converged. */
#define JT_QUIET_BINS 30

/* The time of a target's events: its uptime while it runs, and the log's own time for a file. */
typedef struct {
    double now;    /* NAN while no event has had a time */
    double since;  /* when times began to be known */
    double bin;    /* seconds; a second, or the interval where events are timed as they arrive and that is longer */
    bool finished; /* no more will come */
} JtClock;

typedef struct {
    gint64 newest; /* the number of the newest bin */
    double first;  /* the time of its earliest event, which a backlog can put before the clock's `since` */
    float bins[JT_BINS];
} JtActivity;

/* Makes the activity if it is NULL, and passes over an event without a time. Returns whether it began a new bin. */
bool jt_activity_add(JtActivity **activity, const JtClock *clock, double time, double weight);

/* These take a NULL activity as a quiet one. */
double jt_activity_sum(const JtActivity *activity, const JtClock *clock, int bins);
/* Whether every bin is empty. */
bool jt_activity_has_lapsed(const JtActivity *activity, const JtClock *clock);
double jt_activity_rate(const JtActivity *activity, const JtClock *clock);
/* Whether all but one of the latest windows were active, and the newer ones hold at least half what the older do. */
bool jt_activity_persists(const JtActivity *activity, const JtClock *clock, int width, int windows);
bool jt_activity_is_quiet(const JtActivity *activity, const JtClock *clock);
/* The lower bar that keeps a storm a storm. */
bool jt_activity_goes_on(const JtActivity *activity, const JtClock *clock);
/* A sparkline of all the bins as text, or NULL if they are empty. */
char *jt_activity_timeline(const JtActivity *activity, const JtClock *clock);
/* Draws that, with a label. */
void jt_activity_draw(JtPen *pen, const char *timeline);

typedef enum { JT_CONVERGED, JT_WARMING, JT_CAPPED, JT_SUSPECT, JT_STORM } JtVerdict;

/* By JtVerdict. */
extern const JtWord jt_verdicts[];

/* The clock as it stood at an event, so that a storm in the middle of a log is seen. */
JtClock jt_clock_at(const JtClock *clock, double time);

/* When a row's verdict was made. One that is `at_rest` does not change as time passes. */
typedef struct {
    double at;
    bool finished, at_rest;
} JtJudged;

JtJudged jt_judged(const JtClock *clock, bool at_rest);
bool jt_judged_is_outdated(const JtJudged *judged, const JtClock *clock);

/* Whether a verdict, by its word, deserves an alert: a storm, or a suspect in a log that has ended. */
bool jt_verdict_alarms(const char *verdict, bool is_final);
