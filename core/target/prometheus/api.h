/* Prometheus's HTTP API. One thread uses it at a time. */
#pragma once

#include "core/metrics/metric.h"
#include "core/net/http.h"

typedef struct {
    JtHttp *http;      /* borrowed */
    const char *route; /* from its base to the server's root */
} JtPrometheus;

/* Takes the series of a result, one at a time. A series whose name the query has dropped has the name "". A range
 * vector's series comes once for each of its samples, oldest first. `time` is in seconds since 1970, on its clock. */
typedef struct {
    void (*take)(const JtMetric *metric, double time, void *data);
    void *data;
    /* Optional. Where the server says that it has given only a part, this gets its words, in place of any before.
     * Without it such a result is an error. */
    char **partial;
} JtResultSink;

/* One instant query, whose result is a vector or a range vector. After a failure, the sink may have taken a part. */
bool jt_prometheus_query(const JtPrometheus *prometheus, const char *query, const JtDeadline *deadline,
                         const JtResultSink *sink, GError **error);

/* Its two halves, for a caller that has something else to do while it waits. */
bool jt_prometheus_send(const JtPrometheus *prometheus, const char *query, const JtDeadline *deadline,
                        JtHttpReply *reply, GError **error);
bool jt_prometheus_read_reply(const JtPrometheus *prometheus, const JtHttpReply *reply, const JtResultSink *sink,
                              GError **error);

/* Reads the body of such a query's reply. The error is JT_ERROR_MALFORMED if it is not Prometheus's, and its message
 * lacks a subject: "says: ...". */
bool jt_prometheus_read_result(const char *text, size_t length, const JtResultSink *sink, GError **error);
