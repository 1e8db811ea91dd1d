#include "tui/report/pictures.h"

#include "core/model/query.h"
#include "plugins/registry.h"
#include "plugins/warmup/pane.h"

/* A line breaks where its points lie this many times further apart than is usual. */
#define GAP_FACTOR 3
#define LONGEST_LOG_SECONDS 1e12

typedef struct {
    const char *label;
    JtMeasure measure;
    JtLineRole role;
} LinePlan;

typedef struct {
    const char *title;
    const char *subject; /* in the sentence on what is missing */
    JtUnit unit;
    LinePlan lines[2];
} ChartPlan;

enum { CPU_CHART, RSS_CHART, RATE_CHART, CHARTS };

static const ChartPlan plans[CHARTS] = {
    [CPU_CHART] = {"CPU, where 100% is one core",
                   "CPU",
                   JT_SHARE,
                   {{"process", JT_TREND_CPU, JT_LINE_WHOLE}, {"JIT", JT_TREND_JIT_CPU, JT_LINE_JIT}}},
    [RSS_CHART] = {"Resident memory",
                   "RSS",
                   JT_BYTES,
                   {{"RSS", JT_TREND_RSS, JT_LINE_WHOLE}, {"limit", JT_TREND_MEMORY_LIMIT, JT_LINE_LIMIT}}},
    [RATE_CHART] = {"Compile rate", "compile rate", JT_RATE, {{"compiles", JT_TREND_COMPILE_RATE, JT_LINE_JIT}}},
};

static const JtTrendPoint *point_at(const JtTrend *trend, guint index)
{
    return &g_array_index(trend->points, JtTrendPoint, index);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The median, of a trend with two points or more. */
static double usual_distance(const JtTrend *trend)
{
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 1; i < trend->points->len; i++) {
        double distance = point_at(trend, i)->time - point_at(trend, i - 1)->time;
        g_array_append_val(distances, distance);
    }
    g_array_sort(distances, compare_doubles);
    return g_array_index(distances, double, distances->len / 2);
}

static void add_plot(GArray *plots, double time, double value)
{
    JtPlot plot = {time, value};
    g_array_append_val(plots, plot);
}

static void add_line(JtChart *chart, const JtTrend *trend, const LinePlan *plan)
{
    if (!plan->label || isnan(jt_trend_peak(trend, plan->measure)))
        return;
    GArray *plots = jt_chart_add_line(chart, plan->label, plan->role);
    double longest = GAP_FACTOR * usual_distance(trend);
    for (guint i = 0; i < trend->points->len; i++) {
        const JtTrendPoint *point = point_at(trend, i);
        if (i > 0 && point->time - point_at(trend, i - 1)->time > longest)
            add_plot(plots, point->time, NAN);
        add_plot(plots, point->time, point->values[plan->measure]);
    }
}

/* An alert that began before the chart does, or at the target's end, stands at the chart's edge. */
static void add_marks(JtChart *chart, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        double since = (double)alert->since / G_USEC_PER_SEC;
        g_autofree char *label =
            g_strdup_printf("%s %s: %.200s", jt_format_utc(since, "%T").text, alert->rule, alert->subject);
        JtChartMark mark = {
            .time = CLAMP(since, chart->start, chart->end),
            .severity = alert->severity,
            .label = jt_page_text(label),
        };
        g_array_append_val(chart->marks, mark);
    }
}

static bool add_trend_chart(JtPage *page, const JtCase *target, const ChartPlan *plan)
{
    const JtTrend *trend = target->trend;
    bool has_values = false;
    for (size_t i = 0; i < G_N_ELEMENTS(plan->lines); i++)
        if (plan->lines[i].label && !isnan(jt_trend_peak(trend, plan->lines[i].measure)))
            has_values = true;
    if (!has_values || trend->points->len < 2)
        return false;
    JtChart *chart = &jt_page_add(page, JT_BLOCK_CHART, plan->title)->chart;
    chart->unit = plan->unit;
    chart->clock = JT_SINCE_1970;
    chart->start = trend->start;
    chart->end = trend->end;
    for (size_t i = 0; i < G_N_ELEMENTS(plan->lines); i++)
        add_line(chart, trend, &plan->lines[i]);
    add_marks(chart, target->snapshot);
    return true;
}

