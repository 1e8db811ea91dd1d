#include "core/model/json_decode.h"

#include "core/model/error.h"

#include <math.h>
#include <string.h>

gint64 jt_json_decode_time(const json_t *object, const char *key)
{
    const char *text = jt_json_get_text(object, key);
    return text ? jt_parse_timestamp(text) : 0;
}

static char *text_or(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = jt_json_get_text(object, key);
    return (char *)(text ? text : otherwise);
}

static void decode_cell(JtRow *row, int column, const json_t *value)
{
    if (jt_unit_is_text(row->schema->columns[column].unit))
        jt_row_set_text(row, column, json_string_value(value));
    else if (json_is_boolean(value))
        jt_row_set(row, column, json_is_true(value));
    else if (json_is_number(value))
        jt_row_set(row, column, json_number_value(value));
}

void jt_json_decode_row(JtTable *table, const json_t *object, size_t index)
{
    const JtSchema *schema = table->schema;
    const char *key = text_or(object, "key", jt_json_get_text(object, schema->columns[schema->name].id));
    JtRow *row = jt_table_add(table, key ? key : jt_format(JT_ID, (double)index).text);
    for (int column = 0; column < schema->width; column++)
        decode_cell(row, column, json_object_get(object, schema->columns[column].id));
    const json_t *children = json_object_get(object, "detail");
    for (const JtSchema *const *child = schema->details; children && child && *child; child++)
        if (json_is_object(json_object_get(children, (*child)->id)))
            jt_row_add_child(row, jt_json_decode_table(json_object_get(children, (*child)->id), *child));
}

static JtPaneState decode_pane_state(const char *name)
{
    if (g_str_equal(name, "ok"))
        return JT_PANE_OK;
    if (g_str_equal(name, "unavailable"))
        return JT_PANE_UNAVAILABLE;
    return JT_PANE_STALE;
}

void jt_json_decode_table_state(JtTable *table, const json_t *object)
{
    table->state = decode_pane_state(text_or(object, "state", "ok"));
    table->reason = g_strdup(jt_json_get_text(object, "reason"));
    if (table->state != JT_PANE_OK) {
        table->failed = json_is_true(json_object_get(object, "failed"));
        table->switched_off = json_is_true(json_object_get(object, "switched_off"));
        if (!table->reason)
            table->reason = g_strdup("no reason was given");
    }
    table->partial = g_strdup(jt_json_get_text(object, "partial"));
}

JtTable *jt_json_decode_table(const json_t *object, const JtSchema *schema)
{
    JtTable *table = jt_table_new(schema);
    const json_t *rows = json_object_get(object, "rows");
    jt_json_decode_table_state(table, object);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_object(json_array_get(rows, i)))
            jt_json_decode_row(table, json_array_get(rows, i), i);
    return table;
}

JtAlert *jt_json_decode_alert(const json_t *object)
{
    JtAlert alert = {
        .rule = text_or(object, "rule", "unnamed"),
        .subject = text_or(object, "subject", ""),
        .message = text_or(object, "message", ""),
        .severity = g_str_equal(text_or(object, "severity", ""), "critical") ? JT_CRITICAL : JT_WARNING,
        .since = jt_json_decode_time(object, "since"),
        .evidence = text_or(object, "evidence", NULL),
        .advice = text_or(object, "advice", NULL),
        .pane = text_or(object, "pane", NULL),
        .row = text_or(object, "row", NULL),
    };
    if (g_str_equal(text_or(object, "state", ""), "resolved"))
        alert.until = MAX(1, jt_json_decode_time(object, "until"));
    return jt_alert_copy(&alert);
}

JtIdentity jt_json_decode_identity(const json_t *object)
{
    double pid = jt_json_get_number(object, "pid");
    return (JtIdentity){
        .id = text_or(object, "id", NULL),
        .host = text_or(object, "host", NULL),
        .pid = pid > 0 && pid <= G_MAXINT ? (int)pid : 0,
        .started = jt_json_decode_time(object, "started"),
        .name = text_or(object, "name", "unnamed"),
        .runtime = text_or(object, "runtime", NULL),
        .version = text_or(object, "version", NULL),
    };
}

JtSnapshot *jt_json_decode_snapshot(const json_t *object, gint64 time, const GPtrArray *schemas, GError **error)
{
    JtIdentity identity = jt_json_decode_identity(object);
    if (!identity.id || !*identity.id || strlen(identity.id) >= JT_ID_SIZE)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "a target in the JSON has no id of 1 to %d bytes",
                            JT_ID_SIZE - 1);
    JtSnapshot *snapshot = jt_snapshot_new(&identity, jt_target_state_find(jt_json_get_text(object, "state")), time);
    snapshot->closed = json_is_false(json_object_get(object, "open"));
    snapshot->unread = fmin(fmax(jt_json_get_number(object, "unread"), 0), 1);
    snapshot->ending = g_strdup(jt_json_get_text(object, "ending"));
    snapshot->diagnosis = jt_diagnosis_find(jt_json_get_text(object, "verdict"));
    if (snapshot->diagnosis != JT_UNDIAGNOSED)
        snapshot->summary = g_strdup(text_or(object, "summary", "No reason was given."));
    for (guint i = 0; schemas && i < schemas->len; i++) {
        const JtSchema *schema = schemas->pdata[i];
        const json_t *pane = json_object_get(json_object_get(object, "panes"), schema->id);
        if (json_is_object(pane))
            g_ptr_array_add(snapshot->panes, jt_json_decode_table(pane, schema));
    }
    const json_t *alerts = json_object_get(object, "alerts");
    for (size_t i = 0; i < MIN(json_array_size(alerts), JT_MOST_ALERTS); i++)
        g_ptr_array_add(snapshot->alerts, jt_json_decode_alert(json_array_get(alerts, i)));
    return snapshot;
}
