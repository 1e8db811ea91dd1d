/* Compares what compiling each method cost: memory, recompiles and code. */
#pragma once

#include "core/collect/plugin.h"
#include "plugins/diff/pair.h"
#include "plugins/diff/rows.h"

/* The panes that it reads; ends with NULL. */
extern const JtPlugin *const jt_measured_panes[];

/* A side's largest figure for a method counts. Returns how many measures both sides have, and names the others in the
 * table's `partial`. Fails with -1 if the filter `gate`, which may be NULL, would judge one of those. */
int jt_measures_compare(JtDiffRows *rows, const JtPair *pair, const char *gate, GError **error);
