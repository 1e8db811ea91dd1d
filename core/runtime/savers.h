/* The answer on profile savers: threads that wake now and then to write what a JIT has learnt. */
#pragma once

#include "core/runtime/answers.h"

/* What a saver has done since its process started. */
typedef struct {
    double wakeups, writes, hot_spikes, skipped_writes, failed_writes;
    double bytes_written, notifications, queries;
    double work, sleep; /* seconds */
} JtSaverCounts;

/* The counts as they were at one time. */
typedef struct {
    JtSaverCounts counts;
    guint number;          /* among the dumps of its process */
    const char *time_text; /* as the device wrote it */
    double time;           /* seconds, comparable within one device */
    double uptime;         /* of the process */
} JtSaverDump;

typedef struct {
    double serial; /* tells it from the target's others */
    const char *name;
    bool is_live;         /* `counts` holds; otherwise the dumps are all there is */
    JtSaverCounts counts; /* now */
    GArray *dumps;        /* of JtSaverDump, oldest first; or NULL */
    JtTable *jit;         /* of jt_jit_figure_schema, from the latest of those; or NULL */
    double waits;         /* of its thread so far. They are not wake-ups, but none means no wake-up */
    double period;        /* its least time between two passes */
    const char *knob;     /* which sets that */
} JtSaver;

typedef struct {
    JtBasis basis;
    GArray *list; /* of JtSaver */
} JtSavers;

/* An empty list that owns each saver's array of dumps. */
GArray *jt_savers_new(void);

enum { JT_FIGURE_VALUE, JT_FIGURE_UNIT, JT_FIGURE_NAME };
extern const JtSchema jt_jit_figure_schema;
