/* The guard's counters for Prometheus. They come from the book and not from snapshots, so that they also count for a
 * JVM that has ended, or that lived too briefly to be sampled. */
#pragma once

#include "core/collect/settings.h"

/* For a JtService whose settings have a book. */
void jt_guard_append_metrics(const JtSettings *settings, GString *text);
