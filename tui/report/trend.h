/* A target's main figures over any length of time, in bounded memory. */
#pragma once

#include "core/model/snapshot.h"

#define JT_MOST_TREND_POINTS 600

typedef enum {
    JT_TREND_CPU,
    JT_TREND_JIT_CPU,
    JT_TREND_RSS,
    JT_TREND_MEMORY_LIMIT,
    JT_TREND_COMPILE_RATE,
    JT_TREND_MEASURES,
} JtMeasure;

/* Times are seconds since 1970. */
typedef struct {
    double time;                      /* of the first sample that it stands for */
    double values[JT_TREND_MEASURES]; /* the highest of those samples, or NAN */
} JtTrendPoint;

typedef struct {
    GArray *points; /* of JtTrendPoint, oldest first; never empty */
    double start, end;
    double step;  /* samples within one such stretch share a point */
    bool thinned; /* some do */
} JtTrend;

/* The JtTrend of each target, by its id. */
typedef GHashTable JtTrends;

JtTrends *jt_trends_new(void);
/* Takes in one sample. Only running targets add a point, from their first pane. */
void jt_trends_add(JtTrends *trends, const GPtrArray *snapshots);
/* NULL if that target has no point. */
const JtTrend *jt_trends_find(JtTrends *trends, const char *id);

/* NAN if it is never known, or `trend` is NULL. */
double jt_trend_peak(const JtTrend *trend, JtMeasure measure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTrends, g_hash_table_unref)
