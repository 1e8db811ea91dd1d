/* Snapshots in Prometheus's text format. Each column of numbers is a metric; docs/serve.md has the naming rules. */
#pragma once

#include "core/collect/plugin.h"

#define JT_METRICS_TOP 20
/* Rows that are not methods come and go less, so this many times more of them are kept. */
#define JT_METRICS_OTHER_ROWS 5

/* `top` bounds the methods of each pane and target. */
GString *jt_metrics_format(const GPtrArray *snapshots, const JtPlugin *const *plugins, int top);
/* What every series of a target has between its braces. */
GString *jt_metrics_target_labels(const JtIdentity *target);
