/* Members come in any order, and the last of two with one name holds, as in a tree. */
#include "core/model/json_read.h"

#include "core/model/error.h"
#include "core/model/json_decode.h"

typedef struct {
    json_t *head;
    JtTable *rows;
} Pane;

typedef struct {
    const GPtrArray *schemas;
    json_t *head;    /* with its alerts */
    JtTable **panes; /* for each schema, or NULL */
} Target;

typedef struct {
    const GPtrArray *schemas;
    JtJsonDocument *document;
} Reading;

static bool keep_scalar(JtJsonCursor *cursor, const char *key, json_t *head)
{
    return json_object_set_new(head, key, jt_json_read_scalar(cursor)) == 0;
}

static bool read_row(JtJsonCursor *cursor, size_t index, void *table)
{
    if (!jt_json_is_at(cursor, '{'))
        return jt_json_skip(cursor);
    g_autoptr(json_t) row = jt_json_read_value(cursor);
    if (row)
        jt_json_decode_row(table, row, index);
    return row != NULL;
}

static bool read_pane_member(JtJsonCursor *cursor, const char *key, void *data)
{
    const Pane *pane = data;
    if (!g_str_equal(key, "rows"))
        return keep_scalar(cursor, key, pane->head);
    g_ptr_array_set_size(pane->rows->rows, 0);
    return jt_json_read_array(cursor, read_row, pane->rows);
}

static JtTable *read_table(JtJsonCursor *cursor, const JtSchema *schema)
{
    g_autoptr(json_t) head = json_object();
    g_autoptr(JtTable) table = jt_table_new(schema);
    if (!jt_json_read_object(cursor, read_pane_member, &(Pane){.head = head, .rows = table}))
        return NULL;
    jt_json_decode_table_state(table, head);
    return g_steal_pointer(&table);
}

static bool read_pane(JtJsonCursor *cursor, const char *id, void *data)
{
    const Target *target = data;
    for (guint i = 0; i < target->schemas->len; i++) {
        const JtSchema *schema = target->schemas->pdata[i];
        if (!g_str_equal(id, schema->id))
            continue;
        g_clear_pointer(&target->panes[i], jt_table_unref);
        if (!jt_json_is_at(cursor, '{'))
            break;
        target->panes[i] = read_table(cursor, schema);
        return target->panes[i] != NULL;
    }
    return jt_json_skip(cursor);
}

static void drop_panes(const Target *target)
{
    for (guint i = 0; i < target->schemas->len; i++)
        g_clear_pointer(&target->panes[i], jt_table_unref);
}

static bool read_alert(JtJsonCursor *cursor, size_t index, void *alerts)
{
    if (index >= JT_MOST_ALERTS)
        return jt_json_skip(cursor);
    return json_array_append_new(alerts, jt_json_read_value(cursor)) == 0;
}

static bool read_target_member(JtJsonCursor *cursor, const char *key, void *data)
{
    Target *target = data;
    if (g_str_equal(key, "panes")) {
        drop_panes(target);
        return jt_json_read_object(cursor, read_pane, target);
    }
    if (g_str_equal(key, "alerts")) {
        json_t *alerts = json_array();
        json_object_set_new(target->head, key, alerts);
        return jt_json_read_array(cursor, read_alert, alerts);
    }
    return keep_scalar(cursor, key, target->head);
}

static void add_snapshot(JtJsonDocument *document, const Target *target)
{
    JtSnapshot *snapshot = jt_json_decode_snapshot(target->head, 0, NULL, &document->bad_target);
    if (!snapshot)
        return;
    for (guint i = 0; i < target->schemas->len; i++)
        if (target->panes[i])
            g_ptr_array_add(snapshot->panes, jt_table_ref(target->panes[i]));
    g_ptr_array_add(document->snapshots, snapshot);
}

static bool read_target(JtJsonCursor *cursor, size_t index, void *data)
{
    const Reading *reading = data;
    reading->document->target_count = index + 1;
    if (index >= JT_MOST_JSON_TARGETS || reading->document->bad_target)
        return jt_json_skip(cursor);
    g_autoptr(json_t) head = json_object();
    g_autofree JtTable **panes = g_new0(JtTable *, reading->schemas->len);
    Target target = {.schemas = reading->schemas, .head = head, .panes = panes};
    bool is_whole = jt_json_read_object(cursor, read_target_member, &target);
    if (is_whole)
        add_snapshot(reading->document, &target);
    drop_panes(&target);
    return is_whole;
}

static bool read_document_member(JtJsonCursor *cursor, const char *key, void *data)
{
    Reading *reading = data;
    JtJsonDocument *document = reading->document;
    if (!g_str_equal(key, "targets"))
        return keep_scalar(cursor, key, document->head);
    document->has_targets = jt_json_is_at(cursor, '[');
    document->target_count = 0;
    g_ptr_array_set_size(document->snapshots, 0);
    g_clear_error(&document->bad_target);
    return jt_json_read_array(cursor, read_target, reading);
}

bool jt_json_document_read(JtJsonDocument *document, JtJsonCursor *cursor, const GPtrArray *schemas)
{
    *document = (JtJsonDocument){.head = json_object(), .snapshots = jt_snapshots_new()};
    if (!jt_json_read_object(cursor, read_document_member, &(Reading){.schemas = schemas, .document = document}))
        return false;
    gint64 time = jt_json_decode_time(document->head, "time");
    for (guint i = 0; i < document->snapshots->len; i++)
        ((JtSnapshot *)document->snapshots->pdata[i])->time = time;
    return true;
}

GPtrArray *jt_json_document_snapshots(const JtJsonDocument *document, GError **error)
{
    double version = jt_json_get_number(document->head, "schema");
    if (version > JT_JSON_SCHEMA)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "its JSON has schema %.0f, and this jittop reads schema %d; upgrade jittop", version,
                            JT_JSON_SCHEMA);
    if (isnan(version) || !document->has_targets)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "its JSON has no `schema` and `targets`, so it is no snapshot");
    if (document->target_count > JT_MOST_JSON_TARGETS)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "its JSON has more than %d targets", JT_MOST_JSON_TARGETS);
    if (document->bad_target)
        return jt_fail_again_null(error, document->bad_target);
    return g_ptr_array_ref(document->snapshots);
}

void jt_json_document_clear(JtJsonDocument *document)
{
    json_decref(document->head);
    g_clear_pointer(&document->snapshots, g_ptr_array_unref);
    g_clear_error(&document->bad_target);
    *document = (JtJsonDocument){0};
}
