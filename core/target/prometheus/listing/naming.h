/* Tells JVMs apart by their labels. A job and an instance are not always enough: clusters behind one Prometheus reuse
 * addresses, and a collector serves many JVMs' series as its own. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/target/prometheus/listing/sightings.h"

/* The labels of a page's series that say nothing of whose page it is, with commas between them. */
char *jt_labels_within_page(const JtMappings *mappings);

/* `job`, `instance`, and each label in which two of these JtSightings with both alike differ. The texts are borrowed,
 * and the array ends with NULL. */
GPtrArray *jt_telling_labels(const GArray *sightings);

/* The same for two scrapes of one process, if it says when it started. `start` may be NAN. */
char *jt_service_id(const JtMetric *series, double start);
/* Its instance, with what else tells it from others there. */
char *jt_service_host(const JtMetric *series, const char *const *telling_labels);
