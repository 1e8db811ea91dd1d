/* JSON over HTTP to one server, on a connection that is kept. One thread uses it at a time. */
#pragma once

#include "core/model/json.h"
#include "core/net/access.h"
#include "core/os/io.h"

/* Of a reply, once it is unpacked. */
#define JT_HTTP_MAX_REPLY (32 << 20)
#define JT_HTTP_MAX_REDIRECTS 3

typedef struct JtHttp JtHttp;

typedef struct {
    int status;
    json_t *json; /* NULL if the body is not JSON */
    bool html;
    GString *body; /* NULL if there was no reply */
} JtHttpReply;

/* Reads the files of `access`, and does not connect yet. */
JtHttp *jt_http_new(const char *url, const JtAccess *access, GError **error);
void jt_http_free(JtHttp *http);

/* The URL without its password, query, fragment and last slash. */
const char *jt_http_base(const JtHttp *http);
/* "host:port" */
const char *jt_http_host(const JtHttp *http);
/* What follows '#', or NULL. */
const char *jt_http_fragment(const JtHttp *http);

/* A POST with a body, and a GET without. `route` follows the base. A reply of any status is a success. */
bool jt_http_call(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline, JtHttpReply *reply,
                  GError **error);
/* A GET that asks for these media types, and leaves the body unparsed. */
bool jt_http_get(JtHttp *http, const char *route, const char *accept, const JtDeadline *deadline, JtHttpReply *reply,
                 GError **error);
/* Says what is wrong with a reply that is not the JSON that was hoped for, and is false. */
bool jt_http_reject(const JtHttp *http, const JtHttpReply *reply, GError **error);
void jt_http_reply_clear(JtHttpReply *reply);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtHttp, jt_http_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtHttpReply, jt_http_reply_clear)
