/* The action that switches a trace: its guards, what the user is told, and its undo. */
#pragma once

#include "core/model/request.h"
#include "core/runtime/hotspot/traces/traces.h"

/* The request's argument "on" is true or false, and without it the trace is toggled. "force" takes the one risk that
 * may be taken. No log tells of a guest's compiles, so there the trace of compiles brings a recording with it. */
bool jt_trace_switch(JtLink *link, JtTraces *traces, JtTrace trace, const JtRequest *request, JtOutcome *outcome,
                     GError **error);
