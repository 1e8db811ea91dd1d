/* Reads a pane as pane_encode.c writes it. Rows stay numbers until a table is asked for. */
#include "core/store/pane_format.h"
#include "core/store/row_decode.h"
#include "core/store/weight.h"

typedef struct {
    JtRowReader *reader;
    GPtrArray *rows; /* of JtStoredRow */
    guint64 state;
    JtFrameBytes reason, partial;
} Pane;

/* One table in the making. */
typedef struct {
    const JtRowReader *reader;
    const JtPaneLayout *children[JT_MOST_STORED_CHILDREN]; /* of the stored ones; NULL for one that jittop lacks */
    gint64 *room;
    bool bad;
} Making;

static void free_pane(void *data)
{
    Pane *pane = data;
    for (guint i = 0; i < pane->rows->len; i++)
        jt_stored_row_free(pane->reader, pane->rows->pdata[i]);
    g_ptr_array_unref(pane->rows);
    jt_row_reader_free(pane->reader);
    g_free(pane);
}

/* Moves over a list of places, and checks that each is that of a row. Returns the list. */
static JtFrameBytes skip_places(JtFrameBytes *in, guint rows)
{
    JtFrameBytes places = *in;
    guint64 next = 0;
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--) {
        guint64 gap = jt_frame_get_number(in);
        in->bad |= gap >= rows - next;
        next += gap + 1;
    }
    return places;
}

static bool change_rows(Pane *pane, JtFrameBytes places, JtRowInput *input)
{
    guint64 next = 0;
    for (guint64 left = jt_frame_get_number(&places); left > 0; left--) {
        next += jt_frame_get_number(&places);
        if (!jt_stored_row_change(pane->reader, pane->rows->pdata[next++], JT_ROW_CHANGED, input))
            return false;
    }
    return true;
}

static void remove_rows(Pane *pane, JtFrameBytes places)
{
    void **rows = pane->rows->pdata;
    guint64 count = jt_frame_get_number(&places);
    if (count == 0)
        return;
    guint64 kept = jt_frame_get_number(&places);
    guint64 next = kept;
    for (; count > 0; count--) {
        jt_stored_row_free(pane->reader, rows[next++]);
        guint64 gap = count > 1 ? jt_frame_get_number(&places) : pane->rows->len - next;
        memmove(rows + kept, rows + next, gap * sizeof *rows);
        kept += gap;
        next += gap;
    }
    g_ptr_array_set_size(pane->rows, (int)kept);
}

static bool add_rows(Pane *pane, guint64 count, JtRowInput *input)
{
    for (; count > 0; count--) {
        JtStoredRow *row = jt_stored_row_new(pane->reader);
        g_ptr_array_add(pane->rows, row);
        if (!jt_stored_row_change(pane->reader, row, JT_ROW_ADDED, input))
            return false;
    }
    return true;
}

static bool change(void *data, JtFrameBytes in)
{
    Pane *pane = data;
    pane->state = jt_frame_get_number(&in);
    pane->reason = jt_frame_get_bytes(&in);
    pane->partial = jt_frame_get_bytes(&in);
    JtFrameBytes changed = skip_places(&in, pane->rows->len);
    JtFrameBytes removed = skip_places(&in, pane->rows->len);
    guint64 added = jt_frame_get_number(&in);
    JtRowInput input;
    input.texts = jt_frame_get_bytes(&in);
    input.shapes = jt_frame_get_bytes(&in);
    input.values = jt_frame_get_bytes(&in);
    if (in.bad || !change_rows(pane, changed, &input))
        return false;
    remove_rows(pane, removed);
    return add_rows(pane, added, &input);
}

static void *start(JtFrameBytes body, gint64 *room)
{
    JtRowReader *reader = jt_row_reader_new(&body, room);
    if (!reader)
        return NULL;
    Pane *pane = g_new(Pane, 1);
    *pane = (Pane){.reader = reader, .rows = g_ptr_array_new()};
    if (!change(pane, body))
        g_clear_pointer(&pane, free_pane);
    return pane;
}

/* False once the room is used up, or anything is damaged. */
static bool take_room(Making *making, size_t bytes)
{
    *making->room -= (gint64)bytes;
    making->bad |= *making->room < 0;
    return !making->bad;
}

/* An invalid byte becomes a character of three. */
static size_t text_weight(const char *text)
{
    const char *rest = NULL;
    g_utf8_validate(text, -1, &rest);
    return JT_TEXT_WEIGHT + (size_t)(rest - text) + 3 * strlen(rest);
}

