/* The ceiling changes that this user has made, as the requests that reverse them, kept for `jittop ceiling undo`.
 * Each process has a file of its own under $XDG_STATE_HOME. */
#pragma once

#include "core/poll/plugin.h"

/* The settings' witness: keeps what reverses a change to ceilings, and forgets it once it has been run. */
void jt_journal_keep(const JtIdentity *target, const json_t *request, JtOutcome *outcome);
/* The request that reverses the latest change. */
json_t *jt_journal_last(const JtIdentity *target, GError **error);
