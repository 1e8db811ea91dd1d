/* The runs pane of a comparison: what holds for each side as a whole. */
#pragma once

#include "plugins/diff/pair.h"

extern const JtSchema jt_runs_schema;

JtTable *jt_runs_table_new(const JtPair *pair);
