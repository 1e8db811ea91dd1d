/* Sets the guard's ceilings on one JVM: the standing ones of the configuration, and an exclusion for each remembered
 * method. Attaching can take long, so it has a thread of its own. Where there is nothing to set, it never attaches. */
#pragma once

#include "plugins/guard/offenders.h"
#include "plugins/guard/plan.h"

typedef struct JtFitter JtFitter;

/* Starts at once, and waits for a JVM that is still starting. It tells the plan's sink of each ceiling, also of one
 * that it could not set. It borrows the plan, and copies the rest. NULL if there is nothing to set. */
JtFitter *jt_fitter_start(const JtGuardPlan *plan, const JtIdentity *target, const JtApplication *application);
bool jt_fitter_has_finished(const JtFitter *fitter);
/* Gives up what is left, and waits for the thread. */
void jt_fitter_free(JtFitter *fitter);
