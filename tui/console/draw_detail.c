#include "tui/console/draw_detail.h"

#include "core/model/method.h"
#include "tui/console/draw_rule.h"
#include "tui/console/draw_table.h"

#define INDENT 2
#define LABEL_WIDTH 16
#define FIELD_WIDTH 38
#define VALUE_WIDTH (FIELD_WIDTH - LABEL_WIDTH - INDENT)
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
        bool long_text = g_utf8_strlen(text, -1) >= VALUE_WIDTH;
        if (pen->x && (long_text || jt_pen_room(pen) < FIELD_WIDTH))
            jt_pen_newline(pen);
        pen->x += INDENT;
        jt_pen_field(pen, JT_STYLE_DIM, declared->id, LABEL_WIDTH, JT_LEFT);
        if (long_text)
            jt_pen_paragraph(pen, JT_STYLE_PLAIN, text);
        else
            jt_pen_field(pen, JT_STYLE_PLAIN, text, VALUE_WIDTH, JT_LEFT);
    }
    if (pen->x)
        jt_pen_newline(pen);
}

static void draw_rows(JtPen *pen, const char *title, const JtSchema *schema, const GPtrArray *rows, int most)
{
    jt_pen_newline(pen);
    jt_draw_rule(pen, title);
    JtTableLook look = {
        .schema = schema,
        .rows = rows,
        .count = most,
        .selected = -1,
        .sort = schema->sort,
        .reverse = schema->reverse,
    };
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

static GPtrArray *find_mentions(const JtPlugin *plugin, const JtTable *pane, int column, const char *method)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        const char *named = row->cells[column].text;
        if (!named)
            continue;
        bool mentions = plugin->editing.covers ? plugin->editing.covers(row, method) : jt_method_same(named, method);
        if (mentions)
            g_ptr_array_add(rows, (void *)row);
    }
    return rows;
}

/* Where a row has two methods and one is the method in question, the other names the row. */
static int naming_column(const JtSchema *schema, int method_column)
{
    for (int column = schema->width - 1; column >= 0; column--)
        if (column != method_column && schema->columns[column].unit == JT_METHOD)
            return column;
    return schema->name;
}

/* The rows of a pane that have the method in one column. Returns whether there are any. */
static bool draw_mentions(JtPen *pen, const JtPlugin *plugin, const JtTable *pane, int column, const JtRow *selected)
{
    const JtSchema *schema = pane->schema;
    g_autoptr(GPtrArray) rows = find_mentions(plugin, pane, column, jt_row_name(selected));
    if (rows->len == 0)
        return false;
    if (rows->len == 1 && rows->pdata[0] == selected)
        return true;
    jt_rows_sort(rows, schema->sort, schema->reverse);
    g_autoptr(GString) title = g_string_new(schema->id);
    if (column != schema->name)
        g_string_append_printf(title, ", where it is the %s", schema->columns[column].id);
    g_autofree JtColumn *columns = g_memdup2(schema->columns, schema->width * sizeof *columns);
    JtSchema renamed = *schema;
    renamed.columns = columns;
    renamed.name = naming_column(schema, column);
    if (renamed.name != column)
        columns[column].keep = 0; /* it is the same in every row */
    draw_rows(pen, title->str, &renamed, rows, MOST_JOINED_ROWS);
    if (rows->len == 1)
        draw_children(pen, rows->pdata[0], MOST_JOINED_ROWS);
    return true;
}

/* The same for every column of methods. */
static bool draw_all_mentions(JtPen *pen, const JtPlugin *plugin, const JtTable *pane, const JtRow *selected)
{
    const JtSchema *schema = plugin->schema;
    bool found = draw_mentions(pen, plugin, pane, schema->name, selected);
    for (int column = 0; column < schema->width; column++)
        if (column != schema->name && schema->columns[column].unit == JT_METHOD)
            found |= draw_mentions(pen, plugin, pane, column, selected);
    return found;
}

static void draw_method(JtPen *pen, const JtPlugin *const *plugins, const JtScene *scene)
{
    g_autoptr(GString) silent = g_string_new(NULL);
    for (int i = 0; plugins[i]; i++) {
        const JtSchema *schema = plugins[i]->schema;
        const JtTable *pane = jt_snapshot_pane(scene->snapshot, schema);
        if (!pane || !jt_schema_names_methods(schema))
            continue;
        if (!draw_all_mentions(pen, plugins[i], pane, scene->row)) {
            g_string_append(silent, silent->len ? ", " : "Nothing of it is in ");
            g_string_append(silent, schema->id);
        }
    }
    jt_pen_newline(pen);
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_DIM, silent->str);
}

void jt_draw_detail(const JtFocus *focus, JtPen *pen)
{
    const JtPlugin *plugin = jt_focus_plugin(focus);
    JtScene scene = jt_focus_scene(focus, jt_focus_pane(focus));
    pen->x = 1;
    if (!scene.row) {
        jt_pen_paragraph(pen, JT_STYLE_STRONG, "The row has gone.");
        return;
    }
    jt_pen_paragraph(pen, JT_STYLE_STRONG, jt_row_name(scene.row));
    if (scene.pane->state == JT_PANE_STALE) {
        jt_pen_text(pen, JT_STYLE_BAD, " Stale: ");
        jt_pen_paragraph(pen, JT_STYLE_BAD, scene.pane->reason);
    }
    draw_fields(pen, scene.row);
    if (plugin->draw.detail) {
        JtPen inset = {.canvas = pen->canvas, .box = pen->box, .y = pen->y};
        inset.box.x += INDENT;
        inset.box.width -= INDENT;
        plugin->draw.detail(&inset, &scene);
        pen->y = inset.y;
    }
    draw_children(pen, scene.row, MOST_CHILD_ROWS);
    if (jt_focus_method(focus))
        draw_method(pen, focus->settings->plugins, &scene);
}
