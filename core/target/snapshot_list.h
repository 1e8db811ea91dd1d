/* What the one-off commands ask about one sample, which is a list of JtSnapshots. */
#pragma once

#include "core/model/snapshot.h"

bool jt_snapshots_any(const GPtrArray *snapshots, JtTargetState state);
void jt_snapshots_drop_gone(GPtrArray *snapshots);
/* For picking one to act on. A server lists a JVM for a while after its end; that is dropped if any other lives. */
void jt_snapshots_prefer_living(GPtrArray *snapshots);

/* Fails with the reason if the pane of one of these JtSchemas could not be read. */
bool jt_snapshots_check_read(const GPtrArray *snapshots, const GPtrArray *schemas, GError **error);
/* Whether they are what a recording gives when it cannot be read. */
bool jt_snapshots_are_of_unreadable_file(const GPtrArray *snapshots);
