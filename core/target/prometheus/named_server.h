/* Finds the `jittop serve` behind one of Prometheus's `instance` labels among the URLs of the configuration's groups.
 *
 * Whoever can write a series chooses its labels, so a label is only ever compared. What is contacted is the URL as the
 * configuration spells it, with the credentials of its group and of [remote]. Those of the command line were given for
 * Prometheus, and stay out of it. */
#pragma once

#include "core/collect/settings.h"
#include "core/net/http.h"

/* A client for the target `id` of that server, which has not connected yet. The error is JT_ERROR_NOT_FOUND if the
 * configuration does not name the server. The URL of `prometheus` itself does not count. */
JtHttp *jt_named_server_http(const JtSettings *settings, const JtHttp *prometheus, const char *instance, const char *id,
                             GError **error);

/* What the user can do about JT_ERROR_NOT_FOUND. */
char *jt_named_server_advice(const char *instance);
