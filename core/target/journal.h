/* The ceiling changes that this user has made, as the requests that reverse them, kept for `jittop ceiling undo`.
 * Each process has a file of its own under $XDG_STATE_HOME. */
#pragma once

#include "core/model/request.h"

/* For the settings' on_change: keeps what reverses this user's change to ceilings, and forgets it once it has been
 * run. A change that came over HTTP goes into its client's journal. */
void jt_journal_keep(const JtIdentity *target, const JtRequest *request, JtOutcome *outcome);
/* The request that reverses the latest change. */
json_t *jt_journal_last(const JtIdentity *target, GError **error);

/* While it lasts, no other command of this user changes that target's ceilings. So each undo takes another change,
 * and the journal has the changes in the order in which the target got them. */
typedef struct JtJournalTurn JtJournalTurn;

/* Fails only if another jittop keeps its turn for so many seconds. Where the journal cannot be kept, it guards nothing.
 */
JtJournalTurn *jt_journal_take_turn(const JtIdentity *target, double seconds, GError **error);
void jt_journal_end_turn(JtJournalTurn *turn);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtJournalTurn, jt_journal_end_turn)
