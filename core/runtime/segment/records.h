/* A segment's records as answers. Each function replaces what its answer held, and borrows from the segment. */
#pragma once

#include "core/runtime/rings.h"
#include "core/runtime/savers.h"
#include "core/runtime/segment/reader.h"

#define JT_PROBE_ROUTE "probe"

/* These three start zeroed, and the caller unreferences their `list`. */
void jt_segment_list_jobs(const JtSegment *segment, JtJobs *jobs);
void jt_segment_list_savers(const JtSegment *segment, JtSavers *savers);
void jt_segment_list_knobs(const JtSegment *segment, JtKnobs *knobs);

/* This one adds to its answer. */
void jt_segment_add_rings(const JtSegment *segment, JtRings *rings);
