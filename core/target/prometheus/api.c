#include "core/target/prometheus/api.h"

#include "core/model/error.h"
#include "core/model/json_cursor.h"
#include "core/model/text.h"

/* One series at a time becomes a tree, and none larger than this. */
#define LARGEST_VALUE (2 << 20)
#define LONGEST_CAUSE 300
/* Proxies commonly refuse a URL of 8K. A GET is still the first choice, since only that survives any redirect. */
#define LONGEST_GET 6000

typedef struct {
    const JtResultSink *sink;
    GArray *labels;   /* of JtLabel, for the series at hand */
    json_t *envelope; /* the reply's own fields, without `data` */
    bool has_result;
} Reader;

/* A sample is [TIME, "VALUE"]. */
static bool take_sample(const Reader *reader, JtMetric *metric, const json_t *sample)
{
    const json_t *time = json_array_get(sample, 0);
    const char *value = json_string_value(json_array_get(sample, 1));
    if (!json_is_number(time) || !value)
        return false;
    char *end = NULL;
    metric->value = g_ascii_strtod(value, &end);
    if (end == value || *end)
        return false;
    reader->sink->take(metric, json_number_value(time), reader->sink->data);
    return true;
}

static bool read_labels(Reader *reader, json_t *labels, JtMetric *metric)
{
    const char *name = NULL;
    json_t *value = NULL;
    g_array_set_size(reader->labels, 0);
    json_object_foreach (labels, name, value) {
        JtLabel label = {.name = name, .value = json_string_value(value)};
        if (!label.value)
            return false;
        if (g_str_equal(name, "__name__"))
            metric->name = label.value;
        else
            g_array_append_val(reader->labels, label);
    }
    metric->labels = (const JtLabel *)reader->labels->data;
    metric->label_count = reader->labels->len;
    return json_is_object(labels);
}

/* A native histogram has neither `value` nor `values`, and is passed over. */
static bool read_series(JtJsonCursor *cursor, G_GNUC_UNUSED size_t index, void *data)
{
    Reader *reader = data;
    g_autoptr(json_t) series = jt_json_read_value(cursor);
    JtMetric metric = {.name = ""};
    if (!read_labels(reader, json_object_get(series, "metric"), &metric))
        return false;
    const json_t *only = json_object_get(series, "value");
    if (only)
        return take_sample(reader, &metric, only);
    const json_t *samples = json_object_get(series, "values");
    for (size_t i = 0; i < json_array_size(samples); i++)
        if (!take_sample(reader, &metric, json_array_get(samples, i)))
            return false;
    return true;
}

static bool read_data_member(JtJsonCursor *cursor, const char *key, void *data)
{
    Reader *reader = data;
    if (!g_str_equal(key, "result"))
        return jt_json_skip(cursor);
    reader->has_result = true;
    if (jt_json_is_at(cursor, '['))
        return jt_json_read_array(cursor, read_series, reader);
    g_autoptr(json_t) nothing = jt_json_read_value(cursor);
    return json_is_null(nothing);
}

static bool read_envelope_member(JtJsonCursor *cursor, const char *key, void *data)
{
    static const char *const kept[] = {"status", "errorType", "error", "warnings", "isPartial", NULL};
    Reader *reader = data;
    if (g_str_equal(key, "data"))
        return jt_json_read_object(cursor, read_data_member, reader);
    if (!g_strv_contains(kept, key))
        return jt_json_skip(cursor);
    return json_object_set_new(reader->envelope, key, jt_json_read_value(cursor)) == 0;
}

static char *quote_cause(const char *text)
{
    g_autofree char *cut = g_strndup(text, LONGEST_CAUSE);
    return jt_text_printable(cut);
}

/* Why the result is only a part, or NULL. Some releases put remarks on the query itself among the warnings. */
static const char *find_gap(const json_t *envelope)
{
    const json_t *warnings = json_object_get(envelope, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (warning && !g_str_has_prefix(warning, "PromQL "))
            return warning;
    }
    if (json_is_true(json_object_get(envelope, "isPartial")))
        return "some of its storage did not answer";
    return NULL;
}

