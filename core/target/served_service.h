/* `jittop serve` as a service. It adds the user's thresholds to the server's alerts, and at its end it switches off
 * what it has switched on. */
#pragma once

#include "core/target/service.h"

/* It does not connect yet. */
JtService *jt_served_service_new(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled);
/* A sample that keeps the last reply, so that the caller can tell what else the server might be. */
GPtrArray *jt_served_service_try(JtService *service, const JtDemand *demand, const JtDeadline *deadline,
                                 JtHttpReply *reply, GError **error);

/* Whether a reply, good or bad, is that of `jittop serve`. */
bool jt_served_recognise(const JtHttp *http, const JtHttpReply *reply);
/* Whether a URL's path is that of the snapshots themselves, and not of their server. */
bool jt_served_is_document(const char *path);
