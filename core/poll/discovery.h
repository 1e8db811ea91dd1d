/* Finding targets: all on this host, or those that the user's words name. Nothing here signals a process. */
#pragma once

#include "core/poll/target.h"

typedef struct JtDiscovery JtDiscovery;

JtDiscovery *jt_discovery_new(const JtSettings *settings);
void jt_discovery_free(JtDiscovery *discovery);

/* The JtTargets that earlier scans have not returned, by pid. The array owns them. */
GPtrArray *jt_discovery_scan(JtDiscovery *discovery);

/* The JtTargets that a NULL-terminated list of TARGET arguments names, each once. Every one must name some. */
GPtrArray *jt_targets_resolve(char *const *names, const JtSettings *settings, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtDiscovery, jt_discovery_free)
