#include "core/model/json.h"

#include "core/model/error.h"

/* `targets` is the last member of a document. */
#define DOCUMENT_END "]}"

#define LARGEST_EXACT_INTEGER 9007199254740992.0

json_t *jt_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *jt_json_number(double number)
{
    if (!isfinite(number))
        return json_null();
    bool whole = number == floor(number) && fabs(number) <= LARGEST_EXACT_INTEGER;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

const char *jt_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double jt_json_get_number(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

static json_t *encode_time(gint64 microseconds)
{
    return microseconds ? json_string(jt_format_timestamp(microseconds).text) : json_null();
}

static json_t *encode_cell(const JtRow *row, int column)
{
    JtUnit unit = row->schema->columns[column].unit;
    JtValue value = row->cells[column];
    if (jt_row_is_null(row, column))
        return json_null();
    if (jt_unit_is_text(unit))
        return json_string_nocheck(value.text);
    return unit == JT_FLAG ? json_boolean(value.number != 0) : jt_json_number(value.number);
}

static json_t *encode_row(const JtRow *row)
{
    json_t *object = json_object();
    json_object_set_new(object, "key", json_string_nocheck(row->key));
    for (int i = 0; i < row->schema->width; i++)
        json_object_set_new(object, row->schema->columns[i].id, encode_cell(row, i));
    return object;
}

static json_t *encode_children(const JtRow *row)
{
    json_t *children = json_object();
    for (guint i = 0; i < row->children->len; i++) {
        const JtTable *child = row->children->pdata[i];
        json_object_set_new(children, child->schema->id, jt_json_table(child, &(JtQuery){0}, 0));
    }
    return children;
}

json_t *jt_json_table(const JtTable *table, const JtQuery *query, guint detail)
{
    json_t *object = json_pack("{ss}", "state", jt_pane_state_name(table->state));
    if (table->reason)
        json_object_set_new(object, "reason", jt_json_text(table->reason));
    if (table->failed)
        json_object_set_new(object, "failed", json_true());
    if (table->switched_off)
        json_object_set_new(object, "switched_off", json_true());
    if (table->partial)
        json_object_set_new(object, "partial", jt_json_text(table->partial));
    json_object_set_new(object, "total_rows", json_integer(table->rows->len));
    json_t *encoded = json_array();
    g_autoptr(GPtrArray) rows = jt_query_run(query, table);
    for (guint i = 0; i < rows->len; i++) {
        const JtRow *row = rows->pdata[i];
        json_t *fields = encode_row(row);
        if (i < detail && row->children)
            json_object_set_new(fields, "detail", encode_children(row));
        json_array_append_new(encoded, fields);
    }
    json_object_set_new(object, "rows", encoded);
    return object;
}

json_t *jt_json_alert(const JtAlert *alert)
{
    return json_pack("{ss ss ss ss so so ss ss* ss* ss* ss*}", "rule", alert->rule, "subject", alert->subject,
                     "severity", jt_severity_name(alert->severity), "state", alert->until ? "resolved" : "firing",
                     "since", encode_time(alert->since), "until", encode_time(alert->until), "message", alert->message,
                     "evidence", alert->evidence, "advice", alert->advice, "pane", alert->pane, "row", alert->row);
}

json_t *jt_json_identity(const JtIdentity *who)
{
    return json_pack("{ss ss? so so ss? ss? ss?}", "id", who->id, "host", who->host, "pid",
                     who->pid ? json_integer(who->pid) : json_null(), "started", encode_time(who->started), "name",
                     who->name, "runtime", who->runtime, "version", who->version);
}

static json_t *encode_timeline(const JtTimeline *timeline)
{
    json_t *marks = json_array();
    for (guint i = 0; i < timeline->marks->len; i++) {
        const JtMark *mark = &g_array_index(timeline->marks, JtMark, i);
        json_array_append_new(marks, json_pack("{so ss so}", "time", encode_time(mark->time), "kind",
                                               jt_mark_kinds[mark->kind], "text", jt_json_text(mark->text)));
    }
    return json_pack("{so so sI sI so}", "start", encode_time(timeline->start), "end", encode_time(timeline->end),
                     "samples", (json_int_t)timeline->samples, "sample", (json_int_t)timeline->number, "marks", marks);
}

json_t *jt_json_snapshot(const JtSnapshot *snapshot, const JtSelection *selection)
{
    json_t *panes = json_object();
    for (guint i = 0; selection && i < selection->schemas->len; i++) {
        const JtSchema *schema = selection->schemas->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, schema);
        if (pane)
            json_object_set_new(panes, schema->id, jt_json_table(pane, &selection->query, selection->detail));
    }
    json_t *alerts = json_array();
    for (guint i = 0; i < snapshot->alerts->len; i++)
        json_array_append_new(alerts, jt_json_alert(snapshot->alerts->pdata[i]));
    json_t *object = jt_json_identity(&snapshot->identity);
    json_object_set_new(object, "state", json_string(jt_target_state_name(snapshot->state)));
    if (snapshot->closed)
        json_object_set_new(object, "open", json_false());
    if (snapshot->unread > 0)
        json_object_set_new(object, "unread", jt_json_number(snapshot->unread));
    if (snapshot->ending)
        json_object_set_new(object, "ending", jt_json_text(snapshot->ending));
    if (snapshot->diagnosis != JT_UNDIAGNOSED) {
        json_object_set_new(object, "verdict", json_string(jt_diagnosis_name(snapshot->diagnosis)));
        json_object_set_new(object, "summary", jt_json_text(snapshot->summary));
    }
    if (snapshot->timeline)
        json_object_set_new(object, "recording", encode_timeline(snapshot->timeline));
    json_object_set_new(object, "panes", panes);
    json_object_set_new(object, "alerts", alerts);
    return object;
}

json_t *jt_json_document(const GPtrArray *snapshots, gint64 time, const JtSelection *selection)
{
    json_t *targets = json_array();
    for (guint i = 0; i < snapshots->len; i++)
        json_array_append_new(targets, jt_json_snapshot(snapshots->pdata[i], selection));
    return json_pack("{si so so}", "schema", JT_JSON_SCHEMA, "time", encode_time(time), "targets", targets);
}

static int append_to_string(const char *buffer, size_t size, void *string)
{
    g_string_append_len(string, buffer, (gssize)size);
    return 0;
}

char *jt_json_line(const json_t *value)
{
    GString *line = g_string_new(NULL);
    json_dump_callback(value, append_to_string, line, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    g_string_replace(line, "\177", "\\u007F", 0);
    return g_string_free(line, FALSE);
}

GString *jt_json_document_begin(gint64 time)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(json_t) empty = jt_json_document(none, time, NULL);
    g_autofree char *line = jt_json_line(empty);
    return g_string_new_len(line, (gssize)(strlen(line) - strlen(DOCUMENT_END)));
}

void jt_json_document_add(GString *document, json_t *target)
{
    g_autofree char *line = jt_json_line(target);
    json_decref(target);
    if (document->str[document->len - 1] != '[')
        g_string_append_c(document, ',');
    g_string_append(document, line);
}

char *jt_json_document_end(GString *document)
{
    return g_string_free(g_string_append(document, DOCUMENT_END "\n"), FALSE);
}

json_t *jt_json_parse(const char *text, size_t length, GError **error)
{
    json_error_t problem;
    json_t *value = json_loadb(text, length, 0, &problem);
    if (!value && json_error_code(&problem) == json_error_numeric_overflow)
        value = json_loadb(text, length, JSON_DECODE_INT_AS_REAL, &problem);
    if (!value)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "it is not JSON: %s, at byte %d", problem.text,
                            problem.position);
    return value;
}
