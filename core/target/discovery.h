/* Finding the targets on this host. Nothing here signals a process. */
#pragma once

#include "core/target/target.h"

typedef struct JtDiscovery JtDiscovery;

JtDiscovery *jt_discovery_new(const JtSettings *settings);
void jt_discovery_free(JtDiscovery *discovery);

/* The JtTargets that earlier scans have not returned, by pid. The array owns them. */
GPtrArray *jt_discovery_scan(JtDiscovery *discovery);
/* The same for some pids, of pid_t, as if there were no other process. */
GPtrArray *jt_discovery_scan_among(JtDiscovery *discovery, const GArray *pids);
/* The same between two scans: what is known of the other processes is kept. */
GPtrArray *jt_discovery_glance(JtDiscovery *discovery, const GArray *pids);

/* Whether a target's name has one of these parts, in any letter case. The list may be NULL. */
bool jt_identity_is_followed(const JtIdentity *identity, const GPtrArray *parts);

/* An empty array that owns JtTargets. */
GPtrArray *jt_targets_new(void);

/* How many targets the last scan did not return, because jittop was near its limit of open files. A later scan returns
 * them once there is room. The first scan that leaves any out gives a notice. */
guint jt_discovery_left_out(const JtDiscovery *discovery);
char *jt_discovery_describe_left_out(guint count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtDiscovery, jt_discovery_free)
