#include "core/store/row_decode.h"

#include "core/store/weight.h"

/* One row while it takes its steps. */
typedef struct {
    JtRowReader *reader;
    JtRowInput *in;
    JtStoredRow *row;
    JtSheet *sheet;          /* of the row that the steps are for: that one, or its latest child */
    double *cells;           /* of the same */
    const double *old_cells; /* of the row itself, before its first step */
    double *namesake;        /* where to keep the row once it is done, or NULL */
} Walk;

/* False once the room is used up. */
static bool take_room(JtRowReader *reader, size_t bytes)
{
    reader->taken += (gint64)bytes;
    *reader->room -= (gint64)bytes;
    return *reader->room >= 0;
}

static void give_room(JtRowReader *reader, size_t bytes)
{
    reader->taken -= (gint64)bytes;
    *reader->room += (gint64)bytes;
}

static bool get_sheet(JtRowReader *reader, JtSheet *sheet, guint64 columns, guint child_count)
{
    if (columns > JT_MOST_STORED_COLUMNS)
        return false;
    sheet->columns = (guint)columns;
    sheet->width = JT_FIRST_COLUMN_CELL + sheet->columns + child_count * JT_HEAD_CELLS;
    sheet->tracks = g_new0(JtCellTrack, sheet->width);
    sheet->lists = g_new0(GArray *, sheet->width);
    return take_room(reader, jt_sheet_weight(sheet->width));
}

static void clear_sheet(JtSheet *sheet)
{
    for (guint i = 0; i < sheet->width; i++)
        g_clear_pointer(&sheet->lists[i], g_array_unref);
    g_free(sheet->lists);
    g_free(sheet->tracks);
}

static size_t bytes_of(const JtSheet *sheet, size_t rows)
{
    return rows * sheet->width * sizeof(double);
}

JtRowReader *jt_row_reader_new(JtFrameBytes *in, gint64 *room)
{
    JtRowReader *reader = g_new(JtRowReader, 1);
    *reader = (JtRowReader){
        .texts = g_ptr_array_new(),
        .recalled = g_ptr_array_new_with_free_func(g_free),
        .room = room,
    };
    for (JtRowKind kind = 0; kind < JT_ROW_KINDS; kind++)
        reader->shapes[kind] = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    guint64 columns = jt_frame_get_number(in);
    guint64 child_count = jt_frame_get_number(in);
    bool is_whole =
        child_count <= JT_MOST_STORED_CHILDREN && get_sheet(reader, &reader->top, columns, (guint)child_count);
    while (is_whole && reader->child_count < child_count) {
        JtSheet *child = &reader->children[reader->child_count++];
        child->id = jt_frame_get_bytes(in);
        is_whole = get_sheet(reader, child, jt_frame_get_number(in), 0);
    }
    if (!is_whole || in->bad)
        g_clear_pointer(&reader, jt_row_reader_free);
    return reader;
}

void jt_row_reader_free(JtRowReader *reader)
{
    *reader->room += reader->taken;
    clear_sheet(&reader->top);
    for (guint i = 0; i < reader->child_count; i++)
        clear_sheet(&reader->children[i]);
    for (JtRowKind kind = 0; kind < JT_ROW_KINDS; kind++)
        g_ptr_array_unref(reader->shapes[kind]);
    g_ptr_array_unref(reader->texts);
    g_ptr_array_unref(reader->recalled);
    g_free(reader);
}

static size_t stored_row_weight(const JtRowReader *reader)
{
    return jt_cells_weight(reader->top.width) + reader->child_count * sizeof(JtStoredRows);
}

/* The cells follow the children, in the same block. */
JtStoredRow *jt_stored_row_new(JtRowReader *reader)
{
    size_t head = sizeof(JtStoredRow) + reader->child_count * sizeof(JtStoredRows);
    JtStoredRow *row = g_malloc(head + bytes_of(&reader->top, 1));
    memset(row, 0, head);
    row->cells = (void *)((char *)row + head);
    jt_cells_clear(row->cells, reader->top.width);
    take_room(reader, stored_row_weight(reader));
    return row;
}

void jt_stored_row_free(JtRowReader *reader, JtStoredRow *row)
{
    for (guint i = 0; i < reader->child_count; i++) {
        give_room(reader, bytes_of(&reader->children[i], row->children[i].capacity));
        give_room(reader, (size_t)row->children[i].count * JT_ROW_WEIGHT);
        g_free(row->children[i].cells);
    }
    give_room(reader, stored_row_weight(reader));
    g_free(row);
}

