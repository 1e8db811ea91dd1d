#include "core/net/http.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/net/loopback.h"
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
    char *base, *host, *origin, *fragment, *ca_file;
    bool credentials;
    GPtrArray *private_headers; /* the user's, for `origin` alone */
    CURL *easy;
    CURLM *multi;
    char complaint[CURL_ERROR_SIZE];
};

static GUri *parse_url(const char *url)
{
    GUri *uri =
        g_uri_parse(url, G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (uri && g_uri_get_host(uri) && *g_uri_get_host(uri) && g_str_has_prefix(g_uri_get_scheme(uri), "http"))
        return uri;
    g_clear_pointer(&uri, g_uri_unref);
    return NULL;
}

static char *origin_of(GUri *uri)
{
    int usual = g_str_equal(g_uri_get_scheme(uri), "https") ? 443 : 80;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int port = g_uri_get_port(uri) == usual ? -1 : g_uri_get_port(uri);
    return g_uri_join(0, g_uri_get_scheme(uri), NULL, host, port, "", NULL, NULL);
}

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
    if (!has_header(own, "Origin:")) /* Jolokia's strict checking wants one */
        g_ptr_array_add(own, g_strconcat("Origin: ", http->origin, NULL));
    http->private_headers = g_ptr_array_ref(own);
}

JtHttp *jt_http_new(const char *url, const JtAccess *access, GError **error)
{
    g_autoptr(GUri) uri = parse_url(url);
    if (!uri)
        return jt_fail_null(error, JT_ERROR_USAGE, "a URL looks like http://host:7878 or https://host:8778/jolokia");
    if (access->ca_file && !g_file_test(access->ca_file, G_FILE_TEST_IS_REGULAR))
        return jt_fail_null(error, JT_ERROR_FAILED, "the CA file %s is not there", access->ca_file);
    g_autoptr(GPtrArray) headers = jt_access_headers(access, error);
    if (!headers || !load_library(error))
        return NULL;
    JtHttp *http = g_new0(JtHttp, 1);
    http->easy = lib.curl_easy_init();
    http->multi = lib.curl_multi_init();
    http->origin = origin_of(uri);
    http->host = g_strdup(strstr(http->origin, "://") + strlen("://"));
    http->base = g_strconcat(http->origin, g_uri_get_path(uri), NULL);
    for (char *end = strchr(http->base, '\0'); end[-1] == '/';)
        *--end = '\0';
    const char *fragment = g_uri_get_fragment(uri);
    if (fragment && *fragment)
        http->fragment = g_strdup(fragment);
    http->ca_file = g_strdup(access->ca_file);
    set_headers(http, headers, g_uri_get_userinfo(uri));
    return http;
}

void jt_http_free(JtHttp *http)
{
    lib.curl_easy_cleanup(http->easy);
    lib.curl_multi_cleanup(http->multi);
    g_ptr_array_unref(http->private_headers);
    g_free(http->base);
    g_free(http->host);
    g_free(http->origin);
    g_free(http->fragment);
    g_free(http->ca_file);
    g_free(http);
}

const char *jt_http_base(const JtHttp *http)
{
    return http->base;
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

static void prepare(JtHttp *http, const char *url, const struct curl_slist *headers, const char *payload, GString *body)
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
    /* A proxy's loopback is not ours, and it would be handed the token. */
    g_autoptr(GUri) uri = parse_url(url);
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
    bool plain = g_str_has_prefix(url, "http:");
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return jt_fail(error, JT_ERROR_TIMEOUT, "%s %s in time (--timeout)", http->host,
                       body->len ? "did not finish its reply" : "did not answer");
    case CURLE_WRITE_ERROR:
        return jt_fail(error, JT_ERROR_MALFORMED, "the reply of %s is larger than the limit of %dM", http->host,
                       JT_HTTP_MAX_REPLY >> 20);
    case CURLE_COULDNT_CONNECT:
        return jt_fail(error, JT_ERROR_FAILED, "cannot connect to %s (%s); is `jittop serve` or Jolokia running there?",
                       http->host, cause ? g_strerror((int)cause) : complaint);
    case CURLE_PEER_FAILED_VERIFICATION:
        return jt_fail(error, JT_ERROR_PERMISSION, "cannot trust %s (%s); --ca-file names a private authority",
                       http->host, complaint);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return jt_fail(error, JT_ERROR_FAILED, "%s: %s; does it speak %s instead?", http->host, complaint,
                       plain ? "https" : "http");
    default:
        return jt_fail(error, JT_ERROR_FAILED, "%s: %s", http->host, complaint);
    }
}

