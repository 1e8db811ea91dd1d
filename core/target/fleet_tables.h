/* Tables that have the rows of all of a fleet's listed JtMembers. */
#pragma once

#include "core/target/member.h"

/* One row for each member, also for one that has not answered or has ended. */
JtTable *jt_merge_overviews(const GPtrArray *members, const JtSchema *schema);
/* The rows that each member has in that pane. */
JtTable *jt_merge_panes(const GPtrArray *members, const JtSchema *schema);
