#include "core/net/http.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/net/url.h"

#include <string.h>

struct JtHttp {
    char *base, *host, *origin, *typed_route, *fragment, *ca_file;
    bool credentials;
    bool keeps_to_origin;
    GPtrArray *private_headers; /* the user's, for `origin` alone */
    JtConnection *connection;
};

static bool has_header(const GPtrArray *headers, const char *start)
{
    for (guint i = 0; i < headers->len; i++)
        if (g_ascii_strncasecmp(headers->pdata[i], start, strlen(start)) == 0)
            return true;
    return false;
}

static void set_headers(JtHttp *http, GPtrArray *own, const char *userinfo)
{
    if (userinfo && !has_header(own, "Authorization:")) {
        g_autofree char *encoded = g_base64_encode((const guchar *)userinfo, strlen(userinfo));
        g_ptr_array_add(own, g_strconcat("Authorization: Basic ", encoded, NULL));
    }
    http->credentials = has_header(own, "Authorization:");
    http->private_headers = g_ptr_array_ref(own);
}

JtHttp *jt_http_new(const char *url, const JtAccess *access, GError **error)
{
    g_autofree char *before_fragment = g_strndup(url, strcspn(url, "#"));
    g_autoptr(GUri) uri = jt_url_parse(before_fragment);
    if (!uri)
        return jt_fail_null(error, JT_ERROR_USAGE, "a URL looks like http://host:7878 or https://host:8080/metrics");
    if (access->ca_file && !g_file_test(access->ca_file, G_FILE_TEST_IS_REGULAR))
        return jt_fail_null(error, JT_ERROR_FAILED, "the CA file %s is not there", access->ca_file);
    g_autoptr(GPtrArray) headers = jt_access_headers(access, error);
    JtConnection *connection = headers ? jt_connection_new(access->ca_file, error) : NULL;
    if (!connection)
        return NULL;
    JtHttp *http = g_new0(JtHttp, 1);
    http->connection = connection;
    http->origin = jt_url_origin(uri);
    http->host = g_strdup(strstr(http->origin, "://") + strlen("://"));
    g_autofree char *path = jt_url_path(uri);
    jt_http_set_path(http, path);
    const char *query = g_uri_get_query(uri);
    const char *last_slash = *path ? g_uri_get_path(uri) + strlen(path) : "";
    http->typed_route = g_strconcat(last_slash, query ? "?" : NULL, query, NULL);
    http->fragment = jt_url_fragment(url);
    http->ca_file = g_strdup(access->ca_file);
    set_headers(http, headers, g_uri_get_userinfo(uri));
    return http;
}

JtHttp *jt_http_copy(const JtHttp *http)
{
    JtHttp *copy = g_new(JtHttp, 1);
    *copy = (JtHttp){
        .base = g_strdup(http->base),
        .host = g_strdup(http->host),
        .origin = g_strdup(http->origin),
        .typed_route = g_strdup(http->typed_route),
        .fragment = g_strdup(http->fragment),
        .ca_file = g_strdup(http->ca_file),
        .credentials = http->credentials,
        .keeps_to_origin = http->keeps_to_origin,
        .private_headers = g_ptr_array_ref(http->private_headers),
        .connection = jt_connection_new(http->ca_file, NULL), /* libcurl is loaded by now */
    };
    return copy;
}

void jt_http_free(JtHttp *http)
{
    jt_connection_free(http->connection);
    g_ptr_array_unref(http->private_headers);
    g_free(http->base);
    g_free(http->host);
    g_free(http->origin);
    g_free(http->typed_route);
    g_free(http->fragment);
    g_free(http->ca_file);
    g_free(http);
}

const char *jt_http_base(const JtHttp *http)
{
    return http->base;
}

const char *jt_http_path(const JtHttp *http)
{
    return http->base + strlen(http->origin);
}

void jt_http_set_path(JtHttp *http, const char *path)
{
    g_free(http->base);
    http->base = g_strconcat(http->origin, path, NULL);
}

const char *jt_http_typed_route(const JtHttp *http)
{
    return http->typed_route;
}

void jt_http_allow_other_origins(JtHttp *http, bool allowed)
{
    http->keeps_to_origin = !allowed;
}

bool jt_http_has_password(const JtHttp *http)
{
    return has_header(http->private_headers, "Authorization: Basic ");
}

const char *jt_http_origin(const JtHttp *http)
{
    return http->origin;
}

const char *jt_http_host(const JtHttp *http)
{
    return http->host;
}

const char *jt_http_fragment(const JtHttp *http)
{
    return http->fragment;
}

typedef struct {
    const char *route;
    const char *accept;
    const char *payload; /* NULL for a GET */
    const char *payload_type;
    bool names_origin; /* Jolokia's strict checking wants that, while a service's rules for CORS may refuse it */
} Call;

