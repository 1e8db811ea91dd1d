#include "core/net/http.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/net/loopback.h"
#include "core/net/url.h"
#include "core/os/library.h"

#define CURL_DISABLE_TYPECHECK /* its macros would hide the functions */
#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#define CANCEL_CHECK_MS 100

/* clang-format off */
#define FUNCTIONS(F) \
    F(curl_easy_cleanup) F(curl_easy_getinfo) F(curl_easy_init) \
    F(curl_easy_setopt) F(curl_easy_strerror) F(curl_multi_add_handle) \
    F(curl_multi_cleanup) F(curl_multi_info_read) F(curl_multi_init) \
    F(curl_multi_perform) F(curl_multi_poll) F(curl_multi_remove_handle) \
    F(curl_slist_append) F(curl_slist_free_all)
/* clang-format on */
JT_LIBRARY(JT_SONAME_CURL, FUNCTIONS)

struct JtHttp {
    char *base, *host, *origin, *typed_route, *fragment, *ca_file;
    bool credentials;
    bool keeps_to_origin;
    GPtrArray *private_headers; /* the user's, for `origin` alone */
    CURL *easy;
    CURLM *multi;
    char complaint[CURL_ERROR_SIZE];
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
    if (!headers || !load_library(error))
        return NULL;
    JtHttp *http = g_new0(JtHttp, 1);
    http->easy = lib.curl_easy_init();
    http->multi = lib.curl_multi_init();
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
        .easy = lib.curl_easy_init(),
        .multi = lib.curl_multi_init(),
    };
    return copy;
}

void jt_http_free(JtHttp *http)
{
    lib.curl_easy_cleanup(http->easy);
    lib.curl_multi_cleanup(http->multi);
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

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *data)
{
    GString *body = data;
    if (body->len + count > JT_HTTP_MAX_REPLY)
        return 0;
    g_string_append_len(body, bytes, (gssize)count);
    return count;
}

static size_t receive_header(char *line, G_GNUC_UNUSED size_t one, size_t length, void *reply)
{
    jt_http_reply_take_header(reply, line, length);
    return length;
}

static void prepare(JtHttp *http, const char *url, const struct curl_slist *headers, const char *payload,
                    JtHttpReply *reply, GString *body)
{
    CURL *easy = http->easy;
    lib.curl_easy_setopt(easy, CURLOPT_URL, url);
    lib.curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    lib.curl_easy_setopt(easy, CURLOPT_POSTFIELDS, payload);
    lib.curl_easy_setopt(easy, CURLOPT_POST, (long)(payload != NULL));
    lib.curl_easy_setopt(easy, CURLOPT_USERAGENT, "jittop/" JT_VERSION);
    lib.curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    lib.curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    lib.curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, http->complaint);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEDATA, body);
    lib.curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
    lib.curl_easy_setopt(easy, CURLOPT_HEADERDATA, reply);
    /* A proxy's loopback is not ours, and it would be handed the token. */
    g_autoptr(GUri) uri = jt_url_parse(url);
    bool direct = !uri || jt_host_is_local(g_uri_get_host(uri));
    lib.curl_easy_setopt(easy, CURLOPT_PROXY, direct ? "" : NULL);
    if (http->ca_file)
        lib.curl_easy_setopt(easy, CURLOPT_CAINFO, http->ca_file);
}

static CURLcode transfer(JtHttp *http, const JtDeadline *deadline)
{
    int running = 1;
    int waiting = 0;
    lib.curl_multi_add_handle(http->multi, http->easy);
    while (lib.curl_multi_perform(http->multi, &running) == CURLM_OK && running && !jt_deadline_passed(deadline))
        lib.curl_multi_poll(http->multi, NULL, 0, CANCEL_CHECK_MS, NULL);
    const CURLMsg *message = lib.curl_multi_info_read(http->multi, &waiting);
    CURLcode code = message ? message->data.result : CURLE_OPERATION_TIMEDOUT;
    lib.curl_multi_remove_handle(http->multi, http->easy);
    return code;
}

