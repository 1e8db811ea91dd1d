#include "core/store/frame.h"

#include "core/model/json.h"
#include "core/model/json_decode.h"
#include "core/model/text.h"
#include "core/store/frame_bytes.h"

#include <string.h>

#define MOST_COLUMNS 256

typedef struct {
    char *id;
    bool is_text;
} StoredColumn;

/* Its bytes lie in the reader's frames. */
typedef struct {
    JtFrameBytes head;   /* of its latest table */
    JtFrameBytes whole;  /* the latest table that had every row */
    GHashTable *changes; /* since then: a set of places where a key begins, each with where its cells end, or NULL if it
                            was removed */
} Pane;

typedef struct {
    JtFrameBytes about;
    GHashTable *panes; /* by JtSchema */
} Target;

struct JtFrameReader {
    GHashTable *columns; /* a table's name -> its StoredColumns */
    GHashTable *targets; /* by id */
    GPtrArray *order;
    GPtrArray *frames;
};

static char *get_text(JtFrameBytes *in)
{
    JtFrameBytes text = jt_frame_get_bytes(in);
    return text.at ? g_utf8_make_valid(text.at, text.end - text.at) : NULL;
}

static double get_figure(JtFrameBytes *in)
{
    guint64 form = jt_frame_get_number(in);
    guint64 bits = 0;
    double figure = NAN;
    if (form != JT_CELL_DOUBLE)
        return form == JT_CELL_UNKNOWN ? NAN : (double)(form - JT_CELL_INTEGER);
    in->bad |= in->end - in->at < (ptrdiff_t)sizeof bits;
    if (in->bad)
        return NAN;
    memcpy(&bits, in->at, sizeof bits);
    in->at += sizeof bits;
    bits = GUINT64_FROM_LE(bits);
    memcpy(&figure, &bits, sizeof figure);
    return figure;
}

static bool is_word(JtFrameBytes bytes, const char *word)
{
    return bytes.at && (size_t)(bytes.end - bytes.at) == strlen(word) && memcmp(bytes.at, word, strlen(word)) == 0;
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

static void free_target(void *target)
{
    g_hash_table_unref(((Target *)target)->panes);
    g_free(target);
}

static void clear_column(void *column)
{
    g_free(((StoredColumn *)column)->id);
}

static GHashTable *new_targets(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_target);
}

JtFrameReader *jt_frame_reader_new(void)
{
    JtFrameReader *reader = g_new(JtFrameReader, 1);
    *reader = (JtFrameReader){
        .columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .targets = new_targets(),
        .order = g_ptr_array_new(),
        .frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    return reader;
}

void jt_frame_reader_free(JtFrameReader *reader)
{
    g_hash_table_unref(reader->columns);
    g_hash_table_unref(reader->targets);
    g_ptr_array_unref(reader->order);
    g_ptr_array_unref(reader->frames);
    g_free(reader);
}

void jt_frame_reader_declare(JtFrameReader *reader, const char *table, const char *column, bool is_text)
{
    GArray *columns = g_hash_table_lookup(reader->columns, table);
    if (!columns) {
        columns = g_array_new(FALSE, FALSE, sizeof(StoredColumn));
        g_array_set_clear_func(columns, clear_column);
        g_hash_table_insert(reader->columns, g_strdup(table), columns);
    }
    if (columns->len < MOST_COLUMNS)
        g_array_append_val(columns, ((StoredColumn){.id = g_strdup(column), .is_text = is_text}));
}

static bool apply_changes(Pane *pane, JtFrameBytes in)
{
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

static JtSchema *find_schema(const GPtrArray *schemas, JtFrameBytes id)
{
    for (guint i = 0; i < schemas->len; i++) {
        JtSchema *schema = schemas->pdata[i];
        if (is_word(id, schema->id))
            return schema;
    }
    return NULL;
}

static Pane *new_pane(JtFrameBytes whole)
{
    Pane *pane = g_new(Pane, 1);
    *pane = (Pane){.head = whole, .whole = whole, .changes = g_hash_table_new(hash_key, same_key)};
    return pane;
}

static void apply_pane(Target *target, GHashTable *before, JtFrameBytes *in, const GPtrArray *schemas)
{
    JtFrameBytes id = jt_frame_get_bytes(in);
    guint64 form = jt_frame_get_number(in);
    JtFrameBytes bytes = jt_frame_get_bytes(in);
    JtSchema *schema = find_schema(schemas, id);
    if (!schema)
        return;
    void *pane = NULL;
    if (form == JT_PANE_WHOLE)
        pane = new_pane(bytes);
    else if (form == JT_PANE_SAME || form == JT_PANE_CHANGES)
        g_hash_table_steal_extended(before, schema, NULL, &pane);
    if (!pane) {
        in->bad = true;
        return;
    }
    g_hash_table_insert(target->panes, schema, pane);
    if (form == JT_PANE_CHANGES && !apply_changes(pane, bytes))
        in->bad = true;
}

static void apply_target(JtFrameReader *reader, GHashTable *earlier_targets, JtFrameBytes *in, const GPtrArray *schemas)
{
    char *id = get_text(in);
    in->bad |= !id || g_hash_table_contains(reader->targets, id);
    if (in->bad) {
        g_free(id);
        return;
    }
    const Target *earlier = g_hash_table_lookup(earlier_targets, id);
    g_autoptr(GHashTable) before = earlier ? g_hash_table_ref(earlier->panes) : g_hash_table_new(NULL, NULL);
    Target *target = g_new(Target, 1);
    *target = (Target){.about = jt_frame_get_bytes(in), .panes = g_hash_table_new_full(NULL, NULL, NULL, free_pane)};
    g_hash_table_insert(reader->targets, id, target);
    g_ptr_array_add(reader->order, target);
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--)
        apply_pane(target, before, in, schemas);
}

bool jt_frame_reader_apply(JtFrameReader *reader, GBytes *frame, JtChainPlace place, const GPtrArray *schemas)
{
    g_autoptr(GHashTable) before = reader->targets;
    reader->targets = new_targets();
    g_ptr_array_set_size(reader->order, 0);
    if (place == JT_CHAIN_STARTS) {
        g_hash_table_remove_all(before);
        g_ptr_array_set_size(reader->frames, 0);
    }
    g_ptr_array_add(reader->frames, g_bytes_ref(frame));
    const char *start = g_bytes_get_data(frame, NULL);
    if (!start)
        return false;
    JtFrameBytes in = {start, start + g_bytes_get_size(frame)};
    guint64 count = jt_frame_get_number(&in);
    in.bad |= count == 0 || count > JT_MOST_TARGETS;
    for (; count > 0 && !in.bad; count--)
        apply_target(reader, before, &in, schemas);
    return !in.bad;
}

/* How a stored table maps to today's schema. */
typedef struct Layout {
    const JtSchema *schema;
    const GArray *stored;
    int columns[MOST_COLUMNS]; /* -1 for one that jittop lacks */
    struct Layout *children;   /* ends with a NULL schema */
} Layout;

static void plan_layout(Layout *layout, const JtFrameReader *reader, const JtSchema *schema, const char *name)
{
    *layout = (Layout){.schema = schema, .stored = g_hash_table_lookup(reader->columns, name)};
    for (guint i = 0; layout->stored && i < layout->stored->len; i++) {
        const StoredColumn *stored = &g_array_index(layout->stored, StoredColumn, i);
        int column = jt_schema_find(schema, stored->id);
        bool same = column >= 0 && g_str_equal(schema->columns[column].id, stored->id) &&
                    jt_unit_is_text(schema->columns[column].unit) == stored->is_text;
        layout->columns[i] = same ? column : -1;
    }
}

static JtTable *get_table(const Layout *layout, const Pane *pane);

static bool get_children(const Layout *layout, JtFrameBytes *in, JtRow *row)
{
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--) {
        JtFrameBytes id = jt_frame_get_bytes(in);
        JtFrameBytes bytes = jt_frame_get_bytes(in);
        for (const Layout *child = layout->children; child && child->schema; child++) {
            if (!is_word(id, child->schema->id))
                continue;
            JtTable *table = get_table(child, &(Pane){.head = bytes, .whole = bytes});
            if (table)
                jt_row_add_child(row, table);
            else
                in->bad = true;
        }
    }
    return !in->bad;
}

