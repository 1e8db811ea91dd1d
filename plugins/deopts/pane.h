/* The deopts pane's columns. */
#pragma once

#include "core/model/table.h"

enum {
    JT_DEOPTS_DEOPTS,
    JT_DEOPTS_COUNT,
    JT_DEOPTS_TRAPS,
    JT_DEOPTS_RATE,
    JT_DEOPTS_VERDICT,
    JT_DEOPTS_TIMELINE,
    JT_DEOPTS_REASON,
    JT_DEOPTS_BCI,
    JT_DEOPTS_COMPILES,
    JT_DEOPTS_CAP,
    JT_DEOPTS_INVALIDATIONS,
    JT_DEOPTS_FAILURES,
    JT_DEOPTS_STORM,
    JT_DEOPTS_COMPILER,
    JT_DEOPTS_INSTANCE,
    JT_DEOPTS_ESTIMATED,
    JT_DEOPTS_FINAL,
    JT_DEOPTS_CLASSES,
    JT_DEOPTS_ABANDONED,
    JT_DEOPTS_CALL_TARGETS,
    JT_DEOPTS_BUSIEST,
    JT_DEOPTS_GIVEN_UP,
    JT_DEOPTS_SOURCE,
    JT_DEOPTS_NOTE,
    JT_DEOPTS_METHOD,
};

/* Whether a row is of a Truffle call target, and not of a Java method. */
static inline bool jt_deopts_is_call_target(const JtRow *row)
{
    return !jt_row_is_null(row, JT_DEOPTS_COMPILER);
}
