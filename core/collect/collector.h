/* Runs the plugins on one source. */
#pragma once

#include "core/collect/sample.h"

typedef struct JtCollector JtCollector;

JtCollector *jt_collector_new(JtSource *source, const JtSettings *settings);
void jt_collector_free(JtCollector *collector);
JtSnapshot *jt_collector_sample(JtCollector *collector, JtDemand demand, JtMoment now);
bool jt_collector_act(JtCollector *collector, const json_t *request, bool dry_run, JtOutcome *outcome, GError **error);

/* The next process that a plugin has found in the source's lines, or NULL. */
JtSource *jt_collector_take_process(JtCollector *collector);
bool jt_collector_has_failed(const JtCollector *collector);
