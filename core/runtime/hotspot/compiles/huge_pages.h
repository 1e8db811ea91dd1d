/* With transparent huge pages always on, a fault brings a small page or a huge one, and the kernel does not say which.
 * This finds how many of one thread's faults must have been huge, whatever the other threads did. */
#pragma once

#include "core/os/process.h"

/* What happened in a whole process between two looks. */
typedef struct {
    double small_page, huge_page; /* bytes; the second is 0 where none is to be expected */
    double growth;                /* of its anonymous memory */
    double faults;                /* of all its threads, in a span that covers that growth and any thread's faults */
    double collapses;             /* huge pages that the kernel made with no fault, in any process */
} JtPaging;

/* A lower bound on the bytes that so many faults of one thread have brought. */
double jt_paging_bytes(const JtPaging *paging, double faults);

/* Starts zeroed. */
typedef struct {
    bool looked;
    double huge_page;
    double anonymous, faults, collapses; /* at the last look */
} JtPagingMeter;

/* Call it after the threads have been read, with the process's `stat` from before that. `small_page` is NAN under a
 * kernel that counts no faults. */
JtPaging jt_paging_measure(JtPagingMeter *meter, const JtProcess *process, const JtStat *before);