static bool get_row(const Layout *layout, JtFrameBytes *in, JtTable *table)
{
    g_autofree char *key = get_text(in);
    JtFrameBytes cells = jt_frame_get_bytes(in);
    if (!key || !cells.at)
        return false;
    JtRow *row = jt_table_add(table, key);
    for (guint i = 0; i < layout->stored->len; i++) {
        int column = layout->columns[i];
        if (g_array_index(layout->stored, StoredColumn, i).is_text) {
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
static bool get_unchanged_rows(const Layout *layout, const Pane *pane, JtTable *table)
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

static bool get_changed_rows(const Layout *layout, const Pane *pane, JtTable *table)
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

static JtTable *get_table(const Layout *layout, const Pane *pane)
{
    g_autoptr(JtTable) table = jt_table_new(layout->schema);
    JtFrameBytes in = pane->head;
    guint64 state = jt_frame_get_number(&in);
    table->state = (JtPaneState)MIN(state / 2, JT_PANE_UNAVAILABLE);
    table->failed = state % 2 && table->state != JT_PANE_OK;
    table->reason = get_text(&in);
    table->partial = get_text(&in);
    if (in.bad || !layout->stored || (table->state != JT_PANE_OK && !table->reason))
        return NULL;
    if (!get_unchanged_rows(layout, pane, table) || !get_changed_rows(layout, pane, table))
        return NULL;
    return g_steal_pointer(&table);
}

static JtTable *get_pane(const JtFrameReader *reader, const JtSchema *schema, const Pane *pane)
{
    int count = 0;
    while (schema->details && schema->details[count])
        count++;
    g_autofree Layout *layouts = g_new0(Layout, count + 2);
    plan_layout(layouts, reader, schema, schema->id);
    layouts->children = layouts + 1;
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strconcat(schema->id, "/", schema->details[i]->id, NULL);
        plan_layout(&layouts->children[i], reader, schema->details[i], name);
    }
    return get_table(layouts, pane);
}

GPtrArray *jt_frame_reader_snapshots(const JtFrameReader *reader, gint64 time, const GPtrArray *schemas)
{
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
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
            const Pane *stored = g_hash_table_lookup(target->panes, schemas->pdata[k]);
            if (!stored)
                continue;
            JtTable *pane = get_pane(reader, schemas->pdata[k], stored);
            if (!pane)
                return NULL;
            g_ptr_array_add(snapshot->panes, pane);
        }
    }
    return g_steal_pointer(&snapshots);
}
