#include "tui/console/draw_table.h"

#include "core/model/method.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "tui/console/fleet_columns.h"

#define WIDEST_TEXT 28
#define ANY_COLUMN (-1)

static int last_row(const JtTableLook *look)
{
    return MIN(look->first + look->count, (int)look->rows->len);
}

/* Numbers get room for their usual forms, so that columns hold still as values change. */
static int usual_width(JtUnit unit)
{
    if (unit == JT_SLOW_RATE)
        return 7;
    if (unit == JT_RATE)
        return 6;
    return jt_unit_is_quantity(unit) ? 5 : 0;
}

/* 0 for an optional column that no row on the screen fills. In a fleet's list all are optional. */
static int measure(const JtTableLook *look, int column)
{
    const JtColumn *declared = &look->schema->columns[column];
    int width = jt_text_width(declared->title);
    if (column == look->sort)
        width++; /* for the arrow */
    width = MAX(width, usual_width(declared->unit));
    for (const JtWord *word = declared->words; word && word->text; word++)
        width = MAX(width, jt_text_width(word->text));
    bool filled = !(declared->optional || look->of_fleet) || column == look->sort;
    for (int i = look->first; i < last_row(look); i++) {
        JtFigure scratch;
        filled |= !jt_row_is_null(look->rows->pdata[i], column);
        width = MAX(width, jt_text_width(jt_row_display(look->rows->pdata[i], column, &scratch)));
    }
    return filled ? MIN(width, WIDEST_TEXT) : 0;
}

static JtAlign alignment(const JtColumn *column)
{
    return jt_unit_is_text(column->unit) ? JT_LEFT : JT_RIGHT;
}

static const char *sort_arrow(const JtTableLook *look, int column)
{
    if (column != look->sort)
        return "";
    bool descending = jt_unit_is_text(look->schema->columns[column].unit) == look->reverse;
    return descending ? "▼" : "▲";
}

static void draw_heading(JtPen *pen, const JtTableLook *look, const JtColumns *columns)
{
    for (const JtPlacement *place = columns->at; place < columns->at + columns->count; place++) {
        const JtColumn *column = &look->schema->columns[place->column];
        g_autofree char *title = g_strconcat(column->title, sort_arrow(look, place->column), NULL);
        pen->x = place->x;
        jt_pen_field(pen, JT_STYLE_PLAIN, title, place->width, alignment(column));
    }
    jt_pen_restyle_line(pen, look->focused ? JT_STYLE_HEADING : JT_STYLE_STRONG);
    jt_pen_newline(pen);
}

static bool is_past_threshold(const JtTableLook *look, const JtRow *row, int column)
{
    for (guint i = 0; look->thresholds && i < look->thresholds->len; i++) {
        const JtThreshold *threshold = &g_array_index(look->thresholds, JtThreshold, i);
        if ((column == ANY_COLUMN || threshold->column == column) && jt_threshold_passed(threshold, row))
            return true;
    }
    return false;
}

static JtStyle cell_style(const JtTableLook *look, const JtRow *row, int column)
{
    if (jt_row_is_null(row, column))
        return JT_STYLE_DIM;
    int judged = column == look->schema->name ? ANY_COLUMN : column;
    if (is_past_threshold(look, row, judged))
        return JT_STYLE_BAD;
    for (const JtWord *word = look->schema->columns[column].words; word && word->text; word++)
        if (g_str_equal(word->text, row->cells[column].text))
            return word->style;
    return JT_STYLE_PLAIN;
}

static double bar_scale(const JtTableLook *look, int column)
{
    double largest = look->schema->columns[column].unit == JT_SHARE ? 1 : 0;
    for (guint i = 0; i < look->rows->len; i++) {
        const JtRow *row = look->rows->pdata[i];
        largest = fmax(largest, row->cells[column].number);
    }
    return largest;
}

/* Whether the cell is a share that is bad when it is high. */
static bool is_gauge(const JtColumn *column, const JtRow *row)
{
    if (column->unit != JT_SHARE)
        return false;
    return !column->kind_by || g_strcmp0(jt_row_cell(row, column->kind_by).text, column->alarming_kind) == 0;
}

