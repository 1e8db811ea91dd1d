/* The detail view: every column of the selected row, the plugin's own drawing, and the row's child tables. */
#include "tui/console/draw.h"
#include "tui/console/draw_table.h"

#define LABEL_WIDTH 16
#define FIELD_WIDTH 38
#define MOST_CHILD_ROWS 200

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

static void draw_child(JtPen *pen, const JtTable *child)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, child);
    jt_pen_newline(pen);
    jt_draw_rule(pen, child->schema->help);
    JtTableLook look = {child->schema,
                        rows,
                        .count = MOST_CHILD_ROWS,
                        .selected = -1,
                        .sort = child->schema->sort,
                        .reverse = child->schema->reverse};
    jt_draw_table(pen, &look);
    if (rows->len > MOST_CHILD_ROWS) {
        jt_pen_printf(pen, JT_STYLE_DIM, "  and %u more", rows->len - MOST_CHILD_ROWS);
        jt_pen_newline(pen);
    }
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
    for (guint i = 0; scene.row->children && i < scene.row->children->len; i++)
        draw_child(pen, scene.row->children->pdata[i]);
}
