/* Which JVMs Prometheus has seen, and whether it still sees them. */
#pragma once

#include "core/target/prometheus/listing/inquiry.h"

/* From best to worst, as a source of figures. */
typedef enum {
    JT_PRESENT,
    JT_UNREADABLE, /* its `jittop serve` is scraped, but cannot read it */
    JT_LATE,       /* its samples have stopped, and no `up` says why */
    JT_DOWN,       /* its scrape fails */
    JT_ENDED,      /* its page no longer has it, or its target has been removed */
} JtPresence;

typedef struct {
    JtMetric series; /* its labels */
    JtPresence presence;
    double sampled; /* its latest sample's time on Prometheus's clock; NAN if that is no longer current */
    double age;     /* of that sample, in seconds */
} JtSighting;

/* Of JtSighting, from three queries at most. `markers` select series that only a JVM has; each ends in braces, whose
 * matchers have a comma after them. `own_labels` are those labels of theirs that do not tell one JVM from another, with
 * commas between them. */
GArray *jt_find_sightings(JtInquiry *inquiry, const GPtrArray *markers, const char *own_labels, GError **error);
