/* The server's connections. One that has not shown a token is a stranger, and gives way to any newcomer, so that
 * strangers cannot lock a client out however slowly they send. Any thread may call. */
#pragma once

#include <glib.h>

#define JT_MOST_CONNECTIONS 256
/* How long a connection may take to show a token. */
#define JT_STRANGER_SECONDS 10

typedef struct JtConnections JtConnections;
typedef struct JtConnection JtConnection;

JtConnections *jt_connections_new(void);
void jt_connections_free(JtConnections *connections);

/* Past the limit, it hangs up on the oldest stranger, which may be this one. The socket must stay open until
 * jt_connections_remove. */
JtConnection *jt_connections_add(JtConnections *connections, int socket, const char *peer);
void jt_connections_trust(JtConnections *connections, JtConnection *connection);
void jt_connections_remove(JtConnections *connections, JtConnection *connection);

/* Hangs up on strangers whose time is over. Now and then it returns a line for the log on all that were cut off. */
char *jt_connections_tidy(JtConnections *connections);
