/* The code heaps, rings and savers that a mapping makes of a page. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"

/* One mapping gives no more rows than this. */
#define JT_MOST_MAPPED_ROWS 2000

/* One code heap, ring or saver. */
typedef struct {
    char *key;                /* unique among its mapping's rows, and the same on every page */
    char *label_values;       /* what tells it from those, with blanks between; it may be empty */
    double values[JT_FIELDS]; /* NAN where unknown. Only a capacity or what is free can be infinite */
    guint most_series;        /* that were added up for one value */
} JtMappedRow;

/* Of JtMappedRow. *left_out, unless NULL, is set if there were too many. */
GArray *jt_mapping_rows(const JtMapping *mapping, const JtMetricPage *page, bool *left_out);
/* What a mapping names that the page lacks, though it has others of its series: most likely a misspelling. Otherwise
 * NULL. A counter may rightly be missing until it first counts. */
char *jt_mapping_find_lack(const JtMapping *mapping, const JtMetricPage *page);
