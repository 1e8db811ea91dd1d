#include "core/serve/server.h"

#include "core/model/text.h"
#include "core/net/loopback.h"
#include "core/os/library.h"
#include "core/serve/connections.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <zlib.h>

#define WORTH_COMPRESSING 200
/* A body that gives no length can be answered only at its end, which is awaited this far. */
#define MOST_DISCARDED (16 * JT_MAX_BODY)
/* The library also counts connections that have been cut off and whose threads are still ending. */
#define MOST_THREADS (2 * JT_MOST_CONNECTIONS)

/* clang-format off */
#define FUNCTIONS(F) \
    F(MHD_add_response_header) F(MHD_create_response_from_buffer_with_free_callback) F(MHD_destroy_response) \
    F(MHD_get_connection_info) F(MHD_get_connection_values) F(MHD_lookup_connection_value) \
    F(MHD_queue_response) F(MHD_start_daemon) F(MHD_stop_daemon)
/* clang-format on */
JT_LIBRARY(JT_SONAME_MICROHTTPD, FUNCTIONS)

struct JtServer {
    int socket;
    char *url, *certificate, *key;
    struct MHD_Daemon *daemon;
    const JtRoutes *routes;
    JtConnections *connections;
};

typedef struct {
    JtCall call;
    char peer[NI_MAXHOST];
    size_t received;
} Exchange;

static struct addrinfo *look_up(const char *typed, GError **error)
{
    g_autofree char *host = g_strstrip(g_strdup(typed));
    char *colon = strrchr(host, ':');
    const char *port = colon ? colon + 1 : host;
    if (strchr(host, '/') || !g_ascii_string_to_unsigned(port, 10, 0, G_MAXUINT16, NULL, NULL))
        return jt_fail_null(error, JT_ERROR_USAGE, "--listen takes HOST:PORT, such as " JT_DEFAULT_LISTEN ", not '%s'",
                            typed);
    if (colon)
        *colon = '\0';
    const char *name = "localhost";
    if (colon && *host)
        name = g_strstrip(g_strdelimit(host, "[]", ' '));
    if (g_ascii_strcasecmp(name, "localhost") == 0)
        name = "127.0.0.1";
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(name, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot listen on %s: %s", typed, gai_strerror(failure));
    return found;
}

static bool bind_to(JtServer *server, const struct addrinfo *address, const JtListening *listening, GError **error)
{
    if (!jt_address_is_loopback(address->ai_addr) && !listening->certificate && !listening->plain_anywhere)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "%s is not loopback, and plain HTTP would show the token to the network. Give --cert and --key, "
                       "tunnel with `ssh -L`, or say --allow-plain-http",
                       listening->address);
    struct sockaddr_storage bound;
    socklen_t length = sizeof bound;
    server->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (server->socket < 0 || setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(server->socket, address->ai_addr, address->ai_addrlen) < 0 || listen(server->socket, SOMAXCONN) < 0 ||
        getsockname(server->socket, (struct sockaddr *)&bound, &length) < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot listen on %s: %s; --listen takes another address",
                       listening->address, g_strerror(errno));
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    server->url = g_uri_join(0, listening->certificate ? "https" : "http", NULL, host, (int)jt_leading_number(port), "",
                             NULL, NULL);
    return true;
}

JtServer *jt_server_new(const JtListening *listening, GError **error)
{
    g_autoptr(JtServer) server = g_new0(JtServer, 1);
    server->socket = -1;
    server->connections = jt_connections_new();
    if (!listening->certificate != !listening->key)
        return jt_fail_null(error, JT_ERROR_USAGE, "TLS needs both --cert and --key");
    if (listening->key && !(g_file_get_contents(listening->certificate, &server->certificate, NULL, error) &&
                            g_file_get_contents(listening->key, &server->key, NULL, error)))
        return NULL;
    if (!load_library(error))
        return NULL;
    struct addrinfo *address = look_up(listening->address, error);
    if (!address)
        return NULL;
    bool bound = bind_to(server, address, listening, error);
    freeaddrinfo(address);
    return bound ? g_steal_pointer(&server) : NULL;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return lib.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool pack(GString **body)
{
    z_stream stream = {.next_in = (Bytef *)(*body)->str, .avail_in = (uInt)(*body)->len};
    const int gzip_window = MAX_WBITS + 16;
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    GString *packed = g_string_sized_new(stream.avail_out);
    stream.next_out = (Bytef *)packed->str;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    g_string_free(*body, TRUE);
    *body = g_string_set_size(packed, stream.total_out);
    return true;
}

static bool accepts_gzip(struct MHD_Connection *connection)
{
    const char *rest = jt_after(header(connection, "Accept-Encoding"), "gzip");
    if (!rest)
        return false;
    bool declined = g_str_has_prefix(rest, ";q=") && jt_leading_number(rest + strlen(";q=")) == 0;
    return !declined;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, JtResponse response)
{
    bool packed = false;
    if (accepts_gzip(connection) && response.body->len > WORTH_COMPRESSING)
        packed = pack(&response.body);
    size_t length = response.body->len;
    struct MHD_Response *reply =
        lib.MHD_create_response_from_buffer_with_free_callback(length, g_string_free(response.body, FALSE), g_free);
    const char *headers[][2] = {
        {"Content-Type", response.type},
        {"Content-Encoding", packed ? "gzip" : NULL},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"WWW-Authenticate", response.status == 401 ? "Bearer" : NULL},
        {"Allow", response.allow},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i][1])
            lib.MHD_add_response_header(reply, headers[i][0], headers[i][1]);
    enum MHD_Result result = lib.MHD_queue_response(connection, response.status, reply);
    lib.MHD_destroy_response(reply);
    return result;
}

