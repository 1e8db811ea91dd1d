#include "core/store/row_encode.h"

#include "core/store/cell_encode.h"
#include "core/store/frame_bytes.h"
#include "core/store/row_compare.h"
#include "core/store/weight.h"

#include <string.h>

/* A new row of a child table is compared with so many before it. */
#define MOST_MODELS 16

typedef struct {
    const JtSchema *schema;
    guint width; /* in cells */
    JtCellWriter *cells;
} Sheet;

struct JtRowWriter {
    Sheet top;
    Sheet children[JT_MOST_STORED_CHILDREN];
    guint child_count;
    GStringChunk *copies;
    GHashTable *texts;                /* -> 1 more than its place */
    GHashTable *shapes[JT_ROW_KINDS]; /* GBytes -> its number */
    GPtrArray *recalled;              /* by the place of a text: cells, or NULL */
    GArray *steps;
    GArray *siblings; /* the child table that is being written, as the reader has it */
    GString *shape;
    GString *new_texts, *row_shapes, *values;
    size_t kept_weight; /* of the numbered shapes and the recalled rows */
    guint most_steps;   /* in a shape without a number, which a reader holds only for its row */
};

static guint head_cell(const JtSchema *schema, guint child)
{
    return JT_FIRST_COLUMN_CELL + schema->width + child * JT_HEAD_CELLS;
}

static void init_sheet(Sheet *sheet, const JtSchema *schema, guint child_count)
{
    g_assert(schema->width <= JT_MOST_STORED_COLUMNS);
    *sheet = (Sheet){.schema = schema, .width = head_cell(schema, child_count)};
    sheet->cells = g_new0(JtCellWriter, sheet->width);
    sheet->cells[JT_KEY_CELL].is_text = true;
    for (int i = 0; i < schema->width; i++) {
        sheet->cells[JT_FIRST_COLUMN_CELL + i].is_text = jt_unit_is_text(schema->columns[i].unit);
        sheet->cells[JT_FIRST_COLUMN_CELL + i].repeats = schema->columns[i].unit == JT_BYTES;
    }
    for (guint i = 0; i < child_count; i++) {
        sheet->cells[head_cell(schema, i) + JT_HEAD_REASON].is_text = true;
        sheet->cells[head_cell(schema, i) + JT_HEAD_PARTIAL].is_text = true;
    }
}

static void clear_sheet(Sheet *sheet)
{
    for (guint i = 0; i < sheet->width; i++)
        jt_cell_writer_clear(&sheet->cells[i]);
    g_free(sheet->cells);
}

JtRowWriter *jt_row_writer_new(const JtSchema *schema)
{
    JtRowWriter *writer = g_new(JtRowWriter, 1);
    *writer = (JtRowWriter){
        .copies = g_string_chunk_new(1024),
        .texts = g_hash_table_new(g_str_hash, g_str_equal),
        .recalled = g_ptr_array_new_with_free_func(g_free),
        .steps = g_array_new(FALSE, FALSE, sizeof(JtStep)),
        .siblings = g_array_new(FALSE, FALSE, sizeof(JtSibling)),
        .shape = g_string_new(NULL),
        .new_texts = g_string_new(NULL),
        .row_shapes = g_string_new(NULL),
        .values = g_string_new(NULL),
    };
    for (JtRowKind kind = 0; kind < JT_ROW_KINDS; kind++)
        writer->shapes[kind] = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (const JtSchema *const *child = schema->details; child && *child; child++) {
        g_assert(writer->child_count < JT_MOST_STORED_CHILDREN);
        init_sheet(&writer->children[writer->child_count++], *child, 0);
    }
    init_sheet(&writer->top, schema, writer->child_count);
    return writer;
}

void jt_row_writer_free(JtRowWriter *writer)
{
    clear_sheet(&writer->top);
    for (guint i = 0; i < writer->child_count; i++)
        clear_sheet(&writer->children[i]);
    for (JtRowKind kind = 0; kind < JT_ROW_KINDS; kind++)
        g_hash_table_unref(writer->shapes[kind]);
    g_string_chunk_free(writer->copies);
    g_hash_table_unref(writer->texts);
    g_ptr_array_unref(writer->recalled);
    g_array_unref(writer->steps);
    g_array_unref(writer->siblings);
    g_string_free(writer->shape, TRUE);
    g_string_free(writer->new_texts, TRUE);
    g_string_free(writer->row_shapes, TRUE);
    g_string_free(writer->values, TRUE);
    g_free(writer);
}

void jt_row_writer_put_layout(const JtRowWriter *writer, GString *out)
{
    jt_frame_put_number(out, writer->top.schema->width);
    jt_frame_put_number(out, writer->child_count);
    for (guint i = 0; i < writer->child_count; i++) {
        jt_frame_put_text(out, writer->children[i].schema->id);
        jt_frame_put_number(out, writer->children[i].schema->width);
    }
}

