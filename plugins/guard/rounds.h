/* Keeping watch over one JVM that is open: when to look, and what is said at the start and at the end. */
#pragma once

#include "core/runtime/source.h"
#include "plugins/guard/patrol.h"

typedef struct JtRounds JtRounds;

/* It borrows all of these. */
JtRounds *jt_rounds_begin(const JtGuardPlan *plan, const JtSource *source, const JtApplication *application,
                          JtSentry *sentry);
/* Looks, if that is worthwhile, and acts. Returns the seconds until the next call, or NAN once the JVM has ended. */
double jt_rounds_step(JtRounds *rounds);
void jt_rounds_free(JtRounds *rounds);
