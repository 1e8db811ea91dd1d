/* What a snapshot shows of a target, gathered once for the notes and the verdict. It borrows from the snapshot. */
#pragma once

#include "core/model/snapshot.h"

typedef struct {
    const JtSnapshot *snapshot;
    const JtRow *target; /* its row of `targets`, or NULL */
    bool has_ended;
    bool is_file;        /* a log, a dump or a flight recording, and no recording of jittop's */
    bool is_by_metrics;  /* only its metrics are known */
    bool is_running_jvm; /* or was one; a JVM's file is not */
    const char *is;      /* "is", or "was" once it has ended */

    /* In cores. NAN where the threads are not known. */
    double cpu, application_cpu, compiler_cpu, gc_cpu, vm_cpu;
    double calm; /* as in `targets` */

    double rss;
    const JtRow *largest_area, *growing_area; /* of the memory pane, or NULL */

    /* Of the interpreter pane. The shares are NAN while there are too few samples. */
    double samples, interpreted_share, native_share;
} JtSight;

JtSight jt_sight_of(const JtSnapshot *snapshot);

/* The pane if its rows hold: now or, for a target that has ended, at the last look. Otherwise NULL. */
const JtTable *jt_sight_pane(const JtSight *sight, const JtSchema *schema);

/* The CPU of threads that ended before they could be read. */
double jt_sight_short_lived_cpu(const JtSight *sight);

bool jt_sight_jit_is_busy(const JtSight *sight);
/* Whether more than its JIT and its collector is at work. */
bool jt_sight_program_is_busy(const JtSight *sight);
/* Whether collecting garbage is much of what it does. */
bool jt_sight_gc_is_busy(const JtSight *sight);
/* The flag that keeps a busy program from C2, or NULL. Truffle's own compiler does not need C2. */
const JtRow *jt_sight_c2_switch(const JtSight *sight);
/* Whether the row stands for many things, as "(other threads)" does. */
bool jt_row_is_remainder(const JtRow *row);
