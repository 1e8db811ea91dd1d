/* Who calls a sampled method, and whom it calls. */
#pragma once

#include "core/model/table.h"
#include "plugins/profile/samples.h"

extern const JtSchema jt_caller_schema, jt_callee_schema;

/* Gives the rows, which are in the order of the methods, their busiest callers and callees. */
void jt_profile_add_calls(const JtSamples *samples, JtTable *table);
