/* What each route of docs/serve.md answers. It knows nothing of sockets. */
#pragma once

#include "core/serve/hub.h"
#include "core/serve/tokens.h"

#define JT_MAX_BODY (64 << 10)
#define JT_MAX_NESTING 16

typedef struct {
    JtHub *hub;
    const JtSettings *settings;
    JtTokens tokens;
    bool allow_changes;
    int metrics_top;
    void (*log)(const char *line);                                     /* called from any thread */
    void (*append_metrics)(const JtSettings *settings, GString *text); /* those that no snapshot has; or NULL */
} JtRoutes;

typedef struct {
    const char *method, *path, *authorization;
    const char *peer;
    GPtrArray *query; /* of char *: name, value, name, value... */
    GString *body;
    bool too_large;
} JtCall;

typedef struct {
    unsigned status;
    const char *type;
    const char *allow; /* the method to use, for a 405 */
    GString *body;
} JtResponse;

/* Decides by the headers alone, so that a stranger's body is never read. If false, *refusal is the answer. */
bool jt_routes_admit(const JtRoutes *routes, const JtCall *call, JtResponse *refusal);
JtResponse jt_routes_answer(const JtRoutes *routes, const JtCall *call);
