/* The series that jittop has kept of one program at one moment, by name. */
#pragma once

#include "core/metrics/metric.h"

/* A page keeps no more series than this, and counts the rest. */
#define JT_MOST_KEPT_SERIES 50000

typedef struct JtMetricPage JtMetricPage;

JtMetricPage *jt_metric_page_new(void);
void jt_metric_page_free(JtMetricPage *page);
/* Copies the metric. */
void jt_metric_page_add(JtMetricPage *page, const JtMetric *metric);
/* The JtMetrics of that name, in the order of their arrival, or NULL. */
const GArray *jt_metric_page_find(const JtMetricPage *page, const char *name);
/* How many series came after it was full. */
guint jt_metric_page_dropped(const JtMetricPage *page);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtMetricPage, jt_metric_page_free)
