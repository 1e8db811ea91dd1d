/* Prints the launch flags that repeat some ceilings. */
#pragma once

#include "tui/cli/app.h"

/* `limits` holds JtLimits. With `directives`, which may be NULL, it writes that file and prints the flags that load it.
 * Where a flag cannot say exactly the same, the outcome gets a note. */
bool jt_launch_flags_print(const JtApp *app, const GArray *limits, const char *directives, JtOutcome *outcome,
                           GError **error);
