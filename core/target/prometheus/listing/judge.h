/* Makes an entry of the list from what Prometheus has of a JVM's own page. The plugins and their rules run on it just
 * as they would on the page, so the list and the opened JVM agree. */
#pragma once

#include "core/target/prometheus/listing/fetch.h"
#include "core/target/prometheus/listing/sightings.h"

typedef struct {
    JtFetched fetched; /* first, so that a table of these is one of places */
    const JtSighting *sighting;
    char *id;
    char *host;
    const char *gap; /* static: why its rules cannot all be run, or NULL */
    bool is_suspect; /* its rings and savers are among its readings */
} JtServiceJvm;

JtSnapshot *jt_judge_service(const JtInquiry *inquiry, const JtServiceJvm *jvm);
