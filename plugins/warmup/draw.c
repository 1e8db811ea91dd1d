#include "plugins/warmup/draw.h"

#include "core/model/query.h"
#include "plugins/warmup/pane.h"

#define FIGURES_WIDTH 32
#define LEAST_BARS 10

static void draw_curve(JtPen *pen, const GPtrArray *rows, int column, const char *label)
{
    double values[JT_WARMUP_WINDOWS] = {0};
    int count = (int)MIN(rows->len, JT_WARMUP_WINDOWS);
    double peak = NAN;
    for (int i = 0; i < count; i++)
        peak = fmax(peak, values[i] = jt_row_number(rows->pdata[count - 1 - i], column));
    if (count == 0 || isnan(peak))
        return;
    JtUnit unit = ((const JtRow *)rows->pdata[0])->schema->columns[column].unit;
    g_autofree char *figures =
        g_strdup_printf(" %s, from a peak of %s", jt_format(unit, values[count - 1]).text, jt_format(unit, peak).text);
    jt_pen_field(pen, JT_STYLE_DIM, label, 12, JT_LEFT);
    /* On a narrow screen a bar is the highest of several windows, so that the start still shows. */
    int width = CLAMP(jt_pen_room(pen) - FIGURES_WIDTH, MIN(count, LEAST_BARS), count);
    for (int bar = 0; bar < width; bar++) {
        values[bar] = values[bar * count / width];
        for (int i = bar * count / width + 1; i < (bar + 1) * count / width; i++)
            values[bar] = fmax(values[bar], values[i]);
    }
    jt_pen_sparkline(pen, JT_STYLE_ACCENT, values, width, 0, width);
    jt_pen_text(pen, JT_STYLE_PLAIN, figures);
    jt_pen_newline(pen);
}

/* The rows are newest first. */
static double latest_samples(const GPtrArray *rows)
{
    double samples = 0;
    double seconds = 0;
    for (guint i = 0; i < rows->len && seconds < JT_WARMUP_JUDGED_SECONDS; i++) {
        samples += fmax(jt_row_number(rows->pdata[i], JT_WARMUP_SAMPLES), 0);
        seconds += jt_row_number(rows->pdata[i], JT_WARMUP_SECONDS);
    }
    return samples;
}

static bool has_verdict(const GPtrArray *rows, guint index, const char *verdict)
{
    return index < rows->len && g_strcmp0(jt_row_text(rows->pdata[index], JT_WARMUP_VERDICT), verdict) == 0;
}

static void draw_verdict(JtPen *pen, const GPtrArray *rows)
{
    guint converged = 0;
    while (has_verdict(rows, converged, JT_WARMUP_CONVERGED))
        converged++;
    bool has_guest = converged && !jt_row_is_null(rows->pdata[0], JT_WARMUP_GUEST_COMPILES);
    if (has_guest) { /* its interpreter is compiled Java code */
        jt_pen_text(pen, JT_STYLE_STRONG, "The compilers have gone quiet; see deopts for what Truffle gave up on");
    } else if (converged && latest_samples(rows) >= JT_WARMUP_ENOUGH_SAMPLES) {
        double since = jt_row_number(rows->pdata[converged - 1], JT_WARMUP_FROM);
        jt_pen_printf(pen, JT_STYLE_GOOD, "Warmed up, by %s", jt_format(JT_SECONDS, since).text);
    } else if (converged || has_verdict(rows, 0, JT_WARMUP_QUIET)) {
        jt_pen_text(pen, JT_STYLE_STRONG,
                    "The compiler has gone quiet; too few samples tell whether hot code is compiled");
    } else if (has_verdict(rows, 0, JT_WARMUP_STALLED)) {
        jt_pen_text(pen, JT_STYLE_WARNING,
                    "The compiler has gone quiet, but hot code is interpreted; see the overview");
    } else if (has_verdict(rows, 0, JT_WARMUP_WARMING)) {
        bool is_by_time = jt_row_is_null(rows->pdata[0], JT_WARMUP_COMPILES);
        jt_pen_printf(pen, JT_STYLE_STRONG, "Still warming up; if it never ends, %s",
                      is_by_time ? "run jittop on its host" : "see deopts");
    } else {
        jt_pen_text(pen, JT_STYLE_STRONG, "Too early to tell");
    }
}

void jt_warmup_draw_summary(JtPen *pen, const JtScene *scene)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, scene->pane);
    draw_verdict(pen, rows);
    jt_pen_newline(pen);
    draw_curve(pen, rows, JT_WARMUP_RATE, "compiles");
    draw_curve(pen, rows, JT_WARMUP_GUEST_COMPILES, "of Truffle");
    draw_curve(pen, rows, JT_WARMUP_COMPILE_TIME, "JIT time");
    draw_curve(pen, rows, JT_WARMUP_INTERPRETED, "interpreted");
}
