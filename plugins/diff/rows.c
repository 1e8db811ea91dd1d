#include "plugins/diff/rows.h"

#include "plugins/diff/names.h"
#include "plugins/diff/pane.h"

void jt_diff_rows_init(JtDiffRows *rows)
{
    rows->table = jt_table_new(&jt_comparison_schema);
    rows->by_name = g_hash_table_new(g_str_hash, g_str_equal);
}

void jt_diff_rows_clear(JtDiffRows *rows)
{
    g_hash_table_unref(rows->by_name);
    jt_table_unref(rows->table);
}

JtRow *jt_diff_row_named(JtDiffRows *rows, const char *name)
{
    JtRow *row = g_hash_table_lookup(rows->by_name, name);
    if (!row) {
        row = jt_table_add(rows->table, name);
        jt_row_set_text(row, JT_DIFF_METHOD, row->key);
        g_hash_table_insert(rows->by_name, row->key, row);
    }
    return row;
}

JtRow *jt_diff_row(JtDiffRows *rows, const char *method)
{
    g_autofree char *name = jt_stable_name(method);
    return jt_diff_row_named(rows, name);
}
