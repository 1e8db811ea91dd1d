/* The grammar of one series: `name{label="value"} 1.5`, and then perhaps a timestamp and an exemplar. */
#pragma once

#include "core/metrics/metric.h"

/* A series with more labels is a bad line. */
#define JT_MOST_LABELS 256

typedef struct {
    JtMetric metric;    /* its texts lie in the line */
    bool ends_in_value; /* not even a blank follows the value */
    JtLabel labels[JT_MOST_LABELS];
} JtSeriesLine;

/* Reads a line, which ends at its NUL, and changes it. Returns NULL, or a static text that says what is wrong. */
const char *jt_series_line_read(char *line, JtSeriesLine *series);
