/* Fetches what the mappings read of many JVMs' pages, in three queries at most. Prometheus adds up what they do not
 * tell apart, and leaves out the labels that they do not need. */
#pragma once

#include "core/target/prometheus/listing/inquiry.h"
#include "core/target/prometheus/listing/readings.h"
#include "core/target/prometheus/listing/terms.h"

typedef enum {
    JT_FETCH_IDENTITY, /* as it last was */
    JT_FETCH_PROCESS,  /* with its code heaps */
    JT_FETCH_ALL,
} JtFetch;

/* Where one JVM's go. */
typedef struct {
    const JtMetric *series; /* the labels that all of its series have */
    GArray *readings;
    double start; /* the figure that says when it started, as it was served; NAN without one */
} JtFetched;

/* The places are in a table, by the jt_labels_key of the scope's labels. Series of other JVMs are passed over. */
bool jt_fetch_readings(JtInquiry *inquiry, JtFetch fetch, const JtScope *scope, GHashTable *places, GError **error);
