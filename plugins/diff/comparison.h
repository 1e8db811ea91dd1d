/* Two runs side by side, method by method. */
#pragma once

#include "core/collect/plugin.h"

/* The panes that it reads beside jt_measured_panes, and can do without; ends with NULL. */
extern const JtPlugin *const jt_explaining_panes[];

/* Each side is a list of JtSnapshots. The result is named for both, and has a summary and the panes `diff` and `runs`.
 * Fails if they have nothing in common, or lack what the filter `gate`, which may be NULL, would judge. */
JtSnapshot *jt_compare(const GPtrArray *before, const GPtrArray *after, const char *gate, GError **error);
