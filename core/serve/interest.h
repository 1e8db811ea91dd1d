/* What a server's clients have lately asked of one target. They never say that they are done, so each wish lapses
 * unless it is repeated. Times are microseconds on the caller's clock. */
#pragma once

#include "core/model/undo_log.h"

typedef struct JtInterest JtInterest;

/* `interval` is the seconds between samples. */
JtInterest *jt_interest_new(double interval);
void jt_interest_free(JtInterest *interest);

/* A client has asked for these panes, one bit each. With none, it has still shown that it is there. */
void jt_interest_renew(JtInterest *interest, guint32 panes, gint64 now);
void jt_interest_renew_detail(JtInterest *interest, gint64 now);
/* A client's request has succeeded. One that is killed or cut off cannot switch off what it has switched on, so this
 * keeps the undo, and says so in the outcome. */
void jt_interest_note_change(JtInterest *interest, const JtRequest *request, JtOutcome *outcome, gint64 now);

guint32 jt_interest_panes(const JtInterest *interest, gint64 now);
bool jt_interest_wants_detail(const JtInterest *interest, gint64 now);
/* Whether no client has shown itself for so long that its undos should be run. */
bool jt_interest_is_abandoned(const JtInterest *interest, gint64 now);
JtUndoLog *jt_interest_undos(JtInterest *interest);
