/* An HTTP reply, and the words for one that is not what was hoped for. */
#pragma once

#include "core/model/error.h"
#include "core/model/json.h"

#define JT_JSON_TYPE "application/json"
/* What a request for a page of metrics accepts. */
#define JT_PAGE_TYPES "text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.5,*/*;q=0.1"

typedef enum {
    JT_NO_CREDENTIALS,
    JT_CREDENTIALS_SENT,
    JT_CREDENTIALS_WITHHELD, /* from another origin, after a redirect */
} JtCredentials;

/* Starts zeroed. */
typedef struct {
    int status;
    json_t *json; /* NULL if the body is not JSON */
    bool html;
    GString *body;       /* NULL if there was no reply */
    char *type;          /* its Content-Type in lower case, or NULL */
    bool is_framed;      /* it told its length, so a cut would have been noticed */
    bool wants_password; /* it asks for Basic authentication */
    int redirect;        /* the status of the first redirect on the way, or 0 */
    char *location;      /* then where the last one led, without its query */
    gint64 asked_at;     /* g_get_monotonic_time() */
    JtCredentials credentials;
} JtHttpReply;

/* These two build it. A status line begins the headers anew. It takes over the body. */
void jt_http_reply_take_header(JtHttpReply *reply, const char *line, size_t length);
void jt_http_reply_finish(JtHttpReply *reply, int status, GString *body);
/* Sets `json`, for a reply to a request that may as well have brought a large page. */
void jt_http_reply_parse_small_json(JtHttpReply *reply);
void jt_http_reply_clear(JtHttpReply *reply);

bool jt_http_reply_has_type(const JtHttpReply *reply, const char *part);

/* What follows the URL in a message: "answered HTTP 404 with HTML". */
char *jt_http_reply_describe(const JtHttpReply *reply);
/* NULL if the reply suggests none but another URL. */
const char *jt_http_reply_way_out(const JtHttpReply *reply);
JtErrorCode jt_http_reply_code(const JtHttpReply *reply);
/* Those three as an error. It is false. */
bool jt_http_reply_reject(const JtHttpReply *reply, const char *url, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtHttpReply, jt_http_reply_clear)