/* Where the last reply leads, or NULL. A change is not repeated as a GET, and TLS is not given up. */
static GUri *redirection(JtHttp *http, long status, const char *payload)
{
    const char *location = NULL;
    lib.curl_easy_getinfo(http->easy, CURLINFO_REDIRECT_URL, &location);
    if (!location)
        return NULL;
    bool turns_into_get = payload && status != 307 && status != 308;
    bool gives_up_tls =
        g_str_has_prefix(http->origin, "https:") && g_ascii_strncasecmp(location, "https:", strlen("https:")) != 0;
    if (turns_into_get || gives_up_tls)
        return NULL;
    return parse_url(location);
}

typedef struct {
    const char *route;
    const char *accept;
    const char *payload; /* JSON, or NULL for a GET */
} Call;

/* `private_headers` may be NULL. */
static struct curl_slist *list_headers(const Call *call, const GPtrArray *private_headers)
{
    g_autofree char *accept = g_strconcat("Accept: ", call->accept, NULL);
    struct curl_slist *list = lib.curl_slist_append(NULL, accept);
    list = lib.curl_slist_append(list, "Content-Type: application/json");
    list = lib.curl_slist_append(list, "Expect:");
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
    for (int hop = 0; hop <= JT_HTTP_MAX_REDIRECTS; hop++) {
        struct curl_slist *headers = list_headers(call, private_headers);
        prepare(http, url, headers, call->payload, g_string_truncate(received, 0));
        CURLcode code = transfer(http, deadline);
        lib.curl_slist_free_all(headers);
        if (code != CURLE_OK)
            return fail_transfer(http, code, url, received, error);
        lib.curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &status);
        g_autoptr(GUri) next = redirection(http, status, call->payload);
        if (!next)
            break;
        g_autofree char *origin = origin_of(next);
        if (!g_str_equal(origin, http->origin))
            private_headers = NULL;
        g_free(url);
        url = g_uri_to_string_partial(next, G_URI_HIDE_USERINFO);
    }
    if (g_str_has_prefix(received->str, JT_UTF8_BOM))
        g_string_erase(received, 0, strlen(JT_UTF8_BOM));
    reply->status = (int)status;
    reply->html = received->str[strspn(received->str, " \t\r\n")] == '<';
    reply->body = g_steal_pointer(&received);
    return true;
}

bool jt_http_call(JtHttp *http, const char *route, const json_t *body, const JtDeadline *deadline, JtHttpReply *reply,
                  GError **error)
{
    g_autofree char *payload = body ? jt_json_line(body) : NULL;
    Call call = {.route = route, .accept = "application/json", .payload = payload};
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

static const char *describe_body(const JtHttpReply *reply)
{
    if (reply->html)
        return "HTML";
    if (reply->json)
        return "JSON of another kind";
    if (reply->body && reply->body->len)
        return "something that is not JSON";
    return "an empty body";
}

bool jt_http_reject(const JtHttp *http, const JtHttpReply *reply, GError **error)
{
    if (reply->status == 401 || reply->status == 403)
        return jt_fail(error, JT_ERROR_PERMISSION, "%s %s (HTTP %d); %s --token-file, or --basic-file for a password",
                       http->host, http->credentials ? "turned down the credentials" : "wants credentials",
                       reply->status, http->credentials ? "check" : "give");
    if (reply->status / 100 == 3)
        return jt_fail(error, JT_ERROR_FAILED,
                       "%s redirects (HTTP %d) where jittop does not follow; give the final URL", http->host,
                       reply->status);
    return jt_fail(error, reply->status / 100 == 5 ? JT_ERROR_FAILED : JT_ERROR_MALFORMED,
                   "%s answered HTTP %d with %s; is it the URL of `jittop serve` or of Jolokia?", http->base,
                   reply->status, describe_body(reply));
}

void jt_http_reply_clear(JtHttpReply *reply)
{
    json_decref(reply->json);
    if (reply->body)
        g_string_free(reply->body, TRUE);
    *reply = (JtHttpReply){0};
}
