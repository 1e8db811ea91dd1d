/* The guard: it finds JVMs, and gives each a ward. It works on threads of its own, so no slow target holds it up. */
#pragma once

#include "plugins/guard/plan.h"

/* Which JVMs. It borrows the lists. */
typedef struct {
    const GPtrArray *targets;  /* of JtTarget, or NULL. Only their pids are used, so they must run on this host */
    const GPtrArray *followed; /* parts of names, whose processes it takes up as they come; or NULL */
    pid_t family;              /* this process and all that descend from it; or 0 */
    bool everything;           /* all on this host */
} JtGuardScope;

typedef struct JtGuard JtGuard;

/* Whether the user's options allow a guard at all. */
bool jt_guard_check_plan(const JtGuardPlan *plan, GError **error);
/* Starts threads, so the signals must have been caught. The plan's settings and sink must outlive it. */
JtGuard *jt_guard_new(const JtGuardPlan *plan, JtGuardScope scope, GError **error);
/* No event comes after this. */
void jt_guard_free(JtGuard *guard);

/* A descriptor that is readable once all its JVMs have ended and no more can come. */
int jt_guard_done(const JtGuard *guard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtGuard, jt_guard_free)
