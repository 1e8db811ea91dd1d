#include "core/store/frame.h"

#include "core/model/json.h"
#include "core/store/pane_encode.h"

struct JtFrameWriter {
    GHashTable *panes; /* of the latest frame: a schema's address and a target's id -> their JtPaneWriter */
    guint64 load;      /* the sum of their loads */
    guint64 written;   /* the size of the chain's frames */
};

static GHashTable *new_panes(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_pane_writer_free);
}

JtFrameWriter *jt_frame_writer_new(void)
{
    JtFrameWriter *writer = g_new0(JtFrameWriter, 1);
    writer->panes = new_panes();
    return writer;
}

void jt_frame_writer_free(JtFrameWriter *writer)
{
    g_hash_table_unref(writer->panes);
    g_free(writer);
}

/* Moves the pane's writer over from `before`. Returns the pane's weight. */
static size_t put_pane(JtFrameWriter *writer, GHashTable *before, const char *target, const JtTable *pane, GString *out)
{
    char *name = g_strdup_printf("%p %s", (const void *)pane->schema, target);
    g_autofree void *old_name = NULL;
    void *pane_writer = NULL;
    if (!g_hash_table_steal_extended(before, name, &old_name, &pane_writer))
        pane_writer = jt_pane_writer_new(pane->schema);
    g_hash_table_insert(writer->panes, name, pane_writer);
    g_autoptr(GString) body = g_string_new(NULL);
    JtPaneForm form = jt_pane_writer_put(pane_writer, pane, body);
    jt_frame_put_text(out, pane->schema->id);
    jt_frame_put_number(out, form);
    jt_frame_put_bytes(out, body->str, body->len);
    writer->load += jt_pane_writer_load(pane_writer);
    return jt_pane_writer_weight(pane_writer);
}

GString *jt_frame_writer_encode(JtFrameWriter *writer, const GPtrArray *snapshots, JtChainPlace place)
{
    g_autoptr(GHashTable) before = writer->panes;
    writer->panes = new_panes();
    if (place == JT_CHAIN_STARTS) {
        g_hash_table_remove_all(before);
        writer->load = 0;
        writer->written = 0;
    }
    /* A reader may take on the new rows and panes before it lets go of the old. */
    guint64 old_load = writer->load;
    writer->load = 0;
    g_autoptr(GString) out = g_string_new(NULL);
    size_t weight = 0;
    jt_frame_put_number(out, snapshots->len);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        g_autoptr(json_t) about = jt_json_snapshot(snapshot, NULL);
        g_autofree char *line = jt_json_line(about);
        jt_frame_put_text(out, snapshot->identity.id);
        jt_frame_put_text(out, line);
        jt_frame_put_number(out, snapshot->panes->len);
        for (guint k = 0; k < snapshot->panes->len; k++)
            weight += put_pane(writer, before, snapshot->identity.id, snapshot->panes->pdata[k], out);
    }
    writer->written += out->len;
    bool fits = weight <= JT_HEAVIEST_SAMPLE && writer->written + old_load + writer->load <= JT_HEAVIEST_CHAIN;
    return fits ? g_steal_pointer(&out) : NULL;
}
