#include "core/serve/connections.h"

#include "core/model/text.h"
#include "core/os/lock.h"

#include <sys/socket.h>

#define REPORT_US ((gint64)10 * G_USEC_PER_SEC)

struct JtConnection {
    int socket;
    char *peer;
    gint64 opened;
    GQueue *queue; /* the one that holds it; NULL once it has been cut off */
};

struct JtConnections {
    GMutex mutex;
    GQueue strangers, trusted; /* oldest first */
    guint cut_off;             /* since the last report */
    char *last_peer;
    gint64 next_report;
};

JtConnections *jt_connections_new(void)
{
    JtConnections *connections = g_new0(JtConnections, 1);
    g_mutex_init(&connections->mutex);
    return connections;
}

void jt_connections_free(JtConnections *connections)
{
    g_mutex_clear(&connections->mutex);
    g_free(connections->last_peer);
    g_free(connections);
}

static void move_to(JtConnection *connection, GQueue *queue)
{
    if (connection->queue)
        g_queue_remove(connection->queue, connection);
    if (queue)
        g_queue_push_tail(queue, connection);
    connection->queue = queue;
}

/* The connection's own thread wakes up, and closes it. */
static void cut_off(JtConnections *connections, JtConnection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    move_to(connection, NULL);
    connections->cut_off++;
    jt_set_text(&connections->last_peer, connection->peer);
}

JtConnection *jt_connections_add(JtConnections *connections, int socket, const char *peer)
{
    JtConnection *connection = g_new(JtConnection, 1);
    *connection = (JtConnection){.socket = socket, .peer = g_strdup(peer), .opened = g_get_monotonic_time()};
    JT_LOCK(&connections->mutex);
    move_to(connection, &connections->strangers);
    if (connections->strangers.length + connections->trusted.length > JT_MOST_CONNECTIONS)
        cut_off(connections, g_queue_peek_head(&connections->strangers));
    return connection;
}

void jt_connections_trust(JtConnections *connections, JtConnection *connection)
{
    JT_LOCK(&connections->mutex);
    if (connection->queue == &connections->strangers)
        move_to(connection, &connections->trusted);
}

void jt_connections_remove(JtConnections *connections, JtConnection *connection)
{
    JT_LOCK(&connections->mutex);
    move_to(connection, NULL);
    g_free(connection->peer);
    g_free(connection);
}

char *jt_connections_tidy(JtConnections *connections)
{
    gint64 now = g_get_monotonic_time();
    gint64 overdue = now - (gint64)JT_STRANGER_SECONDS * G_USEC_PER_SEC;
    JT_LOCK(&connections->mutex);
    JtConnection *oldest = NULL;
    while ((oldest = g_queue_peek_head(&connections->strangers)) && oldest->opened < overdue)
        cut_off(connections, oldest);
    if (connections->cut_off == 0 || now < connections->next_report)
        return NULL;
    char *line = g_strdup_printf("closed %u connection%s that had shown no token, the last from %s; %u of %d are open",
                                 connections->cut_off, connections->cut_off == 1 ? "" : "s", connections->last_peer,
                                 connections->strangers.length + connections->trusted.length, JT_MOST_CONNECTIONS);
    connections->cut_off = 0;
    connections->next_report = now + REPORT_US;
    return line;
}
