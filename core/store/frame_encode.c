#include "core/store/frame.h"

#include "core/model/json.h"
#include "core/store/frame_bytes.h"

#include <string.h>

/* A pane of so few rows is written whole, which keeps their order. */
#define FEW_ROWS 8

static void put_bytes(GString *out, const char *bytes, size_t length)
{
    jt_frame_put_number(out, bytes ? length + 1 : 0);
    if (bytes)
        g_string_append_len(out, bytes, (gssize)length);
}

static void put_text(GString *out, const char *text)
{
    put_bytes(out, text, text ? strlen(text) : 0);
}

static void put_figure(GString *out, double figure)
{
    if (isnan(figure)) {
        jt_frame_put_number(out, JT_CELL_UNKNOWN);
    } else if (figure >= 0 && figure < 0x1p53 && figure == floor(figure)) {
        jt_frame_put_number(out, JT_CELL_INTEGER + (guint64)figure);
    } else {
        guint64 bits = 0;
        memcpy(&bits, &figure, sizeof bits);
        bits = GUINT64_TO_LE(bits);
        jt_frame_put_number(out, JT_CELL_DOUBLE);
        g_string_append_len(out, (const char *)&bits, sizeof bits);
    }
}

static void put_table(GString *out, const JtTable *table, const GPtrArray *rows);

static void put_cells(GString *out, const JtRow *row)
{
    for (int i = 0; i < row->schema->width; i++) {
        if (jt_unit_is_text(row->schema->columns[i].unit))
            put_text(out, row->cells[i].text);
        else
            put_figure(out, row->cells[i].number);
    }
    jt_frame_put_number(out, row->children ? row->children->len : 0);
    for (guint i = 0; row->children && i < row->children->len; i++) {
        const JtTable *child = row->children->pdata[i];
        g_autoptr(GString) bytes = g_string_new(NULL);
        put_table(bytes, child, child->rows);
        put_text(out, child->schema->id);
        put_bytes(out, bytes->str, bytes->len);
    }
}

static void put_table(GString *out, const JtTable *table, const GPtrArray *rows)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    jt_frame_put_number(out, table->state * 2 + table->failed);
    put_text(out, table->reason);
    put_text(out, table->partial);
    jt_frame_put_number(out, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        put_cells(g_string_truncate(cells, 0), rows->pdata[i]);
        put_text(out, ((const JtRow *)rows->pdata[i])->key);
        put_bytes(out, cells->str, cells->len);
    }
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp((*(const JtRow *const *)left)->key, (*(const JtRow *const *)right)->key);
}

static bool keeps_order(const JtTable *pane)
{
    return pane->schema->sort == JT_UNSORTED || pane->rows->len <= FEW_ROWS;
}

/* Names that are alike compress best side by side. */
static void put_by_key(GString *out, const JtTable *table, const GPtrArray *rows)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(rows->len);
    g_ptr_array_extend(sorted, (GPtrArray *)rows, NULL, NULL);
    g_ptr_array_sort(sorted, compare_keys);
    put_table(out, table, sorted);
}

/* Plugins mostly keep a row that has not changed, and in its place. */
static void put_changes(GString *out, const JtTable *table, const JtTable *before)
{
    g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GString) old = g_string_new(NULL);
    g_autoptr(GString) new = g_string_new(NULL);
    for (guint i = 0; i < before->rows->len; i++)
        if (i >= table->rows->len || jt_table_row(before, i) != jt_table_row(table, i))
            g_hash_table_insert(left, jt_table_row(before, i)->key, before->rows->pdata[i]);
    for (guint i = 0; i < table->rows->len; i++) {
        const JtRow *row = jt_table_row(table, i);
        void *earlier = NULL;
        if (i < before->rows->len && jt_table_row(before, i) == row)
            continue;
        g_hash_table_steal_extended(left, row->key, NULL, &earlier);
        if (earlier == row)
            continue;
        if (earlier) {
            put_cells(g_string_truncate(old, 0), earlier);
            put_cells(g_string_truncate(new, 0), row);
        }
        if (!earlier || !g_string_equal(old, new))
            g_ptr_array_add(changed, (void *)row);
    }
    put_by_key(out, table, changed);
    jt_frame_put_number(out, g_hash_table_size(left));
    GHashTableIter removed;
    g_hash_table_iter_init(&removed, left);
    for (void *key = NULL; g_hash_table_iter_next(&removed, &key, NULL);)
        put_text(out, key);
}

static void put_pane(GString *out, const JtTable *pane, const JtTable *before)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    JtPaneForm form = JT_PANE_WHOLE;
    if (pane == before) {
        form = JT_PANE_SAME;
    } else if (keeps_order(pane)) {
        put_table(bytes, pane, pane->rows);
    } else if (!before) {
        put_by_key(bytes, pane, pane->rows);
    } else {
        form = JT_PANE_CHANGES;
        put_changes(bytes, pane, before);
    }
    put_text(out, pane->schema->id);
    jt_frame_put_number(out, form);
    put_bytes(out, bytes->str, bytes->len);
}

GString *jt_frame_encode(const GPtrArray *snapshots, const GPtrArray *before)
{
    GString *out = g_string_new(NULL);
    jt_frame_put_number(out, snapshots->len);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        const JtSnapshot *earlier = jt_snapshots_find(before, snapshot->identity.id);
        g_autoptr(json_t) about = jt_json_snapshot(snapshot, NULL);
        g_autofree char *line = jt_json_line(about);
        put_text(out, snapshot->identity.id);
        put_text(out, line);
        jt_frame_put_number(out, snapshot->panes->len);
        for (guint k = 0; k < snapshot->panes->len; k++) {
            const JtTable *pane = snapshot->panes->pdata[k];
            put_pane(out, pane, jt_snapshot_pane(earlier, pane->schema));
        }
    }
    return out;
}
