/* The memstat pane's columns, for the files that fill them. */
#pragma once

#include "core/model/table.h"
#include "core/runtime/segment/reader.h"

enum { PEAK, LAST, NODES, COMPILER, RESULT, COUNT, HITS, LIMIT, CEILING, NODE_CEILING, ESTIMATED, KNOB, METHOD };

/* A row for each name among a probe's jobs. The program keeps the peaks itself. */
void jt_memstat_add_jobs(JtTable *table, const JtSegment *segment);
