/* The client's side of docs/serve.md: snapshots and actions from `jittop serve`, or from any program like it. */
#pragma once

#include "core/net/http.h"
#include "core/target/target.h"

#define JT_SNAPSHOT_ROUTE "/v1/snapshot"
#define JT_ACTIONS_ROUTE "/v1/actions"

typedef struct {
    JtHttp *http;
    const char *route; /* from its base to the snapshots */
    const JtSettings *settings;
    double timeout; /* the server's own --timeout; 0 or NAN unless it has told */
} JtServed;

/* The targets that the URL names, at least one. `known` is the list that it gave before, or NULL.
 * `reply` keeps the last reply, so that the caller can tell what else the server might be. */
GPtrArray *jt_served_sample(const JtServed *served, const JtDemand *demand, const GPtrArray *known,
                            const JtDeadline *deadline, JtHttpReply *reply, GError **error);
bool jt_served_act(const JtServed *served, const JtRequest *request, const atomic_bool *cancelled, JtOutcome *outcome,
                   GError **error);
