/* The targets for metrics. Each has the form of FuzzTarget's `run`. */
#pragma once

#include <stddef.h>

/* Prometheus's text, or OpenMetrics. */
void fuzz_exposition(const char *bytes, size_t length);
/* Sections of the configuration and then one page after another, parted by "NEXT", all the way to the screen. */
void fuzz_metrics_target(const char *bytes, size_t length);
/* A selector, or the matchers of one. */
void fuzz_selector(const char *bytes, size_t length);
/* The JSON that Prometheus answers a query with. */
void fuzz_query_result(const char *bytes, size_t length);
