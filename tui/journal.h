/* The ceiling changes that this user has made, as the requests that reverse them, kept for `jittop ceiling undo`.
 * Each process has a file of its own under $XDG_STATE_HOME. */
#pragma once

#include "core/model/json.h"

/* `undo` may be NULL, and one that is not about ceilings is passed over. */
bool jt_journal_add(const JtIdentity *target, const json_t *undo, GError **error);
/* The request that reverses the latest change. */
json_t *jt_journal_last(const JtIdentity *target, GError **error);
/* Forgets a request that has been run. */
bool jt_journal_drop(const JtIdentity *target, const json_t *undo, GError **error);
