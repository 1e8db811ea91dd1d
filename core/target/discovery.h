/* Finding the targets on this host. Nothing here signals a process. */
#pragma once

#include "core/target/target.h"

typedef struct JtDiscovery JtDiscovery;

JtDiscovery *jt_discovery_new(const JtSettings *settings);
void jt_discovery_free(JtDiscovery *discovery);

/* The JtTargets that earlier scans have not returned, by pid. The array owns them. */
GPtrArray *jt_discovery_scan(JtDiscovery *discovery);

/* An empty array that owns JtTargets. */
GPtrArray *jt_targets_new(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtDiscovery, jt_discovery_free)
