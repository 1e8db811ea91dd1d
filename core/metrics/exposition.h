/* Reads the text that a program serves for Prometheus: the classic format, and OpenMetrics. */
#pragma once

#include "core/metrics/metric.h"

/* What a text held, including the series that were not wanted. */
typedef struct {
    guint series;
    guint bad_lines;      /* neither a series nor a comment. They are passed over */
    guint first_bad_line; /* from 1 */
    const char *fault;    /* static: what is wrong with that line */
} JtExposition;

/* Hands each wanted series to the sink. It changes the text, which has a NUL after `length` bytes. */
JtExposition jt_exposition_read(char *text, size_t length, const JtMetricSink *sink);
