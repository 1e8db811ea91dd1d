#include "core/net/connection.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/net/loopback.h"
#include "core/net/url.h"
#include "core/os/library.h"

#define CURL_DISABLE_TYPECHECK /* its macros would hide the functions */
#include <curl/curl.h>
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

struct JtConnection {
    char *ca_file;
    CURL *easy;
    CURLM *multi;
    char complaint[CURL_ERROR_SIZE];
};

JtConnection *jt_connection_new(const char *ca_file, GError **error)
{
    if (!load_library(error))
        return NULL;
    JtConnection *connection = g_new0(JtConnection, 1);
    connection->ca_file = g_strdup(ca_file);
    connection->easy = lib.curl_easy_init();
    connection->multi = lib.curl_multi_init();
    return connection;
}

void jt_connection_free(JtConnection *connection)
{
    lib.curl_easy_cleanup(connection->easy);
    lib.curl_multi_cleanup(connection->multi);
    g_free(connection->ca_file);
    g_free(connection);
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

static void prepare(JtConnection *connection, const JtTransfer *transfer, const struct curl_slist *headers)
{
    CURL *easy = connection->easy;
    lib.curl_easy_setopt(easy, CURLOPT_URL, transfer->url);
    lib.curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    lib.curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->payload);
    lib.curl_easy_setopt(easy, CURLOPT_POST, (long)(transfer->payload != NULL));
    lib.curl_easy_setopt(easy, CURLOPT_USERAGENT, "jittop/" JT_VERSION);
    lib.curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    lib.curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    lib.curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, connection->complaint);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer->body);
    lib.curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
    lib.curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer->reply);
    /* A proxy's loopback is not ours, and it would be handed the token. */
    g_autoptr(GUri) uri = jt_url_parse(transfer->url);
    bool direct = !uri || jt_host_is_local(g_uri_get_host(uri));
    lib.curl_easy_setopt(easy, CURLOPT_PROXY, direct ? "" : NULL);
    if (connection->ca_file)
        lib.curl_easy_setopt(easy, CURLOPT_CAINFO, connection->ca_file);
}

static CURLcode perform(JtConnection *connection, const JtDeadline *deadline)
{
    int running = 1;
    int waiting = 0;
    lib.curl_multi_add_handle(connection->multi, connection->easy);
    while (lib.curl_multi_perform(connection->multi, &running) == CURLM_OK && running && !jt_deadline_passed(deadline))
        lib.curl_multi_poll(connection->multi, NULL, 0, CANCEL_CHECK_MS, NULL);
    const CURLMsg *message = lib.curl_multi_info_read(connection->multi, &waiting);
    CURLcode code = message ? message->data.result : CURLE_OPERATION_TIMEDOUT;
    lib.curl_multi_remove_handle(connection->multi, connection->easy);
    return code;
}

static bool fail_transfer(JtConnection *connection, CURLcode code, const char *url, const GString *body, GError **error)
{
    long cause = 0;
    lib.curl_easy_getinfo(connection->easy, CURLINFO_OS_ERRNO, &cause);
    const char *complaint = *connection->complaint ? connection->complaint : lib.curl_easy_strerror(code);
    g_autoptr(GUri) uri = jt_url_parse(url);
    g_autofree char *origin = uri ? jt_url_origin(uri) : NULL;
    const char *host = origin ? jt_after(origin, "://") : "the server";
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

bool jt_connection_transfer(JtConnection *connection, JtTransfer *transfer, const JtDeadline *deadline, GError **error)
{
    struct curl_slist *headers = NULL;
    for (guint i = 0; i < transfer->headers->len; i++)
        headers = lib.curl_slist_append(headers, transfer->headers->pdata[i]);
    prepare(connection, transfer, headers);
    CURLcode code = perform(connection, deadline);
    lib.curl_slist_free_all(headers);
    if (code != CURLE_OK)
        return fail_transfer(connection, code, transfer->url, transfer->body, error);
    long status = 0;
    lib.curl_easy_getinfo(connection->easy, CURLINFO_RESPONSE_CODE, &status);
    lib.curl_easy_getinfo(connection->easy, CURLINFO_REDIRECT_URL, &transfer->location);
    transfer->status = (int)status;
    return true;
}
