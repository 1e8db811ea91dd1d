/* The panes of a JVM, rebuilt from the series that its `jittop serve` has given Prometheus. */
#pragma once

#include "core/collect/plugin.h"
#include "core/metrics/page.h"

/* The page has one scrape of that JVM. `listed` gives the rest: its identity, alerts and verdict, and the texts of its
 * row of `targets`. The snapshot is not shared yet, and has only the panes that the series tell of. */
JtSnapshot *jt_rebuild_snapshot(const JtMetricPage *page, const JtSnapshot *listed, const JtPlugin *const *plugins);
