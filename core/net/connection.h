/* One request at a time over libcurl, on a connection that is kept. It follows no redirect, and adds no credentials. */
#pragma once

#include "core/net/reply.h"
#include "core/os/io.h"

/* Of a reply, once it is unpacked. */
#define JT_HTTP_MAX_REPLY (32 << 20)

typedef struct JtConnection JtConnection;

typedef struct {
    const char *url;
    const GPtrArray *headers; /* of "Name: value" */
    const char *payload;      /* NULL for a GET */
    /* What comes back. */
    JtHttpReply *reply; /* is handed each header */
    GString *body;      /* is appended to */
    int status;
    const char *location; /* where a redirect leads, or NULL. It lasts until the next transfer */
} JtTransfer;

/* It does not connect yet. `ca_file` may be NULL. It fails only if libcurl cannot be loaded. */
JtConnection *jt_connection_new(const char *ca_file, GError **error);
void jt_connection_free(JtConnection *connection);
/* A reply of any status is a success. */
bool jt_connection_transfer(JtConnection *connection, JtTransfer *transfer, const JtDeadline *deadline, GError **error);
