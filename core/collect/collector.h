/* Runs the plugins on one subject. */
#pragma once

#include "core/collect/demand.h"
#include "core/collect/sample.h"

typedef struct JtCollector JtCollector;

/* Borrows both. */
JtCollector *jt_collector_new(JtSubject *subject, const JtSettings *settings);
void jt_collector_free(JtCollector *collector);

JtSnapshot *jt_collector_sample(JtCollector *collector, const JtDemand *demand, JtMoment now);
bool jt_collector_act(JtCollector *collector, const JtRequest *request, JtOutcome *outcome, GError **error);

/* Whether the latest sample got no data at all. */
bool jt_collector_has_failed(const JtCollector *collector);
