/* One JVM's series as Prometheus has stored them, with a page for each scrape. */
#pragma once

#include "core/metrics/page.h"
#include "core/target/prometheus/api.h"

typedef struct {
    double time;        /* seconds since 1970, on Prometheus's clock */
    JtMetricPage *page; /* whoever takes it leaves NULL here */
} JtScrape;

/* The time on Prometheus's clock. */
bool jt_prometheus_now(const JtPrometheus *prometheus, const JtDeadline *deadline, double *now, GError **error);

/* Of JtScrape, oldest first, and perhaps none. `series` is a selector. Of the scrapes in the last `seconds`, it gives
 * the `most` latest that came later than `after`. */
GArray *jt_scrapes_fetch(const JtPrometheus *prometheus, const char *series, double seconds, double after, guint most,
                         const JtDeadline *deadline, GError **error);