static enum MHD_Result add_parameter(void *query, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    g_ptr_array_add(query, g_strdup(name));
    g_ptr_array_add(query, g_strdup(value ? value : ""));
    return MHD_YES;
}

static void name_peer(struct MHD_Connection *connection, char name[NI_MAXHOST])
{
    const struct sockaddr *peer =
        lib.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(peer, peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6), name,
                NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
}

static void track_connection(void *data, struct MHD_Connection *connection, void **slot,
                             enum MHD_ConnectionNotificationCode code)
{
    const JtServer *server = data;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        jt_connections_remove(server->connections, g_steal_pointer(slot));
        return;
    }
    char peer[NI_MAXHOST] = "";
    name_peer(connection, peer);
    int fd = lib.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *slot = jt_connections_add(server->connections, fd, peer);
}

static void trust_if_known(const JtServer *server, struct MHD_Connection *connection, const JtCall *call)
{
    if (jt_tokens_role(&server->routes->tokens, call->authorization) == JT_STRANGER)
        return;
    void *tracked = lib.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    jt_connections_trust(server->connections, tracked);
}

static Exchange *begin_exchange(struct MHD_Connection *connection, const char *path, const char *method)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->call = (JtCall){
        .method = method,
        .path = path,
        .authorization = header(connection, "Authorization"),
        .peer = exchange->peer,
        .query = g_ptr_array_new_with_free_func(g_free),
        .body = g_string_new(NULL),
        .too_large = jt_leading_number(header(connection, "Content-Length")) > JT_MAX_BODY,
    };
    lib.MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, exchange->call.query);
    name_peer(connection, exchange->peer);
    return exchange;
}

static void end_exchange(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection, void **slot,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    Exchange *exchange = g_steal_pointer(slot);
    if (!exchange)
        return;
    g_ptr_array_unref(exchange->call.query);
    g_string_free(exchange->call.body, TRUE);
    g_free(exchange);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result handle(void *data, struct MHD_Connection *connection, const char *path, const char *method,
                              G_GNUC_UNUSED const char *version, const char *piece, size_t *length, void **slot)
{
    const JtServer *server = data;
    const JtRoutes *routes = server->routes;
    Exchange *exchange = *slot;
    if (!exchange) {
        JtResponse refusal;
        *slot = exchange = begin_exchange(connection, path, method);
        trust_if_known(server, connection, &exchange->call);
        if (!jt_routes_admit(routes, &exchange->call, &refusal))
            return send_response(connection, refusal);
        return MHD_YES;
    }
    if (*length == 0)
        return send_response(connection, jt_routes_answer(routes, &exchange->call));
    exchange->received += *length;
    exchange->call.too_large = exchange->received > JT_MAX_BODY;
    if (!exchange->call.too_large)
        g_string_append_len(exchange->call.body, piece, (gssize)*length);
    *length = 0;
    return exchange->received > MOST_DISCARDED ? MHD_NO : MHD_YES;
}

bool jt_server_start(JtServer *server, const JtRoutes *routes, GError **error)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_THREADS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, JT_IDLE_SECONDS, NULL},
        {server->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    server->routes = routes;
    server->daemon = lib.MHD_start_daemon(flags | (server->key ? MHD_USE_TLS : 0), 0, NULL, NULL, handle, server,
                                          MHD_OPTION_NOTIFY_COMPLETED, end_exchange, NULL, MHD_OPTION_NOTIFY_CONNECTION,
                                          track_connection, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    server->socket = -1;
    if (server->daemon)
        return true;
    if (!server->key)
        return jt_fail(error, JT_ERROR_FAILED, "cannot start the server");
    return jt_fail(
        error, JT_ERROR_FAILED,
        "cannot start the server: --cert and --key must be a certificate and its key in PEM, with no passphrase");
}

void jt_server_tidy(JtServer *server)
{
    g_autofree char *report = jt_connections_tidy(server->connections);
    if (!report)
        return;
    g_autofree char *line = g_strdup_printf("%s %s", jt_format_timestamp(g_get_real_time()).text, report);
    server->routes->log(line);
}

const char *jt_server_url(const JtServer *server)
{
    return server->url;
}

void jt_server_free(JtServer *server)
{
    g_clear_pointer(&server->daemon, lib.MHD_stop_daemon);
    jt_connections_free(server->connections);
    jt_close(&server->socket);
    g_free(server->url);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server);
}
