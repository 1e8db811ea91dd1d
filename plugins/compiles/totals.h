/* The compiles pane's sums, for the panes that need it. */
#pragma once

#include "core/collect/sample.h"

typedef struct {
    double queued;
    double growth; /* of the running compiles together: the most that was seen since the last sample */
} JtCompileTotals;

/* Each is NAN where it is unknown. */
JtCompileTotals jt_compile_totals(JtSample *sample);
