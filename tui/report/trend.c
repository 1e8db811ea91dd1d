#include "tui/report/trend.h"

#include "core/model/census.h"
#include "core/model/targets_pane.h"
#include "plugins/registry.h"

#define FIRST_STEP_SECONDS 0.001

static const int columns[JT_TREND_MEASURES] = {
    [JT_TREND_CPU] = JT_TARGETS_CPU,
    [JT_TREND_JIT_CPU] = JT_TARGETS_JIT_CPU,
    [JT_TREND_RSS] = JT_TARGETS_RSS,
    [JT_TREND_MEMORY_LIMIT] = JT_TARGETS_MEMORY_LIMIT,
    [JT_TREND_COMPILE_RATE] = JT_TARGETS_COMPILE_RATE,
};

static JtTrend *new_trend(double start)
{
    JtTrend *trend = g_new(JtTrend, 1);
    *trend = (JtTrend){
        .points = g_array_new(FALSE, FALSE, sizeof(JtTrendPoint)),
        .start = start,
        .end = start,
        .step = FIRST_STEP_SECONDS,
    };
    return trend;
}

static void free_trend(void *data)
{
    JtTrend *trend = data;
    g_array_unref(trend->points);
    g_free(trend);
}

JtTrends *jt_trends_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_trend);
}

static double stretch_of(const JtTrend *trend, const JtTrendPoint *point)
{
    return floor((point->time - trend->start) / trend->step);
}

static void place(JtTrend *trend, const JtTrendPoint *point)
{
    guint count = trend->points->len;
    JtTrendPoint *last = count ? &g_array_index(trend->points, JtTrendPoint, count - 1) : NULL;
    if (!last || stretch_of(trend, point) > stretch_of(trend, last)) {
        g_array_append_vals(trend->points, point, 1);
        return;
    }
    for (int i = 0; i < JT_TREND_MEASURES; i++)
        last->values[i] = fmax(last->values[i], point->values[i]);
}

static void thin(JtTrend *trend)
{
    g_autoptr(GArray) dense = trend->points;
    trend->points = g_array_new(FALSE, FALSE, sizeof(JtTrendPoint));
    trend->step *= 2;
    trend->thinned = true;
    for (guint i = 0; i < dense->len; i++)
        place(trend, &g_array_index(dense, JtTrendPoint, i));
}

/* A stale row only repeats what was last known. */
static JtTrendPoint point_of(const JtSnapshot *snapshot)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, jt_targets_plugin.schema);
    bool is_fresh = jt_table_length(pane) && pane->state == JT_PANE_OK;
    const JtRow *row = is_fresh ? jt_table_row(pane, 0) : NULL;
    JtTrendPoint point = {.time = (double)snapshot->time / G_USEC_PER_SEC};
    for (int i = 0; i < JT_TREND_MEASURES; i++) {
        double value = jt_row_number(row, columns[i]);
        point.values[i] = isfinite(value) && value >= 0 ? value : NAN;
    }
    return point;
}

static void add_snapshot(JtTrends *trends, const JtSnapshot *snapshot)
{
    JtTrendPoint point = point_of(snapshot);
    JtTrend *trend = g_hash_table_lookup(trends, snapshot->identity.id);
    if (!trend) {
        trend = new_trend(point.time);
        g_hash_table_insert(trends, g_strdup(snapshot->identity.id), trend);
    }
    trend->end = fmax(trend->end, point.time);
    place(trend, &point);
    while (trend->points->len > JT_MOST_TREND_POINTS)
        thin(trend);
}

void jt_trends_add(JtTrends *trends, const GPtrArray *snapshots)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        if (snapshot->state == JT_TARGET_LIVE && !jt_snapshot_is_only_listed(snapshot))
            add_snapshot(trends, snapshot);
    }
}

const JtTrend *jt_trends_find(JtTrends *trends, const char *id)
{
    return g_hash_table_lookup(trends, id);
}

double jt_trend_peak(const JtTrend *trend, JtMeasure measure)
{
    double peak = NAN;
    for (guint i = 0; trend && i < trend->points->len; i++)
        peak = fmax(peak, g_array_index(trend->points, JtTrendPoint, i).values[measure]);
    return peak;
}
