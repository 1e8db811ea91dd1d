/* The detail view: every column of the selected row, the plugin's own drawing, the row's child tables, and what the
 * other panes know of its method. */
#include "core/model/method.h"
#include "tui/console/draw.h"
#include "tui/console/draw_table.h"

#define LABEL_WIDTH 16
#define FIELD_WIDTH 38
#define MOST_CHILD_ROWS 200
#define MOST_JOINED_ROWS 10

static void draw_fields(JtPen *pen, const JtRow *row)
{
    for (int column = 0; column < row->schema->width; column++) {
        if (column == row->schema->name)
            continue;
        JtFigure scratch;
        const JtColumn *declared = &row->schema->columns[column];
        const char *text = jt_row_display(row, column, &scratch);
        bool long_text = g_utf8_strlen(text, -1) >= FIELD_WIDTH - LABEL_WIDTH - 2;
        if (pen->x && (long_text || jt_pen_room(pen) < FIELD_WIDTH))
            jt_pen_newline(pen);
        pen->x += 2;
        jt_pen_field(pen, JT_STYLE_DIM, declared->id, LABEL_WIDTH, JT_LEFT);
        if (long_text)
            jt_pen_paragraph(pen, JT_STYLE_PLAIN, text);
        else
            jt_pen_field(pen, JT_STYLE_PLAIN, text, FIELD_WIDTH - LABEL_WIDTH - 2, JT_LEFT);
    }
    if (pen->x)
        jt_pen_newline(pen);
}

static void draw_rows(JtPen *pen, const char *title, const JtSchema *schema, const GPtrArray *rows, int most)
{
    jt_pen_newline(pen);
    jt_draw_rule(pen, title);
    JtTableLook look = {schema, rows, .count = most, .selected = -1, .sort = schema->sort, .reverse = schema->reverse};
    jt_draw_table(pen, &look);
    if ((int)rows->len > most) {
        jt_pen_printf(pen, JT_STYLE_DIM, "  and %u more", rows->len - most);
        jt_pen_newline(pen);
    }
}

static void draw_children(JtPen *pen, const JtRow *row, int most)
{
    for (guint i = 0; row->children && i < row->children->len; i++) {
        const JtTable *child = row->children->pdata[i];
        g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, child);
        draw_rows(pen, child->schema->help, child->schema, rows, most);
    }
}

/* The rows of a pane that have the method in one column. Returns whether there are any. */
static bool draw_mentions(JtPen *pen, const JtPlugin *plugin, const JtTable *pane, int column, const JtRow *selected)
{
    const JtSchema *schema = pane->schema;
    const char *method = jt_row_name(selected);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (row->cells[column].text &&
            (plugin->concerns ? plugin->concerns(row, method) : jt_method_same(row->cells[column].text, method)))
            g_ptr_array_add(rows, (void *)row);
    }
    if (rows->len == 0 || (rows->len == 1 && rows->pdata[0] == selected))
        return rows->len > 0;
    jt_rows_sort(rows, schema->sort, schema->reverse);
    g_autofree char *title =
        g_strconcat(schema->id, column == schema->name ? NULL : ", where it is the ", schema->columns[column].id, NULL);
    /* Where a row has two methods, the other one names it. */
    JtSchema turned = *schema;
    g_autofree JtColumn *columns = g_memdup2(schema->columns, schema->width * sizeof *columns);
    for (int i = 0; i < schema->width; i++)
        turned.name = i != column && columns[i].unit == JT_METHOD ? i : turned.name;
    columns[column].keep *= turned.name == column;
    turned.columns = columns;
    draw_rows(pen, title, &turned, rows, MOST_JOINED_ROWS);
    if (rows->len == 1)
        draw_children(pen, rows->pdata[0], MOST_JOINED_ROWS);
    return true;
}

static void draw_method(const JtConsole *console, JtPen *pen, const JtScene *scene)
{
    g_autoptr(GString) silent = g_string_new(NULL);
    for (const JtPlugin *const *plugin = console->settings->plugins; *plugin; plugin++) {
        const JtSchema *schema = (*plugin)->schema;
        const JtTable *pane = jt_schema_names_methods(schema) ? jt_snapshot_pane(scene->snapshot, schema->id) : NULL;
        bool found = pane && draw_mentions(pen, *plugin, pane, schema->name, scene->row);
        for (int column = 0; pane && column < schema->width; column++)
            if (column != schema->name && schema->columns[column].unit == JT_METHOD)
                found |= draw_mentions(pen, *plugin, pane, column, scene->row);
        if (pane && !found)
            g_string_append_printf(silent, "%s%s", silent->len ? ", " : "Nothing of it is in ", schema->id);
    }
    jt_pen_newline(pen);
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_DIM, silent->str);
}

void jt_draw_detail(const JtConsole *console, JtPen *pen)
{
    int pane = console->shown[console->half];
    const JtPlugin *plugin = console->settings->plugins[pane];
    JtScene scene = jt_console_scene(console, pane);
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_STRONG, scene.row ? jt_row_name(scene.row) : "The row has gone.");
    if (!scene.row)
        return;
    if (scene.pane->state == JT_PANE_STALE) {
        jt_pen_text(pen, JT_STYLE_BAD, " Stale: ");
        jt_pen_paragraph(pen, JT_STYLE_BAD, scene.pane->reason);
    }
    draw_fields(pen, scene.row);
    if (plugin->draw_detail) {
        JtPen inset = {pen->canvas, {pen->box.x + 2, pen->box.y, pen->box.width - 2, pen->box.height}, 0, pen->y};
        plugin->draw_detail(&inset, &scene);
        pen->y = inset.y;
    }
    draw_children(pen, scene.row, MOST_CHILD_ROWS);
    if (jt_console_method(console))
        draw_method(console, pen, &scene);
}
