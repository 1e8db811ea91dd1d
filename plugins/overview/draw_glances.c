#include "plugins/overview/draw_glances.h"

#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"

#define MOST_ROWS 30
#define FIGURE_WIDTH 5
#define AREA_WIDTH 10
#define KIND_WIDTH 4
#define TREND_LABEL_WIDTH 10
#define CHANGE_WIDTH 14
#define NOTABLE_CHANGE (1 << 20)
/* Fewer compiles a second than this do not fill a sparkline. */
#define BUSY_RATE 10

static GPtrArray *top_rows(const JtTable *pane)
{
    return jt_query_run(&(JtQuery){.top = MOST_ROWS}, pane);
}

static void draw_figure(JtPen *pen, const JtRow *row, int column)
{
    JtFigure scratch;
    JtStyle style = jt_row_number(row, column) > 0 ? JT_STYLE_STRONG : JT_STYLE_DIM;
    jt_pen_field(pen, style, jt_row_display(row, column, &scratch), FIGURE_WIDTH, JT_RIGHT);
    pen->x++;
}

/* As the line of CPU names it. */
static const char *short_kind(const char *kind)
{
    static const struct {
        const char *kind, *label;
    } labels[] = {
        {JT_APPLICATION_THREAD, "app"}, {JT_COMPILER_THREAD, "JIT"}, {JT_GC_THREAD, "GC"}, {JT_VM_THREAD, "VM"}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_strcmp0(kind, labels[i].kind) == 0)
            return labels[i].label;
    return "";
}

static void draw_threads(JtPen *pen, const JtScene *scene)
{
    g_autoptr(GPtrArray) threads = top_rows(scene->pane);
    for (guint i = 0; i < threads->len; i++) {
        const JtRow *thread = threads->pdata[i];
        const char *kind = jt_row_text(thread, JT_THREADS_KIND);
        JtStyle style = g_strcmp0(kind, JT_COMPILER_THREAD) == 0 ? JT_STYLE_ACCENT : JT_STYLE_GOOD;
        JtFigure scratch;
        draw_figure(pen, thread, JT_THREADS_CPU);
        jt_pen_bar(pen, style, jt_row_number(thread, JT_THREADS_CPU), NAN, pen->box.width / 5);
        pen->x++;
        jt_pen_field(pen, JT_STYLE_DIM, short_kind(kind), KIND_WIDTH, JT_LEFT);
        jt_pen_field(pen, JT_STYLE_PLAIN, jt_row_display(thread, JT_THREADS_NAME, &scratch), jt_pen_room(pen), JT_LEFT);
        jt_pen_newline(pen);
    }
}

/* Such as "+120M in 45s". */
static void draw_change(JtPen *pen, const JtRow *area)
{
    double change = jt_row_number(area, JT_MEMORY_CHANGE);
    double seconds = jt_row_number(area, JT_MEMORY_SECONDS);
    if (isnan(change) || isnan(seconds))
        return;
    if (fabs(change) < NOTABLE_CHANGE) {
        jt_pen_text(pen, JT_STYLE_DIM, " steady");
        return;
    }
    jt_pen_printf(pen, JT_STYLE_PLAIN, " %c%s", change > 0 ? '+' : '-', jt_format(JT_BYTES, fabs(change)).text);
    jt_pen_printf(pen, JT_STYLE_DIM, " in %.0fs", seconds);
}

static void draw_areas(JtPen *pen, const JtScene *scene)
{
    g_autoptr(GPtrArray) areas = top_rows(scene->pane);
    double largest = jt_row_number(areas->pdata[0], JT_MEMORY_RSS);
    for (guint i = 0; i < areas->len; i++) {
        const JtRow *area = areas->pdata[i];
        JtStyle style = g_strcmp0(jt_row_name(area), JT_COMPILER_AREA) == 0 ? JT_STYLE_ACCENT : JT_STYLE_GOOD;
        JtFigure scratch;
        jt_pen_field(pen, JT_STYLE_PLAIN, jt_row_display(area, JT_MEMORY_AREA, &scratch), AREA_WIDTH, JT_LEFT);
        draw_figure(pen, area, JT_MEMORY_RSS);
        jt_pen_bar(pen, style, jt_row_number(area, JT_MEMORY_RSS) / largest, NAN, jt_pen_room(pen) - CHANGE_WIDTH);
        draw_change(pen, area);
        jt_pen_newline(pen);
    }
}

/* The sparkline's top is `floor`, or its highest value if that is more. */
static void draw_trend(JtPen *pen, const JtScene *scene, int column, const char *label, double floor)
{
    if (jt_row_is_null(scene->row, column))
        return;
    const JtSeries *series = jt_history_series(scene->history, scene->row, column);
    jt_pen_field(pen, JT_STYLE_PLAIN, label, TREND_LABEL_WIDTH, JT_LEFT);
    draw_figure(pen, scene->row, column);
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, series->values, series->length, floor,
                     MIN(series->length, jt_pen_room(pen)));
    jt_pen_newline(pen);
}

static void draw_trends(JtPen *pen, const JtScene *scene)
{
    const JtSeries *rss = jt_history_series(scene->history, scene->row, JT_TARGETS_RSS);
    double lowest_rss = NAN;
    for (int i = 0; i < rss->length; i++)
        lowest_rss = fmin(lowest_rss, rss->values[i]);
    draw_trend(pen, scene, JT_TARGETS_CPU, "CPU", 1);
    draw_trend(pen, scene, JT_TARGETS_JIT_CPU, "JIT CPU", 1);
    draw_trend(pen, scene, JT_TARGETS_COMPILE_TIME, "JIT time", 1);
    draw_trend(pen, scene, JT_TARGETS_RSS, "RSS", 2 * lowest_rss); /* steady memory sits at half height */
    draw_trend(pen, scene, JT_TARGETS_COMPILE_RATE, "compiles", BUSY_RATE);
}

const JtOverviewGlance jt_overview_glances[] = {
    {.title = "Hottest threads", .plugin = &jt_threads_plugin, .draw = draw_threads},
    {.title = "Memory", .plugin = &jt_memory_plugin, .draw = draw_areas},
    {.title = "Trends", .plugin = &jt_targets_plugin, .draw = draw_trends},
    {0},
};