/* Whether the step stays within the row that it is for. `sheet` becomes that of the row that the next is for. */
static bool is_possible(const JtRowReader *reader, const JtStep *step, const JtSheet **sheet)
{
    if (step->kind == JT_STEP_DROP_ROWS || step->kind == JT_STEP_ADD_ROW) {
        if (step->place >= reader->child_count)
            return false;
        *sheet = step->kind == JT_STEP_ADD_ROW ? &reader->children[step->place] : &reader->top;
        return true;
    }
    if (step->kind == JT_STEP_SUM)
        *sheet = &reader->top;
    if (step->place >= (*sheet)->width)
        return false;
    switch (step->kind) {
    case JT_STEP_TWIN:
        return step->argument < (*sheet)->width;
    case JT_STEP_PARENT:
    case JT_STEP_OLD_PARENT:
        return *sheet != &reader->top && step->argument < reader->top.width;
    case JT_STEP_SUM:
        return step->argument < reader->child_count && step->amount < reader->children[step->argument].width;
    case JT_STEP_RECALL:
        return *sheet == &reader->top;
    default:
        return step->argument < JT_SCALES;
    }
}

/* NULL if it is damaged, or there is no room. */
static GArray *get_new_shape(JtRowReader *reader, JtFrameBytes *in)
{
    guint64 count = jt_frame_get_number(in);
    if (count > (guint64)(in->end - in->at) || !take_room(reader, jt_shape_weight(count)))
        return NULL;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(JtStep));
    const JtSheet *sheet = &reader->top;
    for (; count > 0; count--) {
        guint64 kind = jt_frame_get_number(in);
        guint64 place = jt_frame_get_number(in);
        guint64 argument = jt_frame_get_number(in);
        JtStep step = {(JtStepKind)kind, (guint)place, (guint)argument, jt_frame_get_number(in)};
        if (in->bad || kind >= JT_STEP_KINDS || MAX(place, argument) > G_MAXUINT || !is_possible(reader, &step, &sheet))
            return NULL;
        g_array_append_val(steps, step);
    }
    return in->bad ? NULL : g_steal_pointer(&steps);
}

static double get_amount(const Walk *walk, const JtStep *step)
{
    guint64 amount = step->amount ? step->amount - 1 : jt_frame_get_number(&walk->in->values);
    if (step->kind == JT_STEP_FROM_ZERO || step->kind == JT_STEP_ENLIST)
        return jt_scale_from_units(step->argument, (gint64)amount);
    double base = jt_track_base(&walk->sheet->tracks[step->place], walk->cells[step->place], step->kind);
    guint64 units = (guint64)jt_scale_to_units(step->argument, base) + (guint64)jt_frame_unfold_sign(amount);
    return jt_scale_from_units(step->argument, (gint64)units);
}

static double get_new_text(const Walk *walk)
{
    JtFrameBytes *in = &walk->in->texts;
    const char *end = in->at ? memchr(in->at, '\0', in->end - in->at) : NULL;
    if (!end) {
        in->bad = true;
        return NAN;
    }
    g_ptr_array_add(walk->reader->texts, (void *)in->at);
    take_room(walk->reader, JT_TEXT_WEIGHT);
    in->at = end + 1;
    return jt_text_cell(walk->reader->texts->len - 1);
}

static double enlist(const Walk *walk, const JtStep *step)
{
    GArray **list = &walk->sheet->lists[step->place];
    double value = get_amount(walk, &(JtStep){.kind = JT_STEP_ENLIST, .argument = step->argument});
    if (!*list)
        *list = g_array_new(FALSE, FALSE, sizeof(double));
    g_array_append_val(*list, value);
    take_room(walk->reader, JT_LISTED_WEIGHT);
    return value;
}

static double get_listed(const Walk *walk, const JtStep *step)
{
    const GArray *list = walk->sheet->lists[step->place];
    guint64 place = jt_frame_get_number(&walk->in->values);
    if (list && place < list->len)
        return g_array_index(list, double, place);
    walk->in->values.bad = true;
    return NAN;
}

static double get_value(const Walk *walk, const JtStep *step)
{
    switch (step->kind) {
    case JT_STEP_UNKNOWN:
        return NAN;
    case JT_STEP_DOUBLE:
        return jt_frame_get_double(&walk->in->values);
    case JT_STEP_NEW_TEXT:
        return get_new_text(walk);
    case JT_STEP_TWIN:
        return walk->cells[step->argument];
    case JT_STEP_PARENT:
        return walk->row->cells[step->argument];
    case JT_STEP_OLD_PARENT:
        return walk->old_cells[step->argument];
    case JT_STEP_ENLIST:
        return enlist(walk, step);
    case JT_STEP_LISTED:
        return get_listed(walk, step);
    default:
        return get_amount(walk, step);
    }
}

static bool recall(Walk *walk, guint cell)
{
    JtRowReader *reader = walk->reader;
    size_t size = bytes_of(&reader->top, 1);
    guint place = jt_text_place(walk->cells[cell]);
    if (place >= MIN(reader->texts->len, JT_MOST_RECALLED) || walk->namesake)
        return false;
    if (place >= reader->recalled->len)
        g_ptr_array_set_size(reader->recalled, (int)place + 1);
    if (reader->recalled->pdata[place]) {
        memcpy(walk->cells, reader->recalled->pdata[place], size);
    } else {
        reader->recalled->pdata[place] = g_malloc0(size);
        take_room(reader, jt_cells_weight(reader->top.width));
    }
    walk->namesake = reader->recalled->pdata[place];
    return true;
}

