#include "core/store/weight.h"

#include <string.h>

static size_t text_weight(const char *text)
{
    return text ? JT_TEXT_WEIGHT + strlen(text) : 0;
}

size_t jt_row_weight(const JtRow *row)
{
    size_t weight = text_weight(row->key) + jt_cells_weight(JT_FIRST_COLUMN_CELL + row->schema->width);
    for (int i = 0; i < row->schema->width; i++)
        if (jt_unit_is_text(row->schema->columns[i].unit))
            weight += text_weight(row->cells[i].text);
    for (const JtSchema *const *schema = row->schema->details; schema && *schema; schema++) {
        const JtTable *child = jt_row_child(row, *schema);
        weight += JT_HEAD_CELLS * sizeof(double);
        if (!child)
            continue;
        weight += JT_TABLE_WEIGHT + text_weight(child->reason) + text_weight(child->partial);
        for (guint i = 0; i < child->rows->len; i++)
            weight += jt_row_weight(jt_table_row(child, i));
    }
    return weight;
}
