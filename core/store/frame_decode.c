#include "core/store/frame.h"

#include "core/model/json.h"
#include "core/model/json_decode.h"
#include "core/store/pane_format.h"

/* A later release may have more columns than the one that weighed the sample. */
#define ROOM_FOR_TABLES ((gint64)JT_HEAVIEST_SAMPLE * 3 / 2)

typedef struct {
    JtFrameBytes about;
    GHashTable *panes; /* by JtSchema */
} Target;

struct JtFrameReader {
    const JtPaneFormat *format;
    JtStoredColumns *columns;
    GHashTable *targets; /* by id */
    GPtrArray *order;
    GPtrArray *frames; /* the targets' bytes lie in these */
    gint64 room;
};

static void free_target(void *target)
{
    g_hash_table_unref(((Target *)target)->panes);
    g_free(target);
}

static GHashTable *new_targets(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_target);
}

JtFrameReader *jt_frame_reader_new(gint64 version)
{
    JtFrameReader *reader = g_new(JtFrameReader, 1);
    *reader = (JtFrameReader){
        .format = version < 2 ? &jt_pane_version_1 : &jt_pane_version_2,
        .columns = jt_stored_columns_new(),
        .targets = new_targets(),
        .order = g_ptr_array_new(),
        .frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .room = JT_HEAVIEST_CHAIN,
    };
    return reader;
}

void jt_frame_reader_free(JtFrameReader *reader)
{
    jt_stored_columns_free(reader->columns);
    g_hash_table_unref(reader->targets);
    g_ptr_array_unref(reader->order);
    g_ptr_array_unref(reader->frames);
    g_free(reader);
}

void jt_frame_reader_declare(JtFrameReader *reader, const char *table, const char *column, bool is_text)
{
    jt_stored_columns_add(reader->columns, table, column, is_text);
}

static JtSchema *find_schema(const GPtrArray *schemas, JtFrameBytes id)
{
    for (guint i = 0; i < schemas->len; i++) {
        JtSchema *schema = schemas->pdata[i];
        if (jt_frame_bytes_are(id, schema->id))
            return schema;
    }
    return NULL;
}

static void apply_pane(JtFrameReader *reader, Target *target, GHashTable *before, JtFrameBytes *in,
                       const GPtrArray *schemas)
{
    JtFrameBytes id = jt_frame_get_bytes(in);
    guint64 form = jt_frame_get_number(in);
    JtFrameBytes bytes = jt_frame_get_bytes(in);
    JtSchema *schema = find_schema(schemas, id);
    if (!schema)
        return;
    void *pane = NULL;
    if (form == JT_PANE_WHOLE)
        pane = reader->format->start(bytes, &reader->room);
    else if (form == JT_PANE_SAME || form == JT_PANE_CHANGES)
        g_hash_table_steal_extended(before, schema, NULL, &pane);
    if (!pane) {
        in->bad = true;
        return;
    }
    g_hash_table_insert(target->panes, schema, pane);
    if (form == JT_PANE_CHANGES && !reader->format->change(pane, bytes))
        in->bad = true;
}

static void apply_target(JtFrameReader *reader, GHashTable *earlier_targets, JtFrameBytes *in, const GPtrArray *schemas)
{
    char *id = jt_frame_copy_text(jt_frame_get_bytes(in));
    in->bad |= !id || g_hash_table_contains(reader->targets, id);
    if (in->bad) {
        g_free(id);
        return;
    }
    const Target *earlier = g_hash_table_lookup(earlier_targets, id);
    g_autoptr(GHashTable) before = earlier ? g_hash_table_ref(earlier->panes) : g_hash_table_new(NULL, NULL);
    Target *target = g_new(Target, 1);
    *target = (Target){.about = jt_frame_get_bytes(in),
                       .panes = g_hash_table_new_full(NULL, NULL, NULL, reader->format->free)};
    g_hash_table_insert(reader->targets, id, target);
    g_ptr_array_add(reader->order, target);
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--)
        apply_pane(reader, target, before, in, schemas);
}

bool jt_frame_reader_apply(JtFrameReader *reader, GBytes *frame, JtChainPlace place, const GPtrArray *schemas)
{
    g_autoptr(GHashTable) before = reader->targets;
    reader->targets = new_targets();
    g_ptr_array_set_size(reader->order, 0);
    if (place == JT_CHAIN_STARTS) {
        g_hash_table_remove_all(before);
        g_ptr_array_set_size(reader->frames, 0);
        reader->room = JT_HEAVIEST_CHAIN;
    }
    g_ptr_array_add(reader->frames, g_bytes_ref(frame));
    /* The writer of version 1 kept to no such limit. */
    if (reader->format != &jt_pane_version_1)
        reader->room -= (gint64)g_bytes_get_size(frame);
    const char *start = g_bytes_get_data(frame, NULL);
    if (!start || reader->room < 0)
        return false;
    JtFrameBytes in = {start, start + g_bytes_get_size(frame)};
    guint64 count = jt_frame_get_number(&in);
    in.bad |= count == 0 || count > JT_MOST_TARGETS;
    for (; count > 0 && !in.bad; count--)
        apply_target(reader, before, &in, schemas);
    return !in.bad;
}

GPtrArray *jt_frame_reader_snapshots(const JtFrameReader *reader, gint64 time, const GPtrArray *schemas)
{
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    gint64 room = ROOM_FOR_TABLES;
    for (guint i = 0; i < reader->order->len; i++) {
        const Target *target = reader->order->pdata[i];
        if (!target->about.at)
            return NULL;
        g_autoptr(json_t) about = jt_json_parse(target->about.at, target->about.end - target->about.at, NULL);
        JtSnapshot *snapshot = jt_json_decode_snapshot(about, time, NULL, NULL);
        if (!snapshot)
            return NULL;
        g_ptr_array_add(snapshots, snapshot);
        for (guint k = 0; k < schemas->len; k++) {
            const void *stored = g_hash_table_lookup(target->panes, schemas->pdata[k]);
            if (!stored)
                continue;
            g_autofree JtPaneLayout *layout = jt_pane_layout_new(reader->columns, schemas->pdata[k]);
            JtTable *pane = reader->format->table(stored, layout, &room);
            if (!pane)
                return NULL;
            g_ptr_array_add(snapshot->panes, pane);
        }
    }
    return g_steal_pointer(&snapshots);
}
