/* Two runs side by side, method by method. */
#pragma once

#include "core/collect/plugin.h"

extern const JtSchema jt_comparison_schema;
/* The panes that it reads; ends with NULL. */
extern const JtPlugin *const jt_compared_panes[];

/* Each side is a list of JtSnapshots, whose largest figure for a method counts. Fails if they have no pane in common,
 * or lack one that the filter `gate`, which may be NULL, would judge.
 */
JtTable *jt_compare(const GPtrArray *before, const GPtrArray *after, const char *gate, GError **error);
