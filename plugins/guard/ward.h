/* The thread that guards one JVM, from its start to its end. */
#pragma once

#include "plugins/guard/plan.h"

typedef struct JtWard JtWard;

/* NULL if that process is no JVM any more. It borrows the plan, and writes to the eventfd `news` when it has finished.
 */
JtWard *jt_ward_new(const JtGuardPlan *plan, pid_t pid, int news);
/* Tells the thread to end, without waiting. */
void jt_ward_dismiss(JtWard *ward);
/* Dismisses it, and waits. */
void jt_ward_free(JtWard *ward);

pid_t jt_ward_pid(const JtWard *ward);
bool jt_ward_has_finished(const JtWard *ward);
/* Whether it has been able to watch its JVM. */
bool jt_ward_has_watched(const JtWard *ward);