/* NAN for NULL, and for a text that the reader has not been given. */
static double cell_of_text(const JtRowWriter *writer, const char *text)
{
    if (!text)
        return NAN;
    double numeral = jt_numeral_of(text);
    if (!isnan(numeral))
        return numeral;
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(writer->texts, text));
    return found ? jt_text_cell(found - 1) : NAN;
}

static void set_text(JtRowWriter *writer, JtRowDraft *draft, guint cell, const char *text)
{
    double known = cell_of_text(writer, text);
    if (!text || !isnan(known)) {
        jt_draft_set(draft, cell, known);
        return;
    }
    guint place = g_hash_table_size(writer->texts);
    g_hash_table_insert(writer->texts, g_string_chunk_insert(writer->copies, text), GUINT_TO_POINTER(place + 1));
    g_string_append_len(writer->new_texts, text, (gssize)strlen(text) + 1);
    jt_draft_set_by(draft, (JtStep){.kind = JT_STEP_NEW_TEXT, .place = cell}, jt_text_cell(place));
}

static void set_column(JtRowWriter *writer, JtRowDraft *draft, const JtRow *row, int column)
{
    if (jt_unit_is_text(row->schema->columns[column].unit))
        set_text(writer, draft, JT_FIRST_COLUMN_CELL + column, row->cells[column].text);
    else
        jt_draft_set(draft, JT_FIRST_COLUMN_CELL + column, row->cells[column].number);
}

guint jt_stored_state(const JtTable *table)
{
    return table->state * 2 + table->failed;
}

static double state_of(const JtTable *table)
{
    return table ? (double)jt_stored_state(table) : NAN;
}

/* The cells that the reader has for a row that was written, up to the heads. */
static void recall_columns(const JtRowWriter *writer, const char *key, const JtRow *row, double *cells)
{
    cells[JT_KEY_CELL] = cell_of_text(writer, key);
    for (int i = 0; i < row->schema->width; i++) {
        bool is_text = jt_unit_is_text(row->schema->columns[i].unit);
        cells[JT_FIRST_COLUMN_CELL + i] = is_text ? cell_of_text(writer, row->cells[i].text) : row->cells[i].number;
    }
}

static void recall_heads(const JtRowWriter *writer, const JtRow *row, double *cells)
{
    for (guint i = 0; i < writer->child_count; i++) {
        const JtTable *child = jt_row_child(row, writer->children[i].schema);
        double *head = cells + head_cell(row->schema, i);
        head[JT_HEAD_STATE] = state_of(child);
        head[JT_HEAD_REASON] = cell_of_text(writer, child ? child->reason : NULL);
        head[JT_HEAD_PARTIAL] = cell_of_text(writer, child ? child->partial : NULL);
    }
}

static void set_heads(JtRowWriter *writer, JtRowDraft *draft, const JtRow *row)
{
    for (guint i = 0; i < writer->child_count; i++) {
        const JtTable *child = jt_row_child(row, writer->children[i].schema);
        guint head = head_cell(row->schema, i);
        jt_draft_set(draft, head + JT_HEAD_STATE, state_of(child));
        set_text(writer, draft, head + JT_HEAD_REASON, child ? child->reason : NULL);
        set_text(writer, draft, head + JT_HEAD_PARTIAL, child ? child->partial : NULL);
    }
}

/* How far from the end the sibling is that has most in common with the row, from 1; 0 if none has anything. */
static guint choose_model(const GArray *siblings, const JtRow *row)
{
    guint best = 0;
    int most = 0;
    for (guint distance = 1; distance <= MIN(siblings->len, MOST_MODELS); distance++) {
        const JtRow *model = g_array_index(siblings, JtSibling, siblings->len - distance).row;
        int common = 0;
        for (int i = 0; i < row->schema->width; i++)
            common += !jt_row_is_null(row, i) && jt_rows_have_same_cell(row, model, i);
        if (common > most) {
            most = common;
            best = distance;
        }
    }
    return best;
}

static void add_child_row(JtRowWriter *writer, JtRowDraft *parent, guint child, JtSibling new)
{
    double cells[JT_MOST_CELLS];
    JtRowDraft draft = *parent;
    draft.cells = cells;
    draft.old_cells = NULL;
    draft.width = writer->children[child].width;
    draft.writers = writer->children[child].cells;
    draft.parent = parent;
    guint distance = choose_model(writer->siblings, new.row);
    jt_cells_clear(cells, draft.width);
    if (distance > 0) {
        JtSibling model = g_array_index(writer->siblings, JtSibling, writer->siblings->len - distance);
        recall_columns(writer, model.key, model.row, cells);
    }
    jt_draft_add_step(parent, (JtStep){.kind = JT_STEP_ADD_ROW, .place = child, .argument = distance});
    set_text(writer, &draft, JT_KEY_CELL, new.key);
    for (int i = 0; i < new.row->schema->width; i++)
        set_column(writer, &draft, new.row, i);
    g_array_append_val(writer->siblings, new);
}

