/* Labels are placed by percentages, and only the lines are stretched. So text keeps its size at any width. */
#include "tui/report/svg_chart.h"

#include "tui/report/markup.h"

#define HEIGHT 130
#define LINE_WIDTH 1000 /* in the units of the lines */
#define MOST_VALUE_STEPS 4
#define MOST_TIME_STEPS 5
#define LARGEST_VALUE 1e18
#define DAY 86400.0
#define KIB 1024.0

static const char *const line_classes[] = {[JT_LINE_WHOLE] = "whole", [JT_LINE_JIT] = "jit", [JT_LINE_LIMIT] = "limit"};

typedef struct {
    double step;
    int steps;
} Scale;

static const JtChartLine *line_at(const JtChart *chart, guint index)
{
    return &g_array_index(chart->lines, JtChartLine, index);
}

static double peak_of(const JtChartLine *line)
{
    double peak = 0;
    for (guint i = 0; i < line->plots->len; i++)
        peak = fmax(peak, g_array_index(line->plots, JtPlot, i).value);
    return peak;
}

/* The first of 1, 2, 5, 10, 20 and so on that is not less. */
static double round_up(double least)
{
    double power = pow(10, floor(log10(least)));
    if (least <= power)
        return power;
    if (least <= 2 * power)
        return 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

/* The axis has a least height, so that the noise of an idle target looks small. */
static Scale value_scale(const JtChart *chart)
{
    double peak = chart->unit == JT_BYTES ? KIB : 1;
    for (guint i = 0; i < chart->lines->len; i++)
        peak = fmax(peak, peak_of(line_at(chart, i)));
    peak = fmin(peak, LARGEST_VALUE);
    double least = peak / MOST_VALUE_STEPS;
    double step = chart->unit == JT_BYTES ? exp2(ceil(log2(least))) : round_up(least);
    return (Scale){.step = step, .steps = (int)ceil(peak / step)};
}

static double time_step(double seconds)
{
    static const double steps[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (seconds / steps[i] <= MOST_TIME_STEPS)
            return steps[i];
    return DAY * round_up(fmax(seconds / DAY / MOST_TIME_STEPS, 1));
}

/* From 0 to 1. */
static double across(const JtChart *chart, double time)
{
    return (time - chart->start) / (chart->end - chart->start);
}

static double down(Scale scale, double value)
{
    return HEIGHT * (1 - fmin(value / (scale.step * scale.steps), 1));
}

static void write_value_axis(GString *out, const JtChart *chart, Scale scale)
{
    for (int i = 0; i <= scale.steps; i++) {
        double y = down(scale, i * scale.step);
        jt_markup(out, "<line class=\"%s\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>", i ? "grid" : "axis", y, y);
        jt_markup(out, "<text class=\"value\" x=\"-6\" y=\"%.1f\">%s</text>\n", y + 4,
                  jt_format(chart->unit, i * scale.step).text);
    }
}

static JtFigure time_label(const JtChart *chart, double time, double step)
{
    if (chart->clock == JT_SINCE_START)
        return jt_format(JT_SECONDS, time);
    if (step >= DAY || (step >= 3600 && fmod(time, DAY) == 0))
        return jt_format_utc(time, "%b %-d");
    return jt_format_utc(time, step >= 60 ? "%R" : "%T");
}

static void write_time_axis(GString *out, const JtChart *chart)
{
    double step = time_step(chart->end - chart->start);
    double first = ceil(chart->start / step) * step;
    for (int i = 0; i <= MOST_TIME_STEPS && first + i * step <= chart->end; i++) {
        double time = first + i * step;
        double x = 100 * across(chart, time);
        jt_markup(out, "<line class=\"axis\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>", x, x, HEIGHT,
                  HEIGHT + 5);
        jt_markup(out, "<text class=\"time\" x=\"%.2f%%\" y=\"%d\">%s</text>\n", x, HEIGHT + 22,
                  time_label(chart, time, step).text);
    }
}

/* Each stretch starts with a step of no length, so that a lone value shows as a dot. */
static void write_line(GString *out, const JtChart *chart, const JtChartLine *line, Scale scale)
{
    jt_markup(out, "<path class=\"%s\" d=\"", line_classes[line->role]);
    bool is_drawing = false;
    for (guint i = 0; i < line->plots->len; i++) {
        const JtPlot *plot = &g_array_index(line->plots, JtPlot, i);
        if (!isnan(plot->value))
            g_string_append_printf(out, is_drawing ? "L%.1f %.1f" : "M%.1f %.1fh0",
                                   LINE_WIDTH * across(chart, plot->time), down(scale, plot->value));
        is_drawing = !isnan(plot->value);
    }
    g_string_append(out, "\"/>\n");
}

static void write_marks(GString *out, const JtChart *chart)
{
    for (guint i = 0; i < chart->marks->len; i++) {
        const JtChartMark *mark = &g_array_index(chart->marks, JtChartMark, i);
        jt_markup(out, "<svg class=\"mark %s\" x=\"%.2f%%\"><title>%s</title>", jt_severity_name(mark->severity),
                  100 * across(chart, mark->time), mark->label);
        jt_markup(out, "<line y2=\"%d\"/><path d=\"M0 %dl5 9h-10z\"/></svg>\n", HEIGHT, HEIGHT);
    }
}

static void write_caption(GString *out, const char *title, const JtChart *chart)
{
    jt_markup(out, "<figcaption><b>%s</b>", title);
    for (guint i = 0; i < chart->lines->len; i++) {
        const JtChartLine *line = line_at(chart, i);
        jt_markup(out, " <span class=\"key %s\">%s%s %s</span>", line_classes[line->role], line->label,
                  line->role == JT_LINE_LIMIT ? "" : ", peak", jt_format(chart->unit, peak_of(line)).text);
    }
    if (chart->marks->len)
        g_string_append(out, " <span class=\"alert-key\">an alert began</span>");
    jt_markup(out, " <span>%s</span></figcaption>\n",
              chart->clock == JT_SINCE_1970 ? "time in UTC" : "by uptime, or the time into the file");
}

void jt_svg_chart(GString *out, const char *title, const JtChart *chart)
{
    Scale scale = value_scale(chart);
    g_string_append(out, "<figure class=\"chart\">");
    write_caption(out, title, chart);
    jt_markup(out, "<div><svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"%s\">\n", HEIGHT, title);
    write_value_axis(out, chart, scale);
    write_time_axis(out, chart);
    write_marks(out, chart);
    jt_markup(out, "<svg class=\"lines\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n", LINE_WIDTH, HEIGHT);
    for (guint i = 0; i < chart->lines->len; i++)
        write_line(out, chart, line_at(chart, i), scale);
    g_string_append(out, "</svg></svg></div></figure>\n");
}
