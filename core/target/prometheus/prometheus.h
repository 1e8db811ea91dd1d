/* A Prometheus server as a fleet: it lists the JVMs that Prometheus knows, and opens the ones that are asked for. */
#pragma once

#include "core/target/service.h"

/* `route` leads from the base of `http` to the server's root, where /api/v1 lies. The URL's fragment is a selector of
 * labels if it holds '=', and else picks among the JVMs as it does among a server's. One that leaves a single JVM opens
 * it. It does not connect yet. */
JtService *jt_prometheus_service_new(JtHttp *http, const char *route, const JtSettings *settings,
                                     const atomic_bool *cancelled, GError **error);
