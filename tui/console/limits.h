/* The user's thresholds as rows, beside a target's ceilings. */
#pragma once

#include "core/collect/settings.h"

/* Starts zeroed. */
typedef struct {
    JtTable *table;
    /* What that was made from. */
    JtTable *own; /* the target's pane, or NULL */
    GArray *thresholds;
} JtLimitsTable;

/* `own` with a row for each threshold. It may be NULL, and so is the result if there are none. */
const JtTable *jt_limits_table(JtLimitsTable *limits, const JtSettings *settings, const JtPlugin *plugin,
                               const JtTable *own);
void jt_limits_table_clear(JtLimitsTable *limits);
/* Whether the row, which may be NULL, is one of those. */
bool jt_limits_threshold_of(const JtSettings *settings, const JtRow *row, JtThreshold *threshold);
