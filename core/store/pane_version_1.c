/* Reads a pane of version 1, which jittop no longer writes. Rows stay bytes until a table is asked for. */
#include "core/model/text.h"
#include "core/store/pane_format.h"

enum { CELL_UNKNOWN, CELL_DOUBLE, CELL_INTEGER };

typedef struct {
    JtFrameBytes head;   /* of its latest table */
    JtFrameBytes whole;  /* the latest table that had every row */
    GHashTable *changes; /* since then: a set of places where a key begins, each with where its cells end, or NULL if it
                            was removed */
} Pane;

static char *get_text(JtFrameBytes *in)
{
    return jt_frame_copy_text(jt_frame_get_bytes(in));
}

static double get_figure(JtFrameBytes *in)
{
    guint64 form = jt_frame_get_number(in);
    if (form == CELL_DOUBLE)
        return jt_frame_get_double(in);
    return form == CELL_UNKNOWN ? NAN : (double)(form - CELL_INTEGER);
}

/* Of a key whose bounds have been checked. */
static JtFrameBytes key_at(const void *place)
{
    const char *at = place;
    size_t length = 0;
    for (int shift = 0; shift == 0 || at[-1] & 0x80; shift += 7)
        length |= (size_t)(*at++ & 0x7F) << shift;
    return (JtFrameBytes){at, at + length - 1};
}

static guint hash_key(const void *place)
{
    JtFrameBytes key = key_at(place);
    return (guint)jt_text_hash(key.at, key.end - key.at);
}

static gboolean same_key(const void *left, const void *right)
{
    JtFrameBytes a = key_at(left);
    JtFrameBytes b = key_at(right);
    return a.end - a.at == b.end - b.at && memcmp(a.at, b.at, a.end - a.at) == 0;
}

/* Moves over a key, and returns where it began; NULL if it is damaged. */
static const char *skip_key(JtFrameBytes *in)
{
    const char *place = in->at;
    in->bad |= !jt_frame_get_bytes(in).at;
    return in->bad ? NULL : place;
}

/* Moves to the first row, and returns how many there are. */
static guint64 skip_head(JtFrameBytes *in)
{
    jt_frame_get_number(in);
    jt_frame_get_bytes(in);
    jt_frame_get_bytes(in);
    return jt_frame_get_number(in);
}

static void free_pane(void *pane)
{
    g_hash_table_unref(((Pane *)pane)->changes);
    g_free(pane);
}

static void *start(JtFrameBytes whole, G_GNUC_UNUSED gint64 *room)
{
    Pane *pane = g_new(Pane, 1);
    *pane = (Pane){.head = whole, .whole = whole, .changes = g_hash_table_new(hash_key, same_key)};
    return pane;
}

static bool change(void *data, JtFrameBytes in)
{
    Pane *pane = data;
    pane->head = in;
    for (guint64 left = skip_head(&in); left > 0 && !in.bad; left--) {
        const char *key = skip_key(&in);
        jt_frame_get_bytes(&in);
        if (!in.bad)
            g_hash_table_replace(pane->changes, (void *)key, (void *)in.at);
    }
    for (guint64 left = jt_frame_get_number(&in); left > 0 && !in.bad; left--) {
        const char *key = skip_key(&in);
        if (key)
            g_hash_table_replace(pane->changes, (void *)key, NULL);
    }
    return !in.bad;
}

static JtTable *get_table(const JtPaneLayout *layout, const Pane *pane);

static bool get_children(const JtPaneLayout *layout, JtFrameBytes *in, JtRow *row)
{
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--) {
        const JtPaneLayout *child = jt_pane_layout_child(layout, jt_frame_get_bytes(in));
        JtFrameBytes bytes = jt_frame_get_bytes(in);
        if (!child)
            continue;
        JtTable *table = get_table(child, &(Pane){.head = bytes, .whole = bytes});
        if (table)
            jt_row_add_child(row, table);
        else
            in->bad = true;
    }
    return !in->bad;
}

static bool get_row(const JtPaneLayout *layout, JtFrameBytes *in, JtTable *table)
{
    g_autofree char *key = get_text(in);
    JtFrameBytes cells = jt_frame_get_bytes(in);
    if (!key || !cells.at)
        return false;
    JtRow *row = jt_table_add(table, key);
    for (guint i = 0; i < layout->width; i++) {
        int column = layout->stored[i].column;
        if (layout->stored[i].is_text) {
            g_autofree char *text = get_text(&cells);
            if (column >= 0) {
                g_free(row->cells[column].text);
                row->cells[column].text = g_steal_pointer(&text);
            }
        } else {
            double figure = get_figure(&cells);
            if (column >= 0)
                jt_row_set(row, column, figure);
        }
    }
    return get_children(layout, &cells, row);
}

/* The rows of the latest whole table that have not changed since. False if they are damaged. */
static bool get_unchanged_rows(const JtPaneLayout *layout, const Pane *pane, JtTable *table)
{
    JtFrameBytes in = pane->whole;
    bool has_changes = pane->changes && g_hash_table_size(pane->changes) > 0;
    for (guint64 left = skip_head(&in); left > 0 && !in.bad; left--) {
        JtFrameBytes row = in;
        const char *key = skip_key(&in);
        jt_frame_get_bytes(&in);
        if (in.bad)
            return false;
        bool changed = has_changes && g_hash_table_contains(pane->changes, key);
        if (!changed && !get_row(layout, &row, table))
            return false;
    }
    return !in.bad;
}

static bool get_changed_rows(const JtPaneLayout *layout, const Pane *pane, JtTable *table)
{
    if (!pane->changes)
        return true;
    GHashTableIter changes;
    g_hash_table_iter_init(&changes, pane->changes);
    for (void *key = NULL, *end = NULL; g_hash_table_iter_next(&changes, &key, &end);) {
        bool removed = end == NULL;
        if (!removed && !get_row(layout, &(JtFrameBytes){.at = key, .end = end}, table))
            return false;
    }
    return true;
}

static JtTable *get_table(const JtPaneLayout *layout, const Pane *pane)
{
    JtFrameBytes in = pane->head;
    guint64 state = jt_frame_get_number(&in);
    char *reason = get_text(&in);
    char *partial = get_text(&in);
    g_autoptr(JtTable) table = jt_pane_layout_start_table(layout, state, reason, partial);
    if (in.bad || !table || !get_unchanged_rows(layout, pane, table) || !get_changed_rows(layout, pane, table))
        return NULL;
    return g_steal_pointer(&table);
}

static JtTable *make_table(const void *pane, const JtPaneLayout *layout, G_GNUC_UNUSED gint64 *room)
{
    return get_table(layout, pane);
}

const JtPaneFormat jt_pane_version_1 = {.start = start, .change = change, .table = make_table, .free = free_pane};
