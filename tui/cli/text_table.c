#include "tui/cli/text_table.h"

#include "core/model/method.h"
#include "core/model/query.h"
#include "core/model/text.h"

#include <stdio.h>

#define INNER_METHOD_WIDTH 48
#define CHILD_INDENT 8
#define ID_WIDTH 12

typedef struct {
    int index; /* in the schema */
    int width;
} Column;

void jt_print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = jt_text_printable(line);
    puts(g_strchomp(printable));
}

/* A method in any column but the last would push the rest far out. */
static char *cell_text(const JtRow *row, int column)
{
    JtFigure scratch;
    const char *text = jt_row_display(row, column, &scratch);
    if (row->schema->columns[column].unit == JT_METHOD && column != row->schema->name)
        return jt_method_shorten(text, INNER_METHOD_WIDTH);
    return g_strdup(text);
}

static int column_width(const JtSchema *schema, const GPtrArray *rows, int column)
{
    int width = jt_text_width(schema->columns[column].title);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *text = cell_text(rows->pdata[i], column);
        width = MAX(width, jt_text_width(text));
    }
    return width;
}

static bool is_filled(const GPtrArray *rows, int column)
{
    for (guint i = 0; i < rows->len; i++)
        if (!jt_row_is_null(rows->pdata[i], column))
            return true;
    return false;
}

/* The Columns to print, with the name last. */
static GArray *choose_columns(const JtSchema *schema, const GPtrArray *rows, JtTableStyle style)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Column));
    for (int i = 0; i < schema->width; i++) {
        if (i == schema->name || !schema->columns[i].keep)
            continue;
        bool needs_data = style.only_filled || schema->columns[i].optional;
        if (needs_data && !is_filled(rows, i))
            continue;
        Column column = {.index = i, .width = column_width(schema, rows, i)};
        g_array_append_val(chosen, column);
    }
    Column name = {.index = schema->name};
    return g_array_append_val(chosen, name);
}

/* Text is aligned to the left, and numbers to the right. */
static void append_cell(GString *line, const JtSchema *schema, Column column, const char *text)
{
    int padding = MAX(0, column.width - jt_text_width(text));
    if (jt_unit_is_text(schema->columns[column.index].unit))
        g_string_append_printf(line, "%s%*s  ", text, padding, "");
    else
        g_string_append_printf(line, "%*s%s  ", padding, "", text);
}

/* `id` is NULL in a table without ids. */
static GString *begin_line(const char *id)
{
    GString *line = g_string_new(NULL);
    if (id)
        g_string_printf(line, "%-*s  ", ID_WIDTH, id);
    return line;
}

static void print_titles(const JtSchema *schema, const GArray *columns, JtTableStyle style)
{
    g_autoptr(GString) line = begin_line(style.ids ? "ID" : NULL);
    for (guint i = 0; i < columns->len; i++) {
        Column column = g_array_index(columns, Column, i);
        append_cell(line, schema, column, schema->columns[column.index].title);
    }
    jt_print_line("%*s%s", style.indent, "", line->str);
}

static void print_row(const JtSchema *schema, const JtRow *row, const GArray *columns, JtTableStyle style)
{
    g_autoptr(GString) line = begin_line(style.ids ? row->key : NULL);
    for (guint i = 0; i < columns->len; i++) {
        Column column = g_array_index(columns, Column, i);
        g_autofree char *text = cell_text(row, column.index);
        append_cell(line, schema, column, text);
    }
    const char *note = jt_role_text(row, JT_ROLE_NOTE);
    if (note)
        g_string_append_printf(line, "(%s)", note);
    jt_print_line("%*s%s", style.indent, "", line->str);
}

static void print_children(const JtRow *row, JtTableStyle style)
{
    style.indent += CHILD_INDENT;
    for (guint i = 0; row->children && i < row->children->len; i++) {
        const JtTable *child = row->children->pdata[i];
        g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, child);
        jt_print_table(child->schema, rows, style);
    }
}

void jt_print_table(const JtSchema *schema, const GPtrArray *rows, JtTableStyle style)
{
    g_autoptr(GArray) columns = choose_columns(schema, rows, style);
    print_titles(schema, columns, style);
    for (guint i = 0; i < rows->len; i++) {
        print_row(schema, rows->pdata[i], columns, style);
        if (style.children)
            print_children(rows->pdata[i], style);
    }
}

void jt_print_alerts(const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        JtFigure since = jt_format_clock(alert->since);
        if (alert->until)
            jt_print_line("resolved %s to %s %s: %s", since.text, jt_format_clock(alert->until).text, alert->rule,
                          alert->message);
        else
            jt_print_line("%s %s %s: %s", jt_severity_name(alert->severity), since.text, alert->rule, alert->message);
    }
}
