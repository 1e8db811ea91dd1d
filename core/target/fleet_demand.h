/* What a fleet asks of its watches: a standing demand, and on top of it the members' wishes. */
#pragma once

#include "core/target/fleet_plan.h"
#include "core/target/member.h"

/* Of a target that is only listed: its overview, and the plan's `watched` panes. */
JtDemand jt_closed_demand(const JtFleetPlan *plan);
/* Of an open one, while nobody looks at it: also what its alerts, its thresholds and a recording need. */
JtDemand jt_open_demand(const JtFleetPlan *plan, const JtSettings *settings);

/* Sets the demand of each of these JtMembers' watches. Every open one is also asked for the `shared` panes. */
void jt_send_demands(const GPtrArray *members, const JtFleetPlan *plan, const JtSettings *settings, guint32 shared);
