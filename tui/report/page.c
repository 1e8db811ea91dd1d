#include "tui/report/page.h"

#include "core/model/text.h"

#define LATEST_SECONDS 253402300799.0

static void clear_fact(void *data)
{
    JtFact *fact = data;
    g_free(fact->label);
    g_free(fact->value);
}

static void clear_line(void *data)
{
    JtChartLine *line = data;
    g_array_unref(line->plots);
}

static void clear_mark(void *data)
{
    JtChartMark *mark = data;
    g_free(mark->label);
}

static GArray *new_array(guint size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void free_block(void *data)
{
    JtBlock *block = data;
    switch (block->kind) {
    case JT_BLOCK_FACTS:
        g_array_unref(block->facts);
        break;
    case JT_BLOCK_GRID:
        g_array_unref(block->grid.columns);
        g_ptr_array_unref(block->grid.rows);
        g_array_unref(block->grid.bars);
        break;
    case JT_BLOCK_FINDING:
        g_free(block->finding.rule);
        g_free(block->finding.evidence);
        g_free(block->finding.advice);
        break;
    case JT_BLOCK_CHART:
        g_array_unref(block->chart.lines);
        g_array_unref(block->chart.marks);
        break;
    case JT_BLOCK_FLAME:
        g_clear_pointer(&block->flame, jt_flame_free);
        break;
    default:
        break;
    }
    g_free(block->text);
    g_free(block);
}

JtPage *jt_page_new(void)
{
    JtPage *page = g_new0(JtPage, 1);
    page->blocks = g_ptr_array_new_with_free_func(free_block);
    return page;
}

void jt_page_free(JtPage *page)
{
    g_ptr_array_unref(page->blocks);
    g_free(page->subject);
    g_free(page);
}

char *jt_page_text(const char *text)
{
    if (!text)
        return NULL;
    if (strnlen(text, JT_LONGEST_PAGE_TEXT + 1) <= JT_LONGEST_PAGE_TEXT)
        return jt_text_printable(text);
    g_autofree char *cut = g_strdup_printf("%.*s...", JT_LONGEST_PAGE_TEXT, text);
    return jt_text_printable(cut);
}

JtBlock *jt_page_add(JtPage *page, JtBlockKind kind, const char *text)
{
    JtBlock *block = g_new0(JtBlock, 1);
    block->kind = kind;
    block->text = jt_page_text(text);
    if (kind == JT_BLOCK_FACTS) {
        block->facts = new_array(sizeof(JtFact), clear_fact);
    } else if (kind == JT_BLOCK_GRID) {
        block->grid.columns = new_array(sizeof(JtGridColumn), NULL);
        block->grid.rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
        block->grid.bars = new_array(sizeof(double), NULL);
    } else if (kind == JT_BLOCK_CHART) {
        block->chart.lines = new_array(sizeof(JtChartLine), clear_line);
        block->chart.marks = new_array(sizeof(JtChartMark), clear_mark);
    }
    g_ptr_array_add(page->blocks, block);
    return block;
}

void jt_page_printf(JtPage *page, JtBlockKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    jt_page_add(page, kind, text);
}

void jt_page_add_fact(JtPage *page, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JtBlock *last = page->blocks->len ? page->blocks->pdata[page->blocks->len - 1] : NULL;
    if (!last || last->kind != JT_BLOCK_FACTS)
        last = jt_page_add(page, JT_BLOCK_FACTS, NULL);
    JtFact fact = {.label = jt_page_text(label), .value = jt_page_text(value)};
    g_array_append_val(last->facts, fact);
}

JtGrid *jt_page_add_grid(JtPage *page, const JtGridColumn *columns, guint count)
{
    JtGrid *grid = &jt_page_add(page, JT_BLOCK_GRID, NULL)->grid;
    g_array_append_vals(grid->columns, columns, count);
    return grid;
}

void jt_grid_add_row(JtGrid *grid, const char *const *cells, double bar)
{
    char **row = g_new0(char *, grid->columns->len + 1);
    for (guint i = 0; i < grid->columns->len; i++)
        row[i] = jt_page_text(cells[i] ? cells[i] : "-");
    g_ptr_array_add(grid->rows, row);
    g_array_append_val(grid->bars, bar);
}

GArray *jt_chart_add_line(JtChart *chart, const char *label, JtLineRole role)
{
    JtChartLine line = {.label = label, .role = role, .plots = new_array(sizeof(JtPlot), NULL)};
    g_array_append_val(chart->lines, line);
    return line.plots;
}

JtFigure jt_format_utc(double seconds, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)fmin(fmax(seconds, 0), LATEST_SECONDS));
    g_autofree char *text = g_date_time_format(time, format);
    JtFigure figure;
    g_strlcpy(figure.text, text, sizeof figure.text);
    return figure;
}
