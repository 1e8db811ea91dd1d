/* What the one-off commands ask about one sample, which is a list of JtSnapshots. */
#pragma once

#include "core/model/query.h"
#include "core/model/snapshot.h"

bool jt_snapshots_any(const GPtrArray *snapshots, JtTargetState state);
void jt_snapshots_drop_gone(GPtrArray *snapshots);
/* For picking one to act on. A server lists a JVM for a while after its end; that is dropped if any other lives. */
void jt_snapshots_prefer_living(GPtrArray *snapshots);

/* These three borrow the snapshots. The JVMs that a Prometheus only lists, and all other targets. */
GPtrArray *jt_snapshots_listed(const GPtrArray *snapshots);
GPtrArray *jt_snapshots_not_listed(const GPtrArray *snapshots);
/* Runs a query on their rows of `targets` as on one table, whose own order is the worst first. */
GPtrArray *jt_snapshots_query_listed(const GPtrArray *listed, const JtSchema *targets, JtQuery query);

/* Fails with the reason if the pane of one of these JtSchemas could not be read. A JVM that is down is a Prometheus's
 * data, so those that it lists count only if none of them has fresh figures. */
bool jt_snapshots_check_read(const GPtrArray *snapshots, const GPtrArray *schemas, GError **error);
/* Whether they are what a recording gives when it cannot be read. */
bool jt_snapshots_are_of_unreadable_file(const GPtrArray *snapshots);
