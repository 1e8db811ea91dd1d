/* The series of a page that a mapping selects, and their sums. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"

/* A series that a term selects. */
typedef struct {
    const JtMetric *metric;
    JtField field;
    double value; /* times the term's factor */
} JtPick;

/* The series of one row or process so far. One that is NaN or negative, as for no bound, makes its sum unknown. */
typedef struct {
    const JtMetric *first;
    double sums[JT_FIELDS];
    guint counts[JT_FIELDS];
} JtSums;

/* An empty list of JtPick, which borrow from the page. */
GArray *jt_picks_new(void);
void jt_picks_add(GArray *picks, const JtMapping *mapping, JtField field, const JtMetricPage *page);

void jt_sums_add(JtSums *sums, const JtPick *pick);
/* NAN where unknown. Only a capacity or what is free can be infinite. */
double jt_sums_value(const JtSums *sums, JtField field);
