/* The JVMs that a Prometheus knows, each with its row of `targets` and its alerts. */
#pragma once

#include "core/collect/settings.h"
#include "core/metrics/selector.h"
#include "core/target/prometheus/api.h"

typedef enum {
    JT_FROM_JITTOP,  /* Prometheus scrapes a `jittop serve` that watches it */
    JT_FROM_SERVICE, /* Prometheus scrapes the JVM's own page */
} JtListedKind;

typedef struct {
    JtListedKind kind;
    char *instance; /* Prometheus's label: untrusted, and never an address to connect to */
    char *matchers; /* for the braces of a query: they select its series alone, and each has a comma after it */
    /* It is `closed`. For JT_FROM_JITTOP its id is the one that its server gives it. */
    JtSnapshot *snapshot;
} JtListedJvm;

/* Of JtListedJvm *, the worst first, from a number of queries that does not depend on their number. It may be empty.
 * `selector` may be NULL. */
GPtrArray *jt_prometheus_list(const JtPrometheus *prometheus, const JtSelector *selector, const JtSettings *settings,
                              const JtDeadline *deadline, GError **error);

/* Gives each alert of a new list, which is not shared yet, the `since` that it had in the list before. */
void jt_listed_keep_alert_times(GPtrArray *jvms, const GPtrArray *before);
