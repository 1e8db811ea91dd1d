#include "core/store/row_compare.h"

#include <string.h>

/* So many digits fit in a double. */
#define LONGEST_NUMERAL 15

bool jt_tables_have_same_head(const JtTable *left, const JtTable *right)
{
    return left->state == right->state && left->failed == right->failed &&
           g_strcmp0(left->reason, right->reason) == 0 && g_strcmp0(left->partial, right->partial) == 0;
}

double jt_numeral_of(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > LONGEST_NUMERAL || text[digits] || (digits > 1 && text[0] == '0'))
        return NAN;
    return (double)g_ascii_strtoull(text, NULL, 10);
}

bool jt_rows_have_same_cell(const JtRow *left, const JtRow *right, int column)
{
    JtValue a = left->cells[column];
    JtValue b = right->cells[column];
    if (jt_unit_is_text(left->schema->columns[column].unit))
        return g_strcmp0(a.text, b.text) == 0;
    return a.number == b.number || (isnan(a.number) && isnan(b.number));
}

static bool have_same_columns(const JtRow *left, const JtRow *right)
{
    for (int i = 0; i < left->schema->width; i++)
        if (!jt_rows_have_same_cell(left, right, i))
            return false;
    return true;
}

JtSibling jt_sibling_at(const JtTable *table, guint place)
{
    const JtRow *row = jt_table_row(table, place);
    return (JtSibling){.key = jt_numeral_of(row->key) == place ? NULL : row->key, .row = row};
}

bool jt_siblings_are_alike(JtSibling left, JtSibling right)
{
    return g_strcmp0(left.key, right.key) == 0 && have_same_columns(left.row, right.row);
}

static bool tables_are_alike(const JtTable *left, const JtTable *right)
{
    if (left == right || !left || !right)
        return left == right;
    if (!jt_tables_have_same_head(left, right) || left->rows->len != right->rows->len)
        return false;
    for (guint i = 0; i < left->rows->len; i++)
        if (!jt_siblings_are_alike(jt_sibling_at(left, i), jt_sibling_at(right, i)))
            return false;
    return true;
}

bool jt_rows_are_alike(const JtRow *left, const JtRow *right)
{
    if (left == right)
        return true;
    if (!have_same_columns(left, right))
        return false;
    for (const JtSchema *const *child = left->schema->details; child && *child; child++)
        if (!tables_are_alike(jt_row_child(left, *child), jt_row_child(right, *child)))
            return false;
    return true;
}