/* Returns how many of the old rows begin the new table, in their order. `drops` gets the steps that remove the rest. */
static guint plan_drops(guint child, const JtTable *table, const JtTable *old, GArray *drops)
{
    guint kept = 0;
    for (guint i = 0; i < jt_table_length(old); i++) {
        JtStep *last = drops->len ? &g_array_index(drops, JtStep, drops->len - 1) : NULL;
        JtStep drop = {.kind = JT_STEP_DROP_ROWS, .place = child, .argument = 1, .amount = kept};
        if (kept < jt_table_length(table) && jt_siblings_are_alike(jt_sibling_at(table, kept), jt_sibling_at(old, i)))
            kept++;
        else if (last && last->amount == kept)
            last->argument++;
        else
            g_array_append_val(drops, drop);
    }
    return kept;
}

/* New rows join a child table at its end, while those that go can still be their models. A long one starts afresh. */
static void put_child_rows(JtRowWriter *writer, JtRowDraft *parent, guint child, const JtTable *table,
                           const JtTable *old)
{
    if (table == old)
        return;
    guint old_count = jt_table_length(old);
    if (old_count > 0 && old_count + jt_table_length(table) > JT_MOST_ROWS_IN_A_STEP) {
        jt_draft_add_step(parent, (JtStep){.kind = JT_STEP_DROP_ROWS, .place = child, .argument = old_count});
        old = NULL;
    }
    g_array_set_size(writer->siblings, jt_table_length(old));
    for (guint i = 0; i < jt_table_length(old); i++)
        g_array_index(writer->siblings, JtSibling, i) = jt_sibling_at(old, i);
    g_autoptr(GArray) drops = g_array_new(FALSE, FALSE, sizeof(JtStep));
    for (guint i = plan_drops(child, table, old, drops); i < jt_table_length(table); i++)
        add_child_row(writer, parent, child, jt_sibling_at(table, i));
    g_array_append_vals(parent->steps, drops->data, drops->len);
}

/* Whether a column of bytes is the sum of one in a child table. If so, `step` says which. */
static bool is_sum(const JtRowWriter *writer, const JtRow *row, int column, JtStep *step)
{
    if (row->schema->columns[column].unit != JT_BYTES)
        return false;
    for (guint child = 0; row->children && child < writer->child_count; child++) {
        const JtSchema *schema = writer->children[child].schema;
        const JtTable *table = jt_row_child(row, schema);
        guint count = jt_table_length(table);
        for (int i = 0; count > 0 && count <= JT_MOST_ROWS_IN_A_STEP && i < schema->width; i++) {
            if (schema->columns[i].unit != JT_BYTES)
                continue;
            double sum = 0;
            for (guint k = 0; k < count; k++)
                sum += jt_table_row(table, k)->cells[i].number;
            *step = (JtStep){JT_STEP_SUM, JT_FIRST_COLUMN_CELL + column, child, JT_FIRST_COLUMN_CELL + i};
            if (sum == row->cells[column].number)
                return true;
        }
    }
    return false;
}

/* A sum comes once its child table is complete. */
static void set_columns_and_children(JtRowWriter *writer, JtRowDraft *draft, const JtRow *row, const JtRow *old)
{
    JtStep sums[JT_MOST_STORED_COLUMNS];
    int sum_count = 0;
    for (int i = 0; i < row->schema->width; i++) {
        if (is_sum(writer, row, i, &sums[sum_count]) && draft->cells[JT_FIRST_COLUMN_CELL + i] != row->cells[i].number)
            sum_count++;
        else
            set_column(writer, draft, row, i);
    }
    set_heads(writer, draft, row);
    for (guint child = 0; child < writer->child_count; child++) {
        const JtSchema *schema = writer->children[child].schema;
        put_child_rows(writer, draft, child, jt_row_child(row, schema), jt_row_child(old, schema));
        for (int i = 0; i < sum_count; i++)
            if (sums[i].argument == child)
                jt_draft_set_by(draft, sums[i], row->cells[sums[i].place - JT_FIRST_COLUMN_CELL].number);
    }
}

/* A new row of a fleeting pane starts as the last one of its name, such as the last compile of its method. Returns
 * where to keep it for the next, or NULL. */
