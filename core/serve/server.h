/* Carries the routes over HTTP or HTTPS, with a thread for each connection. */
#pragma once

#include "core/serve/routes.h"

#define JT_DEFAULT_LISTEN "127.0.0.1:7878"
#define JT_IDLE_SECONDS 30

typedef struct {
    const char *address;           /* HOST:PORT, :PORT or PORT; port 0 takes a free one */
    const char *certificate, *key; /* PEM files, or NULL */
    bool plain_anywhere;           /* plain HTTP may leave loopback */
} JtListening;

typedef struct JtServer JtServer;

/* Checks the address and the files, and binds the socket. */
JtServer *jt_server_new(const JtListening *listening, GError **error);
/* The routes must outlive the server. */
bool jt_server_start(JtServer *server, const JtRoutes *routes, GError **error);
/* Call it about once a second: it closes the connections that are slow to show a token, and logs that. */
void jt_server_tidy(JtServer *server);
const char *jt_server_url(const JtServer *server);
/* Waits for the requests that are under way. */
void jt_server_free(JtServer *server);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtServer, jt_server_free)
