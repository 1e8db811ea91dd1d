/* The JVMs that a Prometheus knows, each with its row of `targets` and its alerts. */
#pragma once

#include "core/collect/settings.h"
#include "core/metrics/selector.h"
#include "core/target/prometheus/api.h"
#include "core/target/prometheus/listing/listed_jvm.h"

/* Of JtListedJvm *, the worst first, from a number of queries that does not depend on their number. It may be empty.
 * `selector` may be NULL. */
GPtrArray *jt_prometheus_list(const JtPrometheus *prometheus, const JtSelector *selector, const JtSettings *settings,
                              const JtDeadline *deadline, GError **error);

/* Gives each alert of a new list, which is not shared yet, the `since` that it had in the list before. */
void jt_listed_keep_alert_times(GPtrArray *jvms, const GPtrArray *before);
