/* Finds out what answers at a URL, with few requests. The reply that tells is also the first sample's. */
#pragma once

#include "core/target/service.h"

typedef struct {
    JtService *service;   /* NULL if it is still unknown */
    GPtrArray *snapshots; /* its first sample, or NULL after an error */
} JtFinding;

/* It may move the base of `http` to the root of the service that it finds. */
JtFinding jt_find_service(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled,
                          const JtDemand *demand, GError **error);
