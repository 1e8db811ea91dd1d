#include "core/model/table.h"

#include <string.h>

int jt_schema_find(const JtSchema *schema, const char *name)
{
    for (int i = 0; i < schema->width; i++)
        if (g_ascii_strcasecmp(schema->columns[i].id, name) == 0)
            return i;
    for (int i = 0; i < schema->width; i++)
        if (g_ascii_strcasecmp(schema->columns[i].title, name) == 0)
            return i;
    return -1;
}

int jt_schema_role(const JtSchema *schema, JtColumnRole role)
{
    for (int column = 0; column < schema->width; column++)
        if (schema->columns[column].role == role)
            return column;
    return -1;
}

int jt_schema_require(const JtSchema *schema, const char *name, GError **error)
{
    int column = jt_schema_find(schema, name);
    if (column < 0) {
        g_autoptr(GString) ids = g_string_new(NULL);
        for (int i = 0; i < schema->width; i++)
            g_string_append_printf(ids, "%s%s", i ? ", " : "", schema->columns[i].id);
        g_set_error(error, JT_ERROR, JT_ERROR_USAGE, "%s has no column '%s'; it has %s", schema->id, name, ids->str);
    }
    return column;
}

static bool holds_text(const JtRow *row, int column)
{
    return jt_unit_is_text(row->schema->columns[column].unit);
}

JtRow *jt_row_new(const JtSchema *schema, const char *key)
{
    JtRow *row = g_atomic_rc_box_alloc0(sizeof *row + schema->width * sizeof *row->cells);
    row->schema = schema;
    row->key = g_utf8_make_valid(key, -1);
    for (int i = 0; i < schema->width; i++)
        if (!holds_text(row, i))
            row->cells[i].number = NAN;
    return row;
}

JtRow *jt_row_copy(const JtRow *row)
{
    JtRow *copy = jt_row_new(row->schema, row->key);
    for (int i = 0; i < row->schema->width; i++) {
        if (holds_text(row, i))
            copy->cells[i].text = g_strdup(row->cells[i].text);
        else
            copy->cells[i].number = row->cells[i].number;
    }
    copy->children = row->children ? g_ptr_array_ref(row->children) : NULL;
    return copy;
}

JtRow *jt_row_ref(const JtRow *row)
{
    return g_atomic_rc_box_acquire((JtRow *)row);
}

static void clear_row(void *data)
{
    JtRow *row = data;
    for (int i = 0; i < row->schema->width; i++)
        if (holds_text(row, i))
            g_free(row->cells[i].text);
    g_free(row->key);
    g_clear_pointer(&row->children, g_ptr_array_unref);
}

void jt_row_unref(JtRow *row)
{
    g_atomic_rc_box_release_full(row, clear_row);
}

void jt_row_set(JtRow *row, int column, double number)
{
    g_assert(!holds_text(row, column));
    row->cells[column].number = isfinite(number) ? number : NAN;
}

void jt_row_set_text(JtRow *row, int column, const char *text)
{
    g_assert(holds_text(row, column));
    g_free(row->cells[column].text);
    row->cells[column].text = text ? g_utf8_make_valid(text, -1) : NULL;
}

void jt_row_add_child(JtRow *row, JtTable *child)
{
    if (!row->children)
        row->children = g_ptr_array_new_full(1, (GDestroyNotify)jt_table_unref);
    g_ptr_array_add(row->children, child);
}

bool jt_row_is_null(const JtRow *row, int column)
{
    return holds_text(row, column) ? !row->cells[column].text : isnan(row->cells[column].number);
}

bool jt_row_is_estimate(const JtRow *row, int column)
{
    const JtColumn *declared = &row->schema->columns[column];
    if (declared->precision == JT_ESTIMATED_IF_FLAGGED)
        return jt_row_cell(row, declared->flagged_by).number > 0;
    return declared->precision == JT_ESTIMATED;
}

JtUnit jt_row_unit(const JtRow *row, int column)
{
    const JtColumn *declared = &row->schema->columns[column];
    const char *name = declared->unit_by ? jt_row_cell(row, declared->unit_by).text : NULL;
    for (JtUnit unit = JT_COUNT; name && unit <= JT_SHARE; unit++)
        if (g_str_equal(name, jt_unit_name(unit)))
            return unit;
    return declared->unit;
}

const char *jt_row_name(const JtRow *row)
{
    const char *name = row->cells[row->schema->name].text;
    return name ? name : "-";
}