static bool fail_as_told(const json_t *envelope, GError **error)
{
    const char *kind = jt_json_get_text(envelope, "errorType");
    const char *told = jt_json_get_text(envelope, "error");
    g_autofree char *cause = quote_cause(told ? told : "the query failed");
    return jt_fail(error, g_strcmp0(kind, "timeout") == 0 ? JT_ERROR_TIMEOUT : JT_ERROR_FAILED, "says: %s", cause);
}

bool jt_prometheus_read_result(const char *text, size_t length, const JtResultSink *sink, GError **error)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(JtLabel));
    g_autoptr(json_t) envelope = json_object();
    Reader reader = {.sink = sink, .labels = labels, .envelope = envelope};
    JtJsonCursor cursor = {.at = text, .end = text + length, .largest_value = LARGEST_VALUE, .flags = JSON_ALLOW_NUL};
    bool is_whole = jt_json_read_object(&cursor, read_envelope_member, &reader);
    const char *status = jt_json_get_text(envelope, "status");
    if (g_strcmp0(status, "error") == 0)
        return fail_as_told(envelope, error);
    if (!is_whole && reader.has_result)
        return jt_fail(error, JT_ERROR_MALFORMED, "sent a result that is damaged or cut short at byte %td",
                       cursor.at - text);
    if (!reader.has_result || g_strcmp0(status, "success") != 0)
        return jt_fail(error, JT_ERROR_MALFORMED, "sent no result of a query; is it a Prometheus?");
    const char *gap = find_gap(envelope);
    if (!gap)
        return true;
    g_autofree char *cause = quote_cause(gap);
    if (!sink->partial)
        return jt_fail(error, JT_ERROR_FAILED, "gave only a part of the result: %s", cause);
    jt_set_text(sink->partial, cause);
    return true;
}

bool jt_prometheus_send(const JtPrometheus *prometheus, const char *query, const JtDeadline *deadline,
                        JtHttpReply *reply, GError **error)
{
    g_autofree char *encoded = g_uri_escape_string(query, NULL, FALSE);
    g_autofree char *form = g_strconcat("query=", encoded, NULL);
    g_autofree char *path = g_strconcat(prometheus->route, "/api/v1/query", NULL);
    if (strlen(form) > LONGEST_GET)
        return jt_http_post_form(prometheus->http, path, form, deadline, reply, error);
    g_autofree char *route = g_strconcat(path, "?", form, NULL);
    return jt_http_get(prometheus->http, route, "application/json", deadline, reply, error);
}

bool jt_prometheus_read_reply(const JtPrometheus *prometheus, const JtHttpReply *reply, const JtResultSink *sink,
                              GError **error)
{
    if (reply->status == 401 || reply->status == 403 || reply->status / 100 == 3)
        return jt_http_reject(prometheus->http, reply, error);
    g_autoptr(GError) fault = NULL;
    bool was_read = jt_prometheus_read_result(reply->body->str, reply->body->len, sink, &fault);
    if (was_read && reply->status == 200)
        return true;
    const char *host = jt_http_host(prometheus->http);
    if (reply->status == 200)
        return jt_fail(error, fault->code, "Prometheus at %s %s", host, fault->message);
    if (fault && !jt_error_is(fault, JT_ERROR_MALFORMED))
        return jt_fail(error, fault->code, "Prometheus at %s answered HTTP %d and %s", host, reply->status,
                       fault->message);
    /* One that is starting, or a proxy before it, answers with a line of text. */
    char *cursor = reply->body->str;
    const char *line = reply->html ? "a page of HTML" : jt_next_line(&cursor);
    g_autofree char *cause = quote_cause(line && *line ? line : "an empty body");
    return jt_fail(error, JT_ERROR_FAILED, "Prometheus at %s answered a query with HTTP %d: %s", host, reply->status,
                   cause);
}

bool jt_prometheus_query(const JtPrometheus *prometheus, const char *query, const JtDeadline *deadline,
                         const JtResultSink *sink, GError **error)
{
    g_auto(JtHttpReply) reply = {0};
    return jt_prometheus_send(prometheus, query, deadline, &reply, error) &&
           jt_prometheus_read_reply(prometheus, &reply, sink, error);
}