/* NULL for unknown. It may be invalid UTF-8, and may lie in `digits`. */
static const char *text_of(Making *making, double cell, JtFigure *digits)
{
    if (isnan(cell))
        return NULL;
    if (cell >= 0 && cell < 0x1p53) {
        g_snprintf(digits->text, sizeof digits->text, "%" G_GUINT64_FORMAT, (guint64)cell);
        return take_room(making, text_weight(digits->text)) ? digits->text : NULL;
    }
    guint place = jt_text_place(cell);
    making->bad |= place >= making->reader->texts->len;
    if (making->bad)
        return NULL;
    const char *text = making->reader->texts->pdata[place];
    return take_room(making, text_weight(text)) ? text : NULL;
}

static char *copy_text(Making *making, double cell)
{
    const char *text = text_of(making, cell, &(JtFigure){0});
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

/* A row whose key is unknown has its place for a key. NULL if it is damaged. */
static JtRow *make_row(Making *making, const JtPaneLayout *layout, const double *cells, JtTable *table)
{
    JtFigure digits;
    const char *key = text_of(making, isnan(cells[JT_KEY_CELL]) ? table->rows->len : cells[JT_KEY_CELL], &digits);
    if (!key || !take_room(making, jt_cells_weight(JT_FIRST_COLUMN_CELL + layout->schema->width)))
        return NULL;
    JtRow *row = jt_table_add(table, key);
    for (guint i = 0; i < layout->width; i++) {
        int column = layout->stored[i].column;
        double cell = cells[JT_FIRST_COLUMN_CELL + i];
        if (column < 0 || isnan(cell))
            continue;
        if (layout->stored[i].is_text)
            jt_row_set_text(row, column, text_of(making, cell, &digits));
        else
            jt_row_set(row, column, cell);
    }
    return making->bad ? NULL : row;
}

static JtTable *make_child(Making *making, guint child, const double *head, const JtStoredRows *rows)
{
    const JtPaneLayout *layout = making->children[child];
    const JtSheet *sheet = &making->reader->children[child];
    if (layout->width != sheet->columns || head[JT_HEAD_STATE] < 0 || head[JT_HEAD_STATE] > G_MAXUINT)
        return NULL;
    if (!take_room(making, JT_TABLE_WEIGHT))
        return NULL;
    char *reason = copy_text(making, head[JT_HEAD_REASON]);
    char *partial = copy_text(making, head[JT_HEAD_PARTIAL]);
    g_autoptr(JtTable) table = jt_pane_layout_start_table(layout, (guint64)head[JT_HEAD_STATE], reason, partial);
    for (guint i = 0; table && i < rows->count; i++)
        if (!make_row(making, layout, rows->cells + (size_t)i * sheet->width, table))
            return NULL;
    return making->bad ? NULL : g_steal_pointer(&table);
}

static bool make_children(Making *making, const JtStoredRow *stored, JtRow *row)
{
    const double *head = stored->cells + JT_FIRST_COLUMN_CELL + making->reader->top.columns;
    for (guint i = 0; i < making->reader->child_count; i++, head += JT_HEAD_CELLS) {
        if (!making->children[i] || isnan(head[JT_HEAD_STATE]))
            continue;
        JtTable *child = make_child(making, i, head, &stored->children[i]);
        if (!child)
            return false;
        jt_row_add_child(row, child);
    }
    return true;
}

static JtTable *make_table(const void *data, const JtPaneLayout *layout, gint64 *room)
{
    const Pane *pane = data;
    Making making = {.reader = pane->reader, .room = room};
    if (layout->width != pane->reader->top.columns)
        return NULL;
    for (guint i = 0; i < pane->reader->child_count; i++)
        making.children[i] = jt_pane_layout_child(layout, pane->reader->children[i].id);
    g_autoptr(JtTable) table = jt_pane_layout_start_table(layout, pane->state, jt_frame_copy_text(pane->reason),
                                                          jt_frame_copy_text(pane->partial));
    for (guint i = 0; table && i < pane->rows->len; i++) {
        const JtStoredRow *stored = pane->rows->pdata[i];
        JtRow *row = make_row(&making, layout, stored->cells, table);
        if (!row || !make_children(&making, stored, row))
            return NULL;
    }
    return g_steal_pointer(&table);
}

const JtPaneFormat jt_pane_version_2 = {.start = start, .change = change, .table = make_table, .free = free_pane};
