/* What Prometheus has given of one JVM's page, and the pages that can be made again from that. It takes far less
 * memory than they do. */
#pragma once

#include "core/metrics/page.h"

/* The time between the two pages. It is long enough for every pane's rates, a saver's too. */
#define JT_PAGES_APART_SECONDS 120

typedef enum {
    JT_GAUGE,
    JT_COUNTER,
    JT_COUNTER_RATE, /* of the JT_COUNTER with the same name and labels. Without that, it is of a series that has ended
                      */
    JT_BARE_RATE,    /* of a counter whose total has not been asked for */
} JtReadingRole;

typedef struct {
    JtMetric metric; /* it owns `labels`, but not their texts. */
    JtReadingRole role;
} JtSeriesReading;

/* Of JtSeriesReading. */
GArray *jt_readings_new(void);

typedef struct {
    JtMetricPage *now;
    JtMetricPage *earlier; /* as it would have been JT_PAGES_APART_SECONDS before, at the present rates */
} JtPagePair;

/* It reorders the readings. The caller frees the pages. */
JtPagePair jt_readings_make_pages(GArray *readings);
