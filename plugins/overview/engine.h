/* What the overview says of a Truffle engine: what jittop cannot see of it, and how to see that. */
#pragma once

#include "plugins/overview/findings.h"
#include "plugins/overview/sight.h"

void jt_add_engine_notes(GArray *findings, const JtSight *sight);

/* As those of gaps.h: why there can be no verdict, as a clause. NULL if there is no engine, or no such gap. */
char *jt_gap_in_engine_compiles(const JtSight *sight);
char *jt_gap_in_engine_splits(const JtSight *sight);