static double *start_from_namesake(JtRowWriter *writer, JtRowDraft *draft, const JtRow *row)
{
    guint cell = JT_FIRST_COLUMN_CELL + row->schema->name;
    set_text(writer, draft, cell, row->cells[row->schema->name].text);
    guint place = jt_text_place(draft->cells[cell]);
    if (place >= JT_MOST_RECALLED)
        return NULL;
    jt_draft_add_step(draft, (JtStep){.kind = JT_STEP_RECALL, .place = cell});
    if (place >= writer->recalled->len)
        g_ptr_array_set_size(writer->recalled, (int)place + 1);
    if (writer->recalled->pdata[place]) {
        memcpy(draft->cells, writer->recalled->pdata[place], draft->width * sizeof(double));
    } else {
        writer->recalled->pdata[place] = g_new(double, draft->width);
        writer->kept_weight += jt_cells_weight(draft->width);
    }
    return writer->recalled->pdata[place];
}

static void put_shape(JtRowWriter *writer, JtRowKind kind)
{
    GString *shape = g_string_truncate(writer->shape, 0);
    jt_frame_put_number(shape, writer->steps->len);
    for (guint i = 0; i < writer->steps->len; i++) {
        const JtStep *step = &g_array_index(writer->steps, JtStep, i);
        jt_frame_put_number(shape, step->kind);
        jt_frame_put_number(shape, step->place);
        jt_frame_put_number(shape, step->argument);
        jt_frame_put_number(shape, step->amount);
    }
    GHashTable *shapes = writer->shapes[kind];
    g_autoptr(GBytes) key = g_bytes_new_static(shape->str, shape->len);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(shapes, key));
    jt_frame_put_number(writer->row_shapes, number);
    if (number)
        return;
    g_string_append_len(writer->row_shapes, shape->str, (gssize)shape->len);
    number = g_hash_table_size(shapes) + 1;
    if (writer->steps->len <= JT_LONGEST_NUMBERED_SHAPE) {
        g_hash_table_insert(shapes, g_bytes_new(shape->str, shape->len), GUINT_TO_POINTER(number));
        writer->kept_weight += jt_shape_weight(writer->steps->len);
    } else {
        writer->most_steps = MAX(writer->most_steps, writer->steps->len);
    }
}

void jt_row_writer_add(JtRowWriter *writer, const JtRow *row, const JtRow *old)
{
    double cells[JT_MOST_CELLS];
    double old_cells[JT_MOST_CELLS];
    double *namesake = NULL;
    JtRowDraft draft = {
        .kind = old ? JT_ROW_CHANGED : JT_ROW_ADDED,
        .cells = cells,
        .old_cells = old_cells,
        .width = writer->top.width,
        .writers = writer->top.cells,
        .steps = g_array_set_size(writer->steps, 0),
        .values = writer->values,
    };
    jt_cells_clear(cells, draft.width);
    if (old) {
        recall_columns(writer, old->key, old, cells);
        recall_heads(writer, old, cells);
    }
    memcpy(old_cells, cells, draft.width * sizeof(double));
    if (!old && row->schema->fleeting)
        namesake = start_from_namesake(writer, &draft, row);
    if (!old)
        set_text(writer, &draft, JT_KEY_CELL, row->key);
    set_columns_and_children(writer, &draft, row, old);
    if (namesake)
        memcpy(namesake, cells, draft.width * sizeof(double));
    put_shape(writer, draft.kind);
}

/* A pane's first table is far larger than the later ones, so the room is not kept. */
static void flush_part(GString **part, GString *out)
{
    jt_frame_put_bytes(out, (*part)->str, (*part)->len);
    g_string_free(*part, TRUE);
    *part = g_string_new(NULL);
}

void jt_row_writer_flush(JtRowWriter *writer, GString *out)
{
    flush_part(&writer->new_texts, out);
    flush_part(&writer->row_shapes, out);
    flush_part(&writer->values, out);
}

static size_t remembered_of(const Sheet *sheet)
{
    size_t weight = jt_sheet_weight(sheet->width);
    for (guint i = 0; i < sheet->width; i++)
        if (sheet->cells[i].listed)
            weight += (size_t)g_hash_table_size(sheet->cells[i].listed) * JT_LISTED_WEIGHT;
    return weight;
}

size_t jt_row_writer_remembered(const JtRowWriter *writer)
{
    size_t weight = writer->kept_weight + jt_shape_weight(writer->most_steps) + remembered_of(&writer->top);
    for (guint i = 0; i < writer->child_count; i++)
        weight += remembered_of(&writer->children[i]);
    return weight + (size_t)g_hash_table_size(writer->texts) * JT_TEXT_WEIGHT;
}
