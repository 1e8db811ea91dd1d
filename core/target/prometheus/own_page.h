/* Turns a scrape of a service back into the page that the service has served. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"

/* A page with the mapped series. A label that Prometheus has renamed has its own name again. One that all series have
 * alike, as those that Prometheus adds, is left out unless a mapping reads it, since it would be in each row's name. */
JtMetricPage *jt_own_page_new(const JtMetricPage *scraped, const JtMappings *mappings);
