/* The action that switches a tap: its guards, what the user is told, and its undo. */
#pragma once

#include "core/runtime/hotspot/traces/traces.h"

/* The body of the action `action`. Its argument "on" is true or false, and without it the tap is toggled. */
bool jt_tap_action_run(JtSample *sample, JtTap tap, const char *action, const json_t *arguments, bool dry_run,
                       JtOutcome *outcome, GError **error);
/* The `exact_label` of a pane whose action switches a log. */
const char *jt_trace_label(const JtSnapshot *snapshot);
