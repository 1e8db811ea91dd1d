/* A JVM that is known only by its metrics. They can show a fault or a warm-up, but never that it is not the JIT. */
#pragma once

#include "plugins/overview/findings.h"
#include "plugins/overview/sight.h"

/* What no metrics show, and the way out, as a clause. */
#define JT_UNSEEN_IN_METRICS                                                                                           \
    "metrics do not show running compiles, recompiles or interpreted code; run jittop on its host"

/* Adds a note if its JIT is busy. */
void jt_add_metrics_notes(GArray *findings, const JtSight *sight);
/* Such as "its code cache is 8% full and its JIT is busy", or NULL if they show neither. */
char *jt_describe_by_metrics(const JtSight *sight);