static void return_to_top(Walk *walk)
{
    walk->sheet = &walk->reader->top;
    walk->cells = walk->row->cells;
}

static void set_capacity(const Walk *walk, guint child, guint capacity)
{
    const JtSheet *sheet = &walk->reader->children[child];
    JtStoredRows *rows = &walk->row->children[child];
    give_room(walk->reader, bytes_of(sheet, rows->capacity));
    take_room(walk->reader, bytes_of(sheet, capacity));
    rows->cells = g_realloc(rows->cells, bytes_of(sheet, capacity));
    rows->capacity = capacity;
}

static bool drop_rows(Walk *walk, guint child, guint64 first, guint count)
{
    const JtSheet *sheet = &walk->reader->children[child];
    JtStoredRows *rows = &walk->row->children[child];
    if (count == 0 || count > rows->count || first > rows->count - count)
        return false;
    size_t moved = rows->count - count - first;
    if (moved > JT_MOST_ROWS_IN_A_STEP)
        return false;
    memmove(rows->cells + first * sheet->width, rows->cells + (first + count) * sheet->width, bytes_of(sheet, moved));
    rows->count -= count;
    give_room(walk->reader, (size_t)count * JT_ROW_WEIGHT);
    if (2 * rows->count < rows->capacity)
        set_capacity(walk, child, rows->count);
    return_to_top(walk);
    return true;
}

/* It starts as a copy of the row at that distance from the end, or for 0 as unknowns. */
static bool add_row(Walk *walk, guint child, guint distance)
{
    JtStoredRows *rows = &walk->row->children[child];
    if (distance > rows->count)
        return false;
    if (rows->count == rows->capacity)
        set_capacity(walk, child, rows->count + rows->count / 2 + 2);
    walk->sheet = &walk->reader->children[child];
    walk->cells = rows->cells + (size_t)rows->count++ * walk->sheet->width;
    if (distance > 0)
        memcpy(walk->cells, walk->cells - (size_t)distance * walk->sheet->width, bytes_of(walk->sheet, 1));
    else
        jt_cells_clear(walk->cells, walk->sheet->width);
    /* As in a table, so that many narrow rows are refused before they become one. */
    return take_room(walk->reader, JT_ROW_WEIGHT);
}

static bool set_to_sum(Walk *walk, const JtStep *step)
{
    const JtStoredRows *rows = &walk->row->children[step->argument];
    size_t width = walk->reader->children[step->argument].width;
    if (rows->count > JT_MOST_ROWS_IN_A_STEP)
        return false;
    double sum = 0;
    for (guint i = 0; i < rows->count; i++)
        sum += rows->cells[i * width + step->amount];
    return_to_top(walk);
    jt_track_set(&walk->sheet->tracks[step->place], &walk->cells[step->place], sum);
    return true;
}

static bool take_step(Walk *walk, const JtStep *step)
{
    switch (step->kind) {
    case JT_STEP_RECALL:
        return recall(walk, step->place);
    case JT_STEP_DROP_ROWS:
        return drop_rows(walk, step->place, step->amount, step->argument);
    case JT_STEP_ADD_ROW:
        return add_row(walk, step->place, step->argument);
    case JT_STEP_SUM:
        return set_to_sum(walk, step);
    default:
        jt_track_set(&walk->sheet->tracks[step->place], &walk->cells[step->place], get_value(walk, step));
        return true;
    }
}

static bool take_steps(JtRowReader *reader, JtStoredRow *row, const GArray *steps, JtRowInput *in)
{
    double old_cells[JT_MOST_CELLS];
    if (reader->child_count > 0)
        memcpy(old_cells, row->cells, bytes_of(&reader->top, 1));
    Walk walk = {.reader = reader, .in = in, .row = row, .old_cells = old_cells};
    return_to_top(&walk);
    for (guint i = 0; i < steps->len; i++)
        if (!take_step(&walk, &g_array_index(steps, JtStep, i)))
            return false;
    if (walk.namesake)
        memcpy(walk.namesake, row->cells, bytes_of(&reader->top, 1));
    return !in->texts.bad && !in->values.bad && *reader->room >= 0;
}

bool jt_stored_row_change(JtRowReader *reader, JtStoredRow *row, JtRowKind kind, JtRowInput *in)
{
    GPtrArray *shapes = reader->shapes[kind];
    guint64 number = jt_frame_get_number(&in->shapes);
    if (number > 0)
        return number <= shapes->len && take_steps(reader, row, shapes->pdata[number - 1], in);
    g_autoptr(GArray) steps = get_new_shape(reader, &in->shapes);
    if (!steps)
        return false;
    if (steps->len <= JT_LONGEST_NUMBERED_SHAPE)
        g_ptr_array_add(shapes, g_array_ref(steps));
    bool is_taken = take_steps(reader, row, steps, in);
    if (steps->len > JT_LONGEST_NUMBERED_SHAPE)
        give_room(reader, jt_shape_weight(steps->len));
    return is_taken;
}
