/* HTTP to one server, on a connection that is kept. One thread uses it at a time. */
#pragma once

#include "core/net/access.h"
#include "core/net/connection.h"
#include "core/net/reply.h"
#include "core/os/io.h"

#define JT_HTTP_MAX_REDIRECTS 3

typedef struct JtHttp JtHttp;

/* Reads the files of `access`, and does not connect yet. */
JtHttp *jt_http_new(const char *url, const JtAccess *access, GError **error);
/* The same server and credentials on a connection of its own, for another thread. */
JtHttp *jt_http_copy(const JtHttp *http);
void jt_http_free(JtHttp *http);

/* The URL without its password, query, fragment and last slash. */
const char *jt_http_base(const JtHttp *http);
/* The base's path: "", or it starts with a slash. */
const char *jt_http_path(const JtHttp *http);
/* Gives the base another path, which must not point into it. */
void jt_http_set_path(JtHttp *http, const char *path);
/* The route that makes the URL as it was typed: its last slash and its query, which may hold a secret. */
const char *jt_http_typed_route(const JtHttp *http);
/* "scheme://host:port" */
const char *jt_http_origin(const JtHttp *http);
/* "host:port" */
const char *jt_http_host(const JtHttp *http);
/* What follows '#', or NULL. Its %XX are decoded, unless a quote shows that nobody has encoded it. */
const char *jt_http_fragment(const JtHttp *http);

/* A POST with a body, and a GET without. `route` follows the base. A reply of any status is a success.
 * After a failure, the reply still tells of a redirect. */
bool jt_http_call(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline, JtHttpReply *reply,
                  GError **error);
/* The same, but it leaves the reply's `json` to the caller. */
bool jt_http_call_unparsed(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline,
                           JtHttpReply *reply, GError **error);
/* A GET that asks for these media types, and leaves the body unparsed. */
bool jt_http_get(JtHttp *http, const char *route, const char *accept, const JtDeadline *deadline, JtHttpReply *reply,
                 GError **error);
/* A POST of an encoded form, which asks for JSON and leaves the body unparsed. */
bool jt_http_post_form(JtHttp *http, const char *route, const char *form, const JtDeadline *deadline,
                       JtHttpReply *reply, GError **error);
/* From now on a redirect to another origin is, or is not, followed. At first it is. */
void jt_http_allow_other_origins(JtHttp *http, bool allowed);

bool jt_http_has_password(const JtHttp *http);
/* Says what is wrong with a reply that is not what was hoped for, and is false. */
bool jt_http_reject(const JtHttp *http, const JtHttpReply *reply, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtHttp, jt_http_free)
