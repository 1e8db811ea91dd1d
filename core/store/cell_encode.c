#include "core/store/cell_encode.h"

#include "core/store/frame_bytes.h"

/* Smaller numbers are equal by chance too often. */
#define SMALLEST_TWIN 16
#define MOST_LISTED (1 << 14)
/* A cost is kept as this many times its mean, and follows about as many values. */
#define COST_WEIGHT 32
#define CHEAP_BITS 3
#define DEAR_BITS 10
#define LARGEST_AMOUNT_IN_SHAPE 4

void jt_cell_writer_clear(JtCellWriter *writer)
{
    g_clear_pointer(&writer->listed, g_hash_table_unref);
}

void jt_draft_add_step(JtRowDraft *draft, JtStep step)
{
    g_array_append_val(draft->steps, step);
}

static bool fits(JtScale scale, double value)
{
    return jt_scale_from_units(scale, jt_scale_to_units(scale, value)) == value;
}

/* A cell's scale only gets finer, so that its rows keep to few shapes. JT_SCALES if none holds the value. */
static JtScale choose_scale(JtCellWriter *writer, double value)
{
    if (writer->is_text)
        return value < 0 ? JT_SCALE_NEGATIVE : JT_SCALE_ONES;
    for (JtScale scale = writer->scale; scale <= JT_SCALE_MILLIONTHS; scale++) {
        if (fits(scale, value)) {
            writer->scale = scale;
            return scale;
        }
    }
    return fits(JT_SCALE_ONES, value) ? JT_SCALE_ONES : JT_SCALES;
}

static bool is_one_of_few(JtCellWriter *writer, double value)
{
    if (writer->distinct > JT_FEW_VALUES)
        return false;
    for (int i = 0; i < writer->distinct; i++)
        if (writer->few[i] == value)
            return true;
    if (writer->distinct < JT_FEW_VALUES)
        writer->few[writer->distinct] = value;
    writer->distinct++;
    return false;
}

static bool find_twin(const double *cells, guint width, double value, guint *twin)
{
    for (guint i = 0; i < width; i++) {
        if (cells[i] == value) {
            *twin = i;
            return true;
        }
    }
    return false;
}

/* Finds the value in the row, or in its parent as that is or was. */
static bool find_copy(const JtRowDraft *draft, double value, JtStep *step)
{
    const JtRowDraft *parent = draft->parent;
    if (find_twin(draft->cells, draft->width, value, &step->argument))
        step->kind = JT_STEP_TWIN;
    else if (parent && find_twin(parent->cells, parent->width, value, &step->argument))
        step->kind = JT_STEP_PARENT;
    else if (parent && find_twin(parent->old_cells, parent->width, value, &step->argument))
        step->kind = JT_STEP_OLD_PARENT;
    else
        return false;
    return true;
}

/* G_MAXUINT64 if that base cannot give the value. */
static guint64 amount_from(const JtCellWriter *writer, double old, JtStepKind base, JtScale scale, gint64 units)
{
    if (base == JT_STEP_FROM_ZERO)
        return units >= 0 ? (guint64)units : G_MAXUINT64;
    return jt_frame_fold_sign(units - jt_scale_to_units(scale, jt_track_base(&writer->track, old, base)));
}

/* The base that has been cheapest of late. */
static JtStepKind choose_base(int *costs, const guint64 *amounts)
{
    JtStepKind best = JT_STEP_FROM_OLD;
    for (JtStepKind base = 0; base < JT_BASES; base++) {
        int bits = amounts[base] ? 64 - __builtin_clzll(amounts[base]) : 0;
        costs[base] += bits - costs[base] / COST_WEIGHT;
    }
    for (JtStepKind base = 0; base < JT_BASES; base++) {
        bool is_cheaper = costs[base] < costs[best] || (costs[base] == costs[best] && base < best);
        if (is_cheaper && amounts[base] != G_MAXUINT64)
            best = base;
    }
    return best;
}

/* False if the value is not in the cell's list, and that is full. */
static bool put_listed(JtRowDraft *draft, JtStep *step, double value, guint64 units)
{
    JtCellWriter *writer = &draft->writers[step->place];
    if (!writer->listed)
        writer->listed = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    gint64 key = (gint64)value;
    guint found = GPOINTER_TO_UINT(g_hash_table_lookup(writer->listed, &key));
    guint count = g_hash_table_size(writer->listed);
    if (found) {
        *step = (JtStep){.kind = JT_STEP_LISTED, .place = step->place};
        jt_frame_put_number(draft->values, found - 1);
    } else if (count < MOST_LISTED) {
        g_hash_table_insert(writer->listed, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(count + 1));
        step->kind = JT_STEP_ENLIST;
        jt_frame_put_number(draft->values, units);
    }
    return found || count < MOST_LISTED;
}

static JtStep put_amount(JtRowDraft *draft, guint cell, double value, JtScale scale)
{
    JtCellWriter *writer = &draft->writers[cell];
    int *costs = writer->costs[draft->kind];
    guint64 amounts[JT_BASES];
    for (JtStepKind base = 0; base < JT_BASES; base++)
        amounts[base] = amount_from(writer, draft->cells[cell], base, scale, jt_scale_to_units(scale, value));
    JtStep step = {.kind = choose_base(costs, amounts), .place = cell, .argument = scale};
    int bits = costs[step.kind] / COST_WEIGHT;
    guint64 amount = amounts[step.kind];
    bool is_whole = value >= 0 && value < 0x1p53 && value == floor(value);
    if (writer->repeats && is_whole && bits >= DEAR_BITS && put_listed(draft, &step, value, amounts[JT_STEP_FROM_ZERO]))
        return step;
    if (bits < CHEAP_BITS && amount <= LARGEST_AMOUNT_IN_SHAPE)
        step.amount = amount + 1;
    else
        jt_frame_put_number(draft->values, amount);
    return step;
}

static JtStep put_value(JtRowDraft *draft, guint cell, double value)
{
    JtCellWriter *writer = &draft->writers[cell];
    if (isnan(value))
        return (JtStep){.kind = JT_STEP_UNKNOWN, .place = cell};
    JtScale scale = choose_scale(writer, value);
    gint64 units = scale < JT_SCALES ? jt_scale_to_units(scale, value) : -1;
    if (is_one_of_few(writer, value) && units >= 0)
        return (JtStep){.kind = JT_STEP_FROM_ZERO, .place = cell, .argument = scale, .amount = units + 1};
    JtStep copy = {.place = cell};
    if ((writer->is_text || fabs(value) >= SMALLEST_TWIN) && find_copy(draft, value, &copy))
        return copy;
    if (scale < JT_SCALES)
        return put_amount(draft, cell, value, scale);
    jt_frame_put_double(draft->values, value);
    return (JtStep){.kind = JT_STEP_DOUBLE, .place = cell};
}

void jt_draft_set(JtRowDraft *draft, guint cell, double value)
{
    if (draft->cells[cell] == value || (isnan(draft->cells[cell]) && isnan(value)))
        return;
    jt_draft_set_by(draft, put_value(draft, cell, value), value);
}

void jt_draft_set_by(JtRowDraft *draft, JtStep step, double value)
{
    jt_draft_add_step(draft, step);
    jt_track_set(&draft->writers[step.place].track, &draft->cells[step.place], value);
}
