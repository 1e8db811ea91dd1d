/* The recent values of one target's `trend` columns, for sparklines. */
#pragma once

#include "core/model/table.h"

#define JT_HISTORY_LENGTH 120

typedef struct {
    int length;
    double values[JT_HISTORY_LENGTH]; /* oldest first; NAN where unknown */
} JtSeries;

typedef struct JtHistory JtHistory;

JtHistory *jt_history_new(void);
void jt_history_free(JtHistory *history);
/* Appends the JtTables of one sample, and forgets the rows that they no longer have. */
void jt_history_add(JtHistory *history, const GPtrArray *panes);
/* Never NULL: a row with no history gives an empty series, and so does a NULL history. */
const JtSeries *jt_history_series(const JtHistory *history, const JtRow *row, int column);

void jt_series_append(JtSeries *series, double value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtHistory, jt_history_free)
