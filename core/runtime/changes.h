/* What a plugin's action can have done to a target. The first runtime that knows how does it, behind its own guards.
 * A dry run passes those guards and fills the outcome, but changes nothing. */
#pragma once

#include "core/runtime/subject.h"

bool jt_change_ceilings(JtSubject *subject, JtEditor editor, const JtRequest *request, JtOutcome *outcome,
                        GError **error);
/* The request's argument "on" is true or false, and without it the trace is toggled. "force" takes a risk that a
 * guard has named. */
bool jt_switch_trace(JtSubject *subject, JtTrace trace, const JtRequest *request, JtOutcome *outcome, GError **error);
/* Has the target write out its counters, which later answers then have. */
bool jt_take_dump(JtSubject *subject, const JtRequest *request, JtOutcome *outcome, GError **error);
/* Asks the program for a value of the knob at `index` in its list, and waits for the one that it has `taken`.
 * This has no dry run. The list is out of date after it. */
bool jt_turn_knob(JtSubject *subject, guint index, double value, double *taken, GError **error);
/* A sentry for the target's running compiles, during a look at an open target. It must be freed before the subject.
 * Fails with JT_ERROR_TIMEOUT while the target is still starting. */
JtSentry *jt_post_sentry(JtSubject *subject, GError **error);
