/* What to do about a method, in words that fit its target: a whole command where the target would take it, and
 * otherwise the flag for its next launch. The console shows such a command as its key. */
#pragma once

#include "core/collect/settings.h"

/* How a command names the target, quoted for a shell. */
char *jt_advice_target(const JtSnapshot *snapshot);

/* For a running C2 compile. NULL where it cannot be stopped. */
char *jt_advise_stop(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
char *jt_advise_ceiling(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
char *jt_advise_exclusion(const JtSettings *settings, const JtSnapshot *snapshot, const char *method);
/* For a compile that has run away: to stop it where that can be done, and to cap later ones. */
char *jt_advise_on_runaway(const JtSettings *settings, const JtSnapshot *snapshot, const char *method,
                           const char *compiler);
