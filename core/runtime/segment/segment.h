/* A program that links libjittop-probe, read through its segment of shared memory. */
#pragma once

#include "core/runtime/runtime.h"
#include "core/runtime/segment/reader.h"

extern const JtRuntime jt_segment_runtime;

/* The runtime's state for a segment that is at hand, which it takes over. The source need not be a process. */
void *jt_segment_runtime_adopt(JtContext *context, JtSegment *segment);