static bool fail_transfer(JtHttp *http, CURLcode code, const char *url, const GString *body, GError **error)
{
    long cause = 0;
    lib.curl_easy_getinfo(http->easy, CURLINFO_OS_ERRNO, &cause);
    const char *complaint = *http->complaint ? http->complaint : lib.curl_easy_strerror(code);
    g_autoptr(GUri) uri = jt_url_parse(url);
    g_autofree char *origin = uri ? jt_url_origin(uri) : g_strdup(http->origin);
    const char *host = jt_after(origin, "://");
    bool plain = g_str_has_prefix(url, "http:");
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return jt_fail(error, JT_ERROR_TIMEOUT, "%s %s in time (--timeout)", host,
                       body->len ? "did not finish its reply" : "did not answer");
    case CURLE_WRITE_ERROR:
        return jt_fail(error, JT_ERROR_MALFORMED, "the reply of %s is larger than the limit of %dM", host,
                       JT_HTTP_MAX_REPLY >> 20);
    case CURLE_PARTIAL_FILE:
        return jt_fail(error, JT_ERROR_MALFORMED, "the reply of %s was cut short (%s)", host, complaint);
    case CURLE_COULDNT_CONNECT:
        return jt_fail(error, JT_ERROR_FAILED, "cannot connect to %s (%s); is the service running, and on that port?",
                       host, cause ? g_strerror((int)cause) : complaint);
    case CURLE_PEER_FAILED_VERIFICATION:
        return jt_fail(error, JT_ERROR_PERMISSION, "cannot trust %s (%s); --ca-file names a private authority", host,
                       complaint);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return jt_fail(error, JT_ERROR_FAILED, "%s: %s; does it speak %s instead?", host, complaint,
                       plain ? "https" : "http");
    default:
        return jt_fail(error, JT_ERROR_FAILED, "%s: %s", host, complaint);
    }
}

typedef struct {
    const char *route;
    const char *accept;
    const char *payload; /* NULL for a GET */
    const char *payload_type;
    bool names_origin; /* Jolokia's strict checking wants that, while a service's rules for CORS may refuse it */
} Call;

/* Where the last reply leads, or NULL. */
static GUri *redirection(JtHttp *http)
{
    const char *location = NULL;
    lib.curl_easy_getinfo(http->easy, CURLINFO_REDIRECT_URL, &location);
    return location ? jt_url_parse(location) : NULL;
}

/* A change is not repeated as a GET, and TLS is not given up. */
static bool may_follow(const JtHttp *http, const Call *call, long status, const char *origin)
{
    bool turns_into_get = call->payload && status != 307 && status != 308;
    bool gives_up_tls = g_str_has_prefix(http->origin, "https:") && !g_str_has_prefix(origin, "https:");
    bool strays = http->keeps_to_origin && !g_str_equal(origin, http->origin);
    return !turns_into_get && !gives_up_tls && !strays;
}

static struct curl_slist *add_header(struct curl_slist *list, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    return lib.curl_slist_append(list, line);
}

/* `private_headers` may be NULL. */
static struct curl_slist *list_headers(const JtHttp *http, const Call *call, const GPtrArray *private_headers)
{
    struct curl_slist *list = lib.curl_slist_append(NULL, "Expect:");
    if (!private_headers || !has_header(private_headers, "Accept:"))
        list = add_header(list, "Accept", call->accept);
    if (call->payload_type)
        list = add_header(list, "Content-Type", call->payload_type);
    if (call->names_origin && private_headers && !has_header(private_headers, "Origin:"))
        list = add_header(list, "Origin", http->origin);
    for (guint i = 0; private_headers && i < private_headers->len; i++)
        list = lib.curl_slist_append(list, private_headers->pdata[i]);
    return list;
}

static bool exchange(JtHttp *http, const Call *call, const JtDeadline *deadline, JtHttpReply *reply, GError **error)
{
    g_autofree char *url = g_strconcat(http->base, call->route, NULL);
    g_autoptr(GString) received = g_string_new(NULL);
    long status = 0;
    const GPtrArray *private_headers = http->private_headers;
    jt_http_reply_clear(reply);
    reply->asked_at = g_get_monotonic_time();
    for (int hop = 0; hop <= JT_HTTP_MAX_REDIRECTS; hop++) {
        struct curl_slist *headers = list_headers(http, call, private_headers);
        prepare(http, url, headers, call->payload, reply, g_string_truncate(received, 0));
        CURLcode code = transfer(http, deadline);
        lib.curl_slist_free_all(headers);
        if (code != CURLE_OK) {
            fail_transfer(http, code, url, received, error);
            if (reply->location)
                g_prefix_error(error, "%s redirects (HTTP %d) to %.200s: ", http->host, reply->redirect,
                               reply->location);
            return false;
        }
        lib.curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &status);
        g_autoptr(GUri) next = redirection(http);
        if (!next)
            break;
        if (!reply->redirect)
            reply->redirect = (int)status;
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
    jt_http_reply_finish(reply, (int)status, g_steal_pointer(&received));
    return true;
}

bool jt_http_call(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline, JtHttpReply *reply,
                  GError **error)
{
    g_autofree char *payload = body ? jt_json_line(body) : NULL;
    Call call = {
        .route = route, .accept = JT_JSON_TYPE, .payload = payload, .payload_type = JT_JSON_TYPE, .names_origin = true};
    if (!exchange(http, &call, deadline, reply, error))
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
