/* The CPU that each thread of a process has used lately. Most threads sleep, so it reads only those that have been
 * busy, for as long as they explain the CPU of the whole process. */
#pragma once

#include "core/os/process.h"

/* "Lately" is the newest slices of time that cover this. A slice lasts a second, or from one update to the next. */
#define JT_METER_SECONDS 5
#define JT_METER_SLICES 7

typedef struct {
    pid_t id;
    pid_t inner_id; /* 0 until jt_metered_thread_inner_id has read it */
    JtStat stat;    /* as last read */
    bool ended;     /* it is kept for as long as it has CPU lately */
    double lately;  /* seconds of CPU */

    /* The rest is the meter's. */
    double used[JT_METER_SLICES];
    guint64 read_in; /* the number of that update */
} JtMeteredThread;

typedef struct {
    double began;
    double used;        /* by the process */
    double unexplained; /* of that, by the threads that were read, since all of them last were */
} JtMeterSlice;

/* Starts zeroed. */
typedef struct {
    GHashTable *threads;    /* of JtMeteredThread, by id */
    double seconds;         /* how long "lately" is; NAN after the first update */
    double lately, total;   /* seconds of the whole process's CPU */
    guint64 oldest, newest; /* the numbers of those slices. The first update is slice 0, which takes no time */
    guint64 version;        /* moves when the CPU of the process or of a thread does, or the list of threads */

    /* The rest is the meter's. */
    JtMeterSlice slices[JT_METER_SLICES];
    double unexplained; /* as in a slice, but of all slices, also those that are past */
    guint64 updates;
    double updated_at, surveyed_at;
    int surveyed_threads;
} JtThreadMeter;

/* The process's own `stat` must be of this look. `watched` has the ids, of pid_t, of threads that are read whenever the
 * process has run. `now` is in seconds. */
void jt_thread_meter_update(JtThreadMeter *meter, const JtProcess *process, const GArray *watched, double now);
void jt_thread_meter_clear(JtThreadMeter *meter);

/* Its id as its process sees it, or 0 if it ended before that was read. */
pid_t jt_metered_thread_inner_id(JtMeteredThread *thread, const JtProcess *process);
