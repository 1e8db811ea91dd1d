/* The thread that guards one JVM, from its start to its end. */
#pragma once

#include "plugins/guard/plan.h"

typedef struct JtWard JtWard;

/* It borrows the plan, and writes to the eventfd `news` when it has finished. Fails with JT_ERROR_FAILED for a lack of
 * threads or descriptors, which may pass. */
JtWard *jt_ward_new(const JtGuardPlan *plan, pid_t pid, int news, GError **error);
/* Tells the thread to end, without waiting. */
void jt_ward_dismiss(JtWard *ward);
/* Dismisses it, and waits. */
void jt_ward_free(JtWard *ward);

pid_t jt_ward_pid(const JtWard *ward);
bool jt_ward_has_finished(const JtWard *ward);
/* Whether it has been able to watch its JVM. */
bool jt_ward_has_watched(const JtWard *ward);