double jt_row_number(const JtRow *row, int column)
{
    return row && column >= 0 ? row->cells[column].number : NAN;
}

const char *jt_row_text(const JtRow *row, int column)
{
    return row && column >= 0 ? row->cells[column].text : NULL;
}

double jt_role_number(const JtRow *row, JtColumnRole role)
{
    return row ? jt_row_number(row, jt_schema_role(row->schema, role)) : NAN;
}

const char *jt_role_text(const JtRow *row, JtColumnRole role)
{
    return row ? jt_row_text(row, jt_schema_role(row->schema, role)) : NULL;
}

const JtTable *jt_row_child(const JtRow *row, const JtSchema *schema)
{
    for (guint i = 0; row && row->children && i < row->children->len; i++) {
        const JtTable *child = row->children->pdata[i];
        if (child->schema == schema)
            return child;
    }
    return NULL;
}

const char *jt_row_display(const JtRow *row, int column, JtFigure *scratch)
{
    if (jt_row_is_null(row, column))
        return "-";
    if (holds_text(row, column))
        return row->cells[column].text;
    JtFigure figure = jt_format(jt_row_unit(row, column), row->cells[column].number);
    g_snprintf(scratch->text, sizeof scratch->text, "%s%s", jt_row_is_estimate(row, column) ? "~" : "", figure.text);
    return scratch->text;
}

JtTable *jt_table_new(const JtSchema *schema)
{
    JtTable *table = g_atomic_rc_box_new0(JtTable);
    table->schema = schema;
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)jt_row_unref);
    return table;
}

JtTable *jt_table_ref(const JtTable *table)
{
    return g_atomic_rc_box_acquire((JtTable *)table);
}

static void clear_table(void *data)
{
    JtTable *table = data;
    g_free(table->reason);
    g_free(table->partial);
    g_ptr_array_unref(table->rows);
}

void jt_table_unref(JtTable *table)
{
    g_atomic_rc_box_release_full(table, clear_table);
}

JtRow *jt_table_add(JtTable *table, const char *key)
{
    JtRow *row = jt_row_new(table->schema, key);
    g_ptr_array_add(table->rows, row);
    return row;
}

void jt_table_share(JtTable *table, const JtRow *row)
{
    g_ptr_array_add(table->rows, jt_row_ref(row));
}

JtTable *jt_table_new_without_data(const JtSchema *schema, const JtTable *previous, const char *reason)
{
    JtTable *table = jt_table_new(schema);
    table->reason = g_utf8_make_valid(reason, -1);
    table->state = JT_PANE_UNAVAILABLE;
    if (previous && previous->state != JT_PANE_UNAVAILABLE) {
        table->state = JT_PANE_STALE;
        table->partial = g_strdup(previous->partial);
        g_ptr_array_unref(table->rows);
        table->rows = g_ptr_array_ref(previous->rows);
    }
    return table;
}

JtTable *jt_table_new_with_row(const JtTable *table, const JtRow *row)
{
    JtTable *copy = jt_table_new(table->schema);
    copy->state = table->state;
    copy->failed = table->failed;
    copy->reason = g_strdup(table->reason);
    copy->partial = g_strdup(table->partial);
    jt_table_share(copy, row);
    return copy;
}

JtTable *jt_table_new_with_note(const JtTable *table, const char *note)
{
    JtTable *noted = (g_atomic_rc_box_dup)(sizeof *table, table);
    g_ptr_array_ref(noted->rows);
    noted->reason = g_strdup(table->reason);
    noted->partial = g_strjoin("; ", note, table->partial, NULL);
    return noted;
}

const JtRow *jt_table_find(const JtTable *table, const char *key)
{
    for (guint i = 0; i < jt_table_length(table); i++)
        if (g_str_equal(jt_table_row(table, i)->key, key))
            return jt_table_row(table, i);
    return NULL;
}

double jt_table_sum(const JtTable *table, int column)
{
    double sum = NAN;
    for (guint i = 0; i < jt_table_length(table); i++) {
        double value = jt_row_number(jt_table_row(table, i), column);
        if (!isnan(value))
            sum = isnan(sum) ? value : sum + value;
    }
    return sum;
}

const char *jt_pane_state_name(JtPaneState state)
{
    static const char *const names[] = {
        [JT_PANE_OK] = "ok", [JT_PANE_STALE] = "stale", [JT_PANE_UNAVAILABLE] = "unavailable"};
    return names[state];
}