/* A change is not repeated as a GET, and TLS is not given up. */
static bool may_follow(const JtHttp *http, const Call *call, int status, const char *origin)
{
    bool turns_into_get = call->payload && status != 307 && status != 308;
    bool gives_up_tls = g_str_has_prefix(http->origin, "https:") && !g_str_has_prefix(origin, "https:");
    bool strays = http->keeps_to_origin && !g_str_equal(origin, http->origin);
    return !turns_into_get && !gives_up_tls && !strays;
}

static void add_header(GPtrArray *list, const char *name, const char *value)
{
    g_ptr_array_add(list, g_strconcat(name, ": ", value, NULL));
}

/* `private_headers` may be NULL. */
static GPtrArray *list_headers(const JtHttp *http, const Call *call, const GPtrArray *private_headers)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(list, g_strdup("Expect:"));
    if (!private_headers || !has_header(private_headers, "Accept:"))
        add_header(list, "Accept", call->accept);
    if (call->payload_type)
        add_header(list, "Content-Type", call->payload_type);
    if (call->names_origin && private_headers && !has_header(private_headers, "Origin:"))
        add_header(list, "Origin", http->origin);
    for (guint i = 0; private_headers && i < private_headers->len; i++)
        g_ptr_array_add(list, g_strdup(private_headers->pdata[i]));
    return list;
}

static bool exchange(JtHttp *http, const Call *call, const JtDeadline *deadline, JtHttpReply *reply, GError **error)
{
    g_autofree char *url = g_strconcat(http->base, call->route, NULL);
    g_autoptr(GString) received = g_string_new(NULL);
    int status = 0;
    const GPtrArray *private_headers = http->private_headers;
    jt_http_reply_clear(reply);
    reply->asked_at = g_get_monotonic_time();
    for (int hop = 0; hop <= JT_HTTP_MAX_REDIRECTS; hop++) {
        g_autoptr(GPtrArray) headers = list_headers(http, call, private_headers);
        JtTransfer transfer = {
            .url = url,
            .headers = headers,
            .payload = call->payload,
            .reply = reply,
            .body = g_string_truncate(received, 0),
        };
        if (!jt_connection_transfer(http->connection, &transfer, deadline, error)) {
            if (reply->location)
                g_prefix_error(error, "%s redirects (HTTP %d) to %.200s: ", http->host, reply->redirect,
                               reply->location);
            return false;
        }
        status = transfer.status;
        g_autoptr(GUri) next = transfer.location ? jt_url_parse(transfer.location) : NULL;
        if (!next)
            break;
        if (!reply->redirect)
            reply->redirect = status;
        g_free(reply->location);
        reply->location = g_uri_to_string_partial(next, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
        g_autofree char *origin = jt_url_origin(next);
        if (!may_follow(http, call, status, origin))
            break;
        if (!g_str_equal(origin, http->origin))
            private_headers = NULL;
        g_free(url);
        url = g_uri_to_string_partial(next, G_URI_HIDE_USERINFO);
    }
    if (http->credentials)
        reply->credentials = private_headers ? JT_CREDENTIALS_SENT : JT_CREDENTIALS_WITHHELD;
    jt_http_reply_finish(reply, status, g_steal_pointer(&received));
    return true;
}

bool jt_http_call_unparsed(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline,
                           JtHttpReply *reply, GError **error)
{
    g_autofree char *payload = body ? jt_json_line(body) : NULL;
    Call call = {
        .route = route, .accept = JT_JSON_TYPE, .payload = payload, .payload_type = JT_JSON_TYPE, .names_origin = true};
    return exchange(http, &call, deadline, reply, error);
}

bool jt_http_call(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline, JtHttpReply *reply,
                  GError **error)
{
    if (!jt_http_call_unparsed(http, route, body, deadline, reply, error))
        return false;
    reply->json = jt_json_parse(reply->body->str, reply->body->len, NULL);
    return true;
}

bool jt_http_get(JtHttp *http, const char *route, const char *accept, const JtDeadline *deadline, JtHttpReply *reply,
                 GError **error)
{
    return exchange(http, &(Call){.route = route, .accept = accept}, deadline, reply, error);
}

bool jt_http_post_form(JtHttp *http, const char *route, const char *form, const JtDeadline *deadline,
                       JtHttpReply *reply, GError **error)
{
    Call call = {
        .route = route, .accept = JT_JSON_TYPE, .payload = form, .payload_type = "application/x-www-form-urlencoded"};
    return exchange(http, &call, deadline, reply, error);
}

bool jt_http_reject(const JtHttp *http, const JtHttpReply *reply, GError **error)
{
    return jt_http_reply_reject(reply, http->base, error);
}
