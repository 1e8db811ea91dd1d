#include "core/store/pane_encode.h"

#include "core/store/row_compare.h"
#include "core/store/row_encode.h"
#include "core/store/weight.h"

#include <string.h>

/* A pane of so few rows keeps their order. */
#define FEW_ROWS 8
#define NOWHERE G_MAXUINT

struct JtPaneWriter {
    JtRowWriter *rows;
    JtTable *table; /* the latest, or NULL */
    guint *places;  /* for each of its rows, where the reader has it */
    size_t weight;
};

/* How the next table follows from the latest. */
typedef struct {
    const JtTable *table;
    guint *places; /* for each of its rows, where the reader has it, or NOWHERE */
    guint count;   /* of the reader's rows */
    struct {
        const JtRow *old, *new; /* `new` is NULL if the row goes */
    } * fates;                  /* by the reader's place */
} Plan;

JtPaneWriter *jt_pane_writer_new(const JtSchema *schema)
{
    JtPaneWriter *writer = g_new0(JtPaneWriter, 1);
    writer->rows = jt_row_writer_new(schema);
    return writer;
}

void jt_pane_writer_free(JtPaneWriter *writer)
{
    jt_row_writer_free(writer->rows);
    g_clear_pointer(&writer->table, jt_table_unref);
    g_free(writer->places);
    g_free(writer);
}

size_t jt_pane_writer_weight(const JtPaneWriter *writer)
{
    return writer->weight;
}

size_t jt_pane_writer_load(const JtPaneWriter *writer)
{
    return 2 * writer->weight + jt_row_writer_remembered(writer->rows);
}

static bool stays_put(const JtTable *table, const JtTable *before, guint index)
{
    return index < jt_table_length(table) && index < jt_table_length(before) &&
           jt_table_row(table, index) == jt_table_row(before, index);
}

/* Plugins mostly keep a row that has not changed, and in its place. */
static void match_rows(const JtPaneWriter *writer, Plan *plan)
{
    g_autoptr(GHashTable) moved = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < plan->count; i++) {
        const JtRow *old = jt_table_row(writer->table, i);
        plan->fates[writer->places[i]].old = old;
        if (!stays_put(plan->table, writer->table, i))
            g_hash_table_insert(moved, old->key, &writer->places[i]);
    }
    for (guint i = 0; i < plan->table->rows->len; i++) {
        void *place = NULL;
        if (stays_put(plan->table, writer->table, i))
            place = &writer->places[i];
        else
            g_hash_table_steal_extended(moved, jt_table_row(plan->table, i)->key, NULL, &place);
        plan->places[i] = place ? *(guint *)place : NOWHERE;
    }
}

static bool keeps_order(const JtTable *table)
{
    return table->schema->sort == JT_UNSORTED || table->rows->len <= FEW_ROWS;
}

/* New rows join at the end, so from the first row that is out of order, all go and come again. */
static void restore_order(Plan *plan)
{
    bool is_in_order = true;
    for (guint i = 1; i < plan->table->rows->len; i++) {
        is_in_order = is_in_order && plan->places[i] > plan->places[i - 1];
        if (!is_in_order)
            plan->places[i] = NOWHERE;
    }
}

/* Places in rising order, as how many lie between each and the one before. */
static void put_places(GString *out, const GArray *places)
{
    guint next = 0;
    jt_frame_put_number(out, places->len);
    for (guint i = 0; i < places->len; i++) {
        jt_frame_put_number(out, g_array_index(places, guint, i) - next);
        next = g_array_index(places, guint, i) + 1;
    }
}

/* Returns how many rows change or go. `shifted` gets each row's place once those have gone. */
static guint put_old_rows(JtPaneWriter *writer, const Plan *plan, guint *shifted, GString *out)
{
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) removed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint place = 0; place < plan->count; place++) {
        const JtRow *old = plan->fates[place].old;
        const JtRow *new = plan->fates[place].new;
        shifted[place] = place - removed->len;
        if (!new) {
            g_array_append_val(removed, place);
            writer->weight -= jt_row_weight(old);
        } else if (!jt_rows_are_alike(old, new)) {
            g_array_append_val(changed, place);
            jt_row_writer_add(writer->rows, new, old);
            writer->weight -= jt_row_weight(old);
            writer->weight += jt_row_weight(new);
        }
    }
    put_places(out, changed);
    put_places(out, removed);
    return changed->len + removed->len;
}

/* Names that are alike compress best side by side, and numbers in rising order. */
static int compare_keys(const void *left, const void *right, void *table)
{
    const char *a = jt_table_row(table, *(const guint *)left)->key;
    const char *b = jt_table_row(table, *(const guint *)right)->key;
    if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b) && strlen(a) != strlen(b))
        return strlen(a) < strlen(b) ? -1 : 1;
    return strcmp(a, b);
}

/* Returns how many there are, and gives every row its place. */
static guint put_new_rows(JtPaneWriter *writer, Plan *plan, const guint *shifted, GString *out)
{
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < plan->table->rows->len; i++) {
        if (plan->places[i] == NOWHERE)
            g_array_append_val(added, i);
        else
            plan->places[i] = shifted[plan->places[i]];
    }
    if (!keeps_order(plan->table))
        g_array_sort_with_data(added, compare_keys, (void *)plan->table);
    guint first = plan->table->rows->len - added->len;
    for (guint i = 0; i < added->len; i++) {
        guint index = g_array_index(added, guint, i);
        plan->places[index] = first + i;
        jt_row_writer_add(writer->rows, jt_table_row(plan->table, index), NULL);
        writer->weight += jt_row_weight(jt_table_row(plan->table, index));
    }
    jt_frame_put_number(out, added->len);
    return added->len;
}

/* Returns how many rows change, go or come. */
static guint put_rows(JtPaneWriter *writer, const JtTable *table, GString *out)
{
    Plan plan = {.table = table, .places = g_new(guint, table->rows->len), .count = jt_table_length(writer->table)};
    plan.fates = g_malloc0_n(plan.count, sizeof *plan.fates);
    match_rows(writer, &plan);
    if (keeps_order(table))
        restore_order(&plan);
    for (guint i = 0; i < table->rows->len; i++)
        if (plan.places[i] != NOWHERE)
            plan.fates[plan.places[i]].new = jt_table_row(table, i);
    g_autofree guint *shifted = g_new(guint, plan.count);
    guint count = put_old_rows(writer, &plan, shifted, out);
    count += put_new_rows(writer, &plan, shifted, out);
    jt_row_writer_flush(writer->rows, out);
    g_free(plan.fates);
    g_free(writer->places);
    writer->places = plan.places;
    return count;
}

JtPaneForm jt_pane_writer_put(JtPaneWriter *writer, const JtTable *table, GString *out)
{
    if (table == writer->table)
        return JT_PANE_SAME;
    size_t start = out->len;
    JtPaneForm form = writer->table ? JT_PANE_CHANGES : JT_PANE_WHOLE;
    if (form == JT_PANE_WHOLE)
        jt_row_writer_put_layout(writer->rows, out);
    jt_frame_put_number(out, jt_stored_state(table));
    jt_frame_put_text(out, table->reason);
    jt_frame_put_text(out, table->partial);
    guint count = put_rows(writer, table, out);
    if (form == JT_PANE_CHANGES && count == 0 && jt_tables_have_same_head(table, writer->table)) {
        g_string_truncate(out, start);
        form = JT_PANE_SAME;
    }
    g_clear_pointer(&writer->table, jt_table_unref);
    writer->table = jt_table_ref(table);
    return form;
}
