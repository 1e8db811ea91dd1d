/* Turns a set of ceilings into directives. The JVM applies only the first directive that matches a method, so
 * wherever patterns overlap, jittop's or somebody else's, one directive has to say it all. */
#pragma once

#include "core/model/request.h"
#include "core/runtime/hotspot/limits/directives.h"

/* The directives to put on top of those that jittop cannot move, as the JSON array that HotSpot reads.
 * Adds a note for each of somebody else's that is affected, and refuses if one's effect cannot be kept. */
json_t *jt_plan_directives(const GArray *ceilings, const JtDirectives *current, JtOutcome *outcome, GError **error);

/* Whether a directive that the JVM printed is this planned one. */
bool jt_plan_is_directive(const json_t *planned, const JtDirective *directive);

/* How many at the bottom of the plan are in place already. */
guint jt_plan_in_place(const json_t *plan, const JtDirectives *current);

/* Whether the plan would crash a JVM that is not armed. */
bool jt_plan_needs_arming(const json_t *plan);
