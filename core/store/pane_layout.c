#include "core/store/pane_layout.h"

typedef struct {
    char *id;
    bool is_text;
} StoredColumn;

struct JtStoredColumns {
    GHashTable *tables; /* a name -> its StoredColumns */
};

static void clear_column(void *column)
{
    g_free(((StoredColumn *)column)->id);
}

JtStoredColumns *jt_stored_columns_new(void)
{
    JtStoredColumns *columns = g_new(JtStoredColumns, 1);
    columns->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return columns;
}

void jt_stored_columns_free(JtStoredColumns *columns)
{
    g_hash_table_unref(columns->tables);
    g_free(columns);
}

void jt_stored_columns_add(JtStoredColumns *columns, const char *table, const char *column, bool is_text)
{
    GArray *stored = g_hash_table_lookup(columns->tables, table);
    if (!stored) {
        stored = g_array_new(FALSE, FALSE, sizeof(StoredColumn));
        g_array_set_clear_func(stored, clear_column);
        g_hash_table_insert(columns->tables, g_strdup(table), stored);
    }
    if (stored->len < JT_MOST_STORED_COLUMNS)
        g_array_append_val(stored, ((StoredColumn){.id = g_strdup(column), .is_text = is_text}));
}

static void plan(JtPaneLayout *layout, const JtStoredColumns *columns, const JtSchema *schema, const char *name)
{
    const GArray *table = g_hash_table_lookup(columns->tables, name);
    layout->schema = schema;
    layout->width = table ? table->len : 0;
    for (guint i = 0; i < layout->width; i++) {
        const StoredColumn *stored = &g_array_index(table, StoredColumn, i);
        int column = jt_schema_find(schema, stored->id);
        bool same = column >= 0 && g_str_equal(schema->columns[column].id, stored->id) &&
                    jt_unit_is_text(schema->columns[column].unit) == stored->is_text;
        layout->stored[i].column = same ? column : -1;
        layout->stored[i].is_text = stored->is_text;
    }
}

JtPaneLayout *jt_pane_layout_new(const JtStoredColumns *columns, const JtSchema *schema)
{
    int count = 0;
    while (schema->details && schema->details[count])
        count++;
    JtPaneLayout *layouts = g_new0(JtPaneLayout, count + 2);
    plan(layouts, columns, schema, schema->id);
    layouts->children = layouts + 1;
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strconcat(schema->id, "/", schema->details[i]->id, NULL);
        plan(&layouts[1 + i], columns, schema->details[i], name);
    }
    return layouts;
}

const JtPaneLayout *jt_pane_layout_child(const JtPaneLayout *layout, JtFrameBytes id)
{
    for (const JtPaneLayout *child = layout->children; child && child->schema; child++)
        if (jt_frame_bytes_are(id, child->schema->id))
            return child;
    return NULL;
}

JtTable *jt_pane_layout_start_table(const JtPaneLayout *layout, guint64 state, char *reason, char *partial)
{
    g_autoptr(JtTable) table = jt_table_new(layout->schema);
    table->state = (JtPaneState)MIN(state / 2, JT_PANE_UNAVAILABLE);
    table->failed = state % 2 && table->state != JT_PANE_OK;
    table->reason = reason;
    table->partial = partial;
    if (layout->width == 0 || (table->state != JT_PANE_OK && !table->reason))
        return NULL;
    return g_steal_pointer(&table);
}
