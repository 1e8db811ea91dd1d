#include "plugins/overview/draw_glances.h"

#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"

#define MOST_THREADS 40
#define MOST_AREAS 12
#define TALLEST_CHART 6
/* The row for threads that are not listed is left out under this. */
#define NOTABLE_CPU 0.01
#define FIGURE_WIDTH 5
#define AREA_WIDTH 10
#define KIND_WIDTH 4
#define TREND_LABEL_WIDTH 10
#define CHANGE_WIDTH 14
#define WIDEST_BAR 50
#define NOTABLE_CHANGE (1 << 20)
/* Fewer compiles a second than this do not fill a sparkline. */
#define BUSY_RATE 10

static bool is_of_file(const JtSnapshot *snapshot)
{
    return jt_target_row_is_file(jt_snapshot_first_row(snapshot, jt_targets_plugin.schema));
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

static int compare_cells(const JtRow *a, const JtRow *b, int column)
{
    double left = fmax(jt_row_number(a, column), -1);
    double right = fmax(jt_row_number(b, column), -1);
    return (left < right) - (left > right);
}

/* Among idle threads, those that have worked most come first. */
static int hottest_first(const void *left, const void *right)
{
    const JtRow *a = *(const JtRow *const *)left;
    const JtRow *b = *(const JtRow *const *)right;
    int by_cpu = compare_cells(a, b, JT_THREADS_CPU);
    return by_cpu ? by_cpu : compare_cells(a, b, JT_THREADS_TOTAL);
}

static void draw_threads(JtPen *pen, const JtScene *scene)
{
    g_autoptr(GPtrArray) threads = jt_rows_filter(scene->pane, NULL);
    g_ptr_array_sort(threads, hottest_first);
    for (guint i = 0; i < MIN(threads->len, MOST_THREADS); i++) {
        const JtRow *thread = threads->pdata[i];
        const char *kind = jt_row_text(thread, JT_THREADS_KIND);
        if (!kind && !(jt_row_number(thread, JT_THREADS_CPU) >= NOTABLE_CPU))
            continue;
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
    bool is_committed = is_of_file(scene->snapshot); /* which has no RSS by area */
    int column = is_committed ? JT_MEMORY_COMMITTED : JT_MEMORY_RSS;
    g_autoptr(GPtrArray) areas = jt_query_run(&(JtQuery){.top = MOST_AREAS}, scene->pane);
    jt_rows_sort(areas, column, false);
    double largest = jt_row_number(areas->pdata[0], column);
    for (guint i = 0; i < areas->len; i++) {
        const JtRow *area = areas->pdata[i];
        if (is_committed && jt_row_is_null(area, column))
            continue;
        JtStyle style = g_strcmp0(jt_row_name(area), JT_COMPILER_AREA) == 0 ? JT_STYLE_ACCENT : JT_STYLE_GOOD;
        JtFigure scratch;
        jt_pen_field(pen, JT_STYLE_PLAIN, jt_row_display(area, JT_MEMORY_AREA, &scratch), AREA_WIDTH, JT_LEFT);
        draw_figure(pen, area, column);
        jt_pen_bar(pen, style, jt_row_number(area, column) / largest, NAN,
                   MIN(jt_pen_room(pen) - CHANGE_WIDTH, WIDEST_BAR));
        if (is_committed)
            jt_pen_text(pen, JT_STYLE_DIM, " committed");
        else
            draw_change(pen, area);
        jt_pen_newline(pen);
    }
}

typedef struct {
    int column;
    const char *label;
    double floor; /* the chart's top, unless a value is higher */
} Trend;

/* One of a chart's `height` lines; the lowest is 0. */
static void draw_band(JtPen *pen, const JtSeries *series, double floor, int line, int height)
{
    int count = MIN(series->length, jt_pen_room(pen));
    const double *values = series->values + series->length - count;
    double top = floor;
    for (int i = 0; i < count; i++)
        top = fmax(top, values[i]);
    double band[JT_HISTORY_LENGTH];
    for (int i = 0; i < count; i++) {
        double level = values[i] / top * height - line;
        bool is_drawn = level > 0 || (line == 0 && !isnan(level));
        band[i] = is_drawn ? fmin(level, 1) : NAN;
    }
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, band, count, 1, count);
}

static void draw_trend(JtPen *pen, const JtScene *scene, const Trend *trend, int height)
{
    const JtSeries *series = jt_history_series(scene->history, scene->row, trend->column);
    for (int line = height - 1; line >= 0; line--) {
        if (line == 0) {
            jt_pen_field(pen, JT_STYLE_PLAIN, trend->label, TREND_LABEL_WIDTH, JT_LEFT);
            draw_figure(pen, scene->row, trend->column);
        }
        pen->x = TREND_LABEL_WIDTH + FIGURE_WIDTH + 1;
        draw_band(pen, series, trend->floor, line, height);
        jt_pen_newline(pen);
    }
}

static double lowest_of(const JtSeries *series)
{
    double lowest = NAN;
    for (int i = 0; i < series->length; i++)
        lowest = fmin(lowest, series->values[i]);
    return lowest;
}

/* The charts grow with the pen's box. Steady memory sits at half height. */
static void draw_trends(JtPen *pen, const JtScene *scene)
{
    if (is_of_file(scene->snapshot)) /* whose figures never change */
        return;
    const Trend trends[] = {
        {JT_TARGETS_CPU, "CPU", 1},
        {JT_TARGETS_JIT_CPU, "JIT CPU", 1},
        {JT_TARGETS_COMPILE_TIME, "JIT time", 1},
        {JT_TARGETS_RSS, "RSS", 2 * lowest_of(jt_history_series(scene->history, scene->row, JT_TARGETS_RSS))},
        {JT_TARGETS_COMPILE_RATE, "compiles", BUSY_RATE},
    };
    int known = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(trends); i++)
        known += !jt_row_is_null(scene->row, trends[i].column);
    int height = CLAMP(pen->box.height / MAX(known, 1), 1, TALLEST_CHART);
    for (size_t i = 0; i < G_N_ELEMENTS(trends); i++)
        if (!jt_row_is_null(scene->row, trends[i].column))
            draw_trend(pen, scene, &trends[i], height);
}

const JtOverviewGlance jt_overview_glances[] = {
    {.title = "Hottest threads", .plugin = &jt_threads_plugin, .draw = draw_threads},
    {.title = "Memory", .plugin = &jt_memory_plugin, .draw = draw_areas},
    {.title = "Trends", .plugin = &jt_targets_plugin, .draw = draw_trends},
    {0},
};
