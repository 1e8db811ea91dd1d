#include "tui/console/draw_detail.h"

#include "core/model/method.h"
#include "tui/console/draw_fields.h"
#include "tui/console/draw_rule.h"
#include "tui/console/draw_table.h"
#include "tui/console/key_names.h"

#define INDENT 2
#define MOST_GISTS_OF_LIMITS 3
#define MOST_CHILD_ROWS 200
#define MOST_JOINED_ROWS 10

static void draw_rows(JtPen *pen, const char *title, const JtSchema *schema, const GPtrArray *rows, int most)
{
    g_autofree JtColumn *columns = g_memdup2(schema->columns, schema->width * sizeof *columns);
    for (int column = 0; column < schema->width; column++)
        columns[column].optional = true; /* so a column of unknowns is left out */
    JtSchema known = *schema;
    known.columns = columns;
    jt_draw_rule(pen, title);
    JtTableLook look = {
        .schema = &known,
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
        if (rows->len > 0)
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
    jt_rows_sort(rows, pane->schema->sort, pane->schema->reverse);
    return rows;
}

/* One that the table never shows, such as where a method was inlined, makes no row a row on that method. */
static bool is_shown_method(const JtSchema *schema, int column)
{
    return schema->columns[column].unit == JT_METHOD && schema->columns[column].keep > 0;
}

/* Where a row has two methods and one is the method in question, the other names the row. */
static int naming_column(const JtSchema *schema, int method_column)
{
    for (int column = schema->width - 1; column >= 0; column--)
        if (column != method_column && is_shown_method(schema, column))
            return column;
    return schema->name;
}

/* The rows of a pane that have the method in one column. */
static void draw_mentions(JtPen *pen, const JtPlugin *plugin, const JtTable *pane, int column, const JtRow *selected)
{
    const JtSchema *schema = pane->schema;
    g_autoptr(GPtrArray) rows = find_mentions(plugin, pane, column, jt_row_name(selected));
    if (rows->len == 0 || (rows->len == 1 && rows->pdata[0] == selected))
        return;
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
}

/* NULL unless the plugin's rows are methods, and the snapshot has them. */
static const JtTable *find_pane_of_methods(const JtSnapshot *snapshot, const JtPlugin *plugin)
{
    return jt_schema_names_methods(plugin->schema) ? jt_snapshot_pane(snapshot, plugin->schema) : NULL;
}

static void draw_method(JtPen *pen, const JtPlugin *const *plugins, const JtScene *scene)
{
    for (int i = 0; plugins[i]; i++) {
        const JtSchema *schema = plugins[i]->schema;
        const JtTable *pane = find_pane_of_methods(scene->snapshot, plugins[i]);
        if (!pane)
            continue;
        draw_mentions(pen, plugins[i], pane, schema->name, scene->row);
        for (int column = 0; column < schema->width; column++)
            if (column != schema->name && is_shown_method(schema, column))
                draw_mentions(pen, plugins[i], pane, column, scene->row);
    }
}

static void append_gist(GString *lead, const JtPlugin *plugin, const JtScene *scene)
{
    g_autofree char *gist = plugin->draw.gist ? plugin->draw.gist(scene) : NULL;
    if (!gist || !*gist)
        return;
    if (lead->len > 0)
        g_string_append_c(lead, ' ');
    g_string_append(lead, gist);
}

static bool have_one_name(const GPtrArray *rows)
{
    for (guint i = 1; i < rows->len; i++)
        if (!g_str_equal(jt_row_name(rows->pdata[i]), jt_row_name(rows->pdata[0])))
            return false;
    return true;
}

/* What another pane says of a method, from its first row on it. No one overload may speak for the rest. */
static void append_gist_of_method(GString *lead, const JtPlugin *plugin, JtScene scene, const char *method)
{
    scene.pane = find_pane_of_methods(scene.snapshot, plugin);
    if (!scene.pane || scene.pane->state != JT_PANE_OK || !plugin->draw.gist)
        return;
    g_autoptr(GPtrArray) rows = find_mentions(plugin, scene.pane, plugin->schema->name, method);
    guint most = have_one_name(rows) ? 1 : 0;
    if (jt_plugin_is(plugin, JT_LISTS_PATTERNS))
        most = MOST_GISTS_OF_LIMITS;
    for (guint i = 0; i < MIN(most, rows->len); i++) {
        scene.row = rows->pdata[i];
        append_gist(lead, plugin, &scene);
    }
}

static void draw_lead(JtPen *pen, const JtFocus *focus, const JtScene *scene)
{
    const JtPlugin *own = jt_focus_plugin(focus);
    const char *method = jt_focus_method(focus);
    g_autoptr(GString) lead = g_string_new(NULL);
    append_gist(lead, own, scene);
    for (const JtPlugin *const *plugin = focus->settings->plugins; method && *plugin; plugin++)
        if (*plugin != own)
            append_gist_of_method(lead, *plugin, *scene, method);
    if (lead->len == 0)
        return;
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, lead->str);
}

static void draw_by_plugin(JtPen *pen, const JtPlugin *plugin, const JtScene *scene)
{
    JtPen inset = {.canvas = pen->canvas, .box = pen->box, .y = pen->y};
    inset.box.x += INDENT;
    inset.box.width -= INDENT;
    plugin->draw.detail(&inset, scene);
    pen->y = inset.y;
}

void jt_draw_detail(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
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
        g_autofree char *reason = jt_name_keys_in_pane(keys, focus, jt_focus_pane(focus), scene.pane->reason);
        jt_pen_text(pen, JT_STYLE_BAD, " Stale: ");
        jt_pen_paragraph(pen, JT_STYLE_BAD, reason);
    }
    draw_lead(pen, focus, &scene);
    jt_pen_newline(pen);
    jt_draw_fields(focus, keys, scene.row, pen);
    if (plugin->draw.detail)
        draw_by_plugin(pen, plugin, &scene);
    draw_children(pen, scene.row, MOST_CHILD_ROWS);
    if (jt_focus_method(focus))
        draw_method(pen, focus->settings->plugins, &scene);
}
