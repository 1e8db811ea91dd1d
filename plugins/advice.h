/* What to do about a method, in words that fit its target: a whole command where the target would take it, and
 * otherwise the flag for its next launch. The console shows such a command as its key. */
#pragma once

#include "core/collect/settings.h"

/* A command that shows a pane of the target, in backticks; or the pane's name, where the target does not run.
 * `options` may be NULL. */
char *jt_advice_to_look(const JtSnapshot *snapshot, const JtSchema *pane, const char *options);

/* The flags that give its Truffle engine those options, whose list ends with NULL. */
char *jt_advice_engine_flags(const JtSnapshot *snapshot, const char *const *options);
/* To start a flight recording, which has `what` of its Truffle engine. NULL if that is no way to learn more. */
char *jt_advise_recording_engine(const JtSnapshot *snapshot, const char *what);

/* For a running C2 compile. NULL where it cannot be stopped. */
char *jt_advise_stop(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
char *jt_advise_ceiling(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
char *jt_advise_exclusion(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
/* To keep it from both compilers. */
char *jt_advise_interpreting(const char *method);
/* For a compile that has run away: to stop it where that can be done, and to cap later ones. */
char *jt_advise_on_runaway(const JtSettings *settings, const JtSnapshot *snapshot, const char *method,
                           const char *compiler);
