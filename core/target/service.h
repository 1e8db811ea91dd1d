/* What has turned out to answer at a URL: `jittop serve`, a runtime's agent or a Prometheus. Unlike a target's, its
 * sample can fail, and remote.c deals with that. It borrows the JtHttp that it was made with. */
#pragma once

#include "core/net/http.h"
#include "core/target/target.h"

typedef struct JtService JtService;

typedef struct {
    /* JtSnapshots, at least one, with their alerts. JT_ERROR_NOT_FOUND says that those of before have ended. */
    GPtrArray *(*sample)(JtService *service, const JtDemand *demand, JtMoment now, const JtDeadline *deadline,
                         GError **error);
    bool (*act)(JtService *service, const JtRequest *request, JtOutcome *outcome, GError **error);
    void (*free)(JtService *service);
} JtServiceOps;

struct JtService {
    const JtServiceOps *ops;
    JtHttp *http;
    const JtSettings *settings;
    const atomic_bool *cancelled; /* its target's */
};

static inline void jt_service_free(JtService *service)
{
    service->ops->free(service);
}