/* NULL if the cell's own text will do. */
static char *fit_text(const JtTableLook *look, const JtRow *row, const JtColumns *columns, const JtPlacement *place)
{
    if (look->of_fleet)
        return jt_fleet_cell_text(row, columns, place);
    if (look->schema->columns[place->column].unit != JT_METHOD)
        return NULL;
    JtFigure scratch;
    return jt_method_shorten(jt_row_display(row, place->column, &scratch), place->width);
}

static void draw_cell(JtPen *pen, const JtTableLook *look, const JtRow *row, const char *fitted,
                      const JtPlacement *place, double scale)
{
    const JtColumn *column = &look->schema->columns[place->column];
    JtFigure scratch;
    const char *text = jt_row_display(row, place->column, &scratch);
    JtStyle style = cell_style(look, row, place->column);
    pen->x = place->x;
    jt_pen_field(pen, style, fitted ? fitted : text, place->width, alignment(column));
    if (!place->bar_width || jt_row_is_null(row, place->column))
        return;
    double share = row->cells[place->column].number / scale;
    pen->x++;
    if (is_gauge(column, row)) {
        jt_pen_gauge(pen, share, place->bar_width - 1);
        return;
    }
    JtStyle bar_style = style == JT_STYLE_BAD ? JT_STYLE_BAD : JT_STYLE_ACCENT;
    double tick = column->limit ? jt_row_cell(row, column->limit).number / scale : NAN;
    jt_pen_bar(pen, bar_style, share, tick, place->bar_width - 1);
}

/* A bar in reverse video would read as its own opposite, so the selection leaves bars as they are. */
static void highlight(JtPen *pen, JtStyle style, const JtColumns *columns)
{
    JtPen part = *pen;
    int from = 0;
    for (int i = 0; i < columns->count; i++) {
        const JtPlacement *place = &columns->at[i];
        if (!place->bar_width && i + 1 < columns->count)
            continue;
        int to = place->x + place->width;
        if (place->bar_width)
            to++; /* the blank before the bar */
        part.box.x = pen->box.x + from;
        part.box.width = MIN(to, pen->box.width) - from;
        jt_pen_restyle_line(&part, style);
        from = place->x + place->width + place->bar_width;
    }
}

static JtColumns place_columns(const JtTableLook *look, int room)
{
    g_autofree int *widths = g_new0(int, look->schema->width);
    for (int column = 0; column < look->schema->width; column++)
        if (column != look->schema->name && (look->schema->columns[column].keep || column == look->sort))
            widths[column] = measure(look, column);
    if (!look->of_fleet)
        return jt_layout_columns(look->schema, widths, look->sort, room);
    widths[look->schema->name] = measure(look, look->schema->name);
    return jt_layout_fleet_columns(look->schema, widths, look->sort, room);
}

static bool is_marked(const JtTableLook *look, const JtRow *row)
{
    return is_past_threshold(look, row, ANY_COLUMN) || (look->of_fleet && jt_row_number(row, JT_TARGETS_ALERTS) > 0);
}

JtColumns jt_draw_table(JtPen *pen, const JtTableLook *look)
{
    JtColumns columns = place_columns(look, pen->box.width);
    double scales[JT_MAX_SHOWN_COLUMNS];
    for (int i = 0; i < columns.count; i++)
        scales[i] = columns.at[i].bar_width ? bar_scale(look, columns.at[i].column) : 0;

    draw_heading(pen, look, &columns);
    for (int index = look->first; index < last_row(look); index++) {
        const JtRow *row = look->rows->pdata[index];
        jt_pen_text(pen, JT_STYLE_ACCENT, index == look->selected ? ">" : " ");
        jt_pen_text(pen, JT_STYLE_BAD, is_marked(look, row) ? "!" : " ");
        for (int i = 0; i < columns.count; i++) {
            g_autofree char *fitted = fit_text(look, row, &columns, &columns.at[i]);
            draw_cell(pen, look, row, fitted, &columns.at[i], scales[i]);
        }
        if (look->stale)
            jt_pen_restyle_line(pen, JT_STYLE_DIM);
        if (index == look->selected && look->focused)
            highlight(pen, JT_STYLE_SELECTED, &columns);
        jt_pen_newline(pen);
    }
    return columns;
}