/* Each window is a step, since its rate holds for all of it. */
static bool add_warmup_chart(JtPage *page, const JtTable *warmup)
{
    if (!jt_table_length(warmup))
        return false;
    g_autoptr(GPtrArray) windows = jt_query_run(&(JtQuery){.reverse = true, .top = JT_MOST_TREND_POINTS}, warmup);
    g_autoptr(GArray) plots = g_array_new(FALSE, FALSE, sizeof(JtPlot));
    for (guint i = 0; i < windows->len; i++) {
        const JtRow *window = windows->pdata[i];
        double from = jt_row_number(window, JT_WARMUP_FROM);
        double until = from + jt_row_number(window, JT_WARMUP_SECONDS);
        if (i + 1 < windows->len)
            until = jt_row_number(windows->pdata[i + 1], JT_WARMUP_FROM);
        double rate = jt_row_number(window, JT_WARMUP_RATE);
        if (from >= 0 && until > from && until < LONGEST_LOG_SECONDS && rate >= 0 && isfinite(rate)) {
            add_plot(plots, from, rate);
            add_plot(plots, until, rate);
        }
    }
    if (plots->len == 0)
        return false;
    JtChart *chart = &jt_page_add(page, JT_BLOCK_CHART, plans[RATE_CHART].title)->chart;
    chart->unit = JT_RATE;
    chart->clock = JT_SINCE_START;
    chart->start = g_array_index(plots, JtPlot, 0).time;
    chart->end = g_array_index(plots, JtPlot, plots->len - 1).time;
    g_array_append_vals(jt_chart_add_line(chart, "compiles", JT_LINE_JIT), plots->data, plots->len);
    return true;
}

static const char *why_no_chart(const JtCase *target)
{
    if (jt_case_is_log(target))
        return "jittop reads no such figures from this kind of file; `jittop record` keeps them";
    if (!target->trend || target->trend->points->len < 2)
        return "there is only one sample; `jittop record` keeps many";
    return "no sample had that figure";
}

void jt_add_charts(JtPage *page, const JtCase *target)
{
    jt_page_add(page, JT_BLOCK_HEADING, "Over time");
    g_autoptr(GString) missing = g_string_new(NULL);
    for (int i = 0; i < CHARTS; i++) {
        bool is_drawn = add_trend_chart(page, target, &plans[i]);
        if (!is_drawn && i == RATE_CHART)
            is_drawn = add_warmup_chart(page, jt_snapshot_pane(target->snapshot, jt_warmup_plugin.schema));
        if (!is_drawn)
            g_string_append_printf(missing, "%s%s", missing->len ? " or " : "", plans[i].subject);
    }
    if (target->trend && target->trend->thinned)
        jt_page_printf(page, JT_BLOCK_REMARK, "Each point is the highest sample of %s.",
                       jt_format(JT_SECONDS, target->trend->step).text);
    if (missing->len)
        jt_page_printf(page, JT_BLOCK_REMARK, "No chart of %s: %s.", missing->str, why_no_chart(target));
}

void jt_add_flame(JtPage *page, const JtCase *target)
{
    const JtTable *stacks = jt_snapshot_pane(target->snapshot, jt_stacks_plugin.schema);
    JtFlame *flame = jt_flame_new(stacks);
    if (!flame)
        return;
    jt_page_add(page, JT_BLOCK_HEADING, "Flame graph");
    jt_page_add(page, JT_BLOCK_FLAME, NULL)->flame = flame;
    jt_page_printf(page, JT_BLOCK_REMARK,
                   "%.0f samples. A method stands above those that it calls, and is as wide as its share. Calls with "
                   "under %s of the samples are left out%s.",
                   flame->samples, jt_format(JT_SHARE, flame->least_share).text,
                   flame->is_cut ? ", and so are those deeper than " G_STRINGIFY(JT_MOST_FLAME_DEPTH) " frames" : "");
    if (stacks->partial)
        jt_page_add(page, JT_BLOCK_REMARK, stacks->partial);
}
