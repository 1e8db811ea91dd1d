/* The guard: it finds JVMs, and gives each a ward. It works on threads of its own, so no slow target holds it up. */
#pragma once

#include "plugins/guard/plan.h"
#include "plugins/guard/search.h"

typedef struct JtGuard JtGuard;

/* Whether the user's options allow a guard at all. */
bool jt_guard_check_plan(const JtGuardPlan *plan, GError **error);
/* Fails unless it is a JVM on this host. */
bool jt_guard_check_target(const JtTarget *target, GError **error);
/* Starts threads, so the signals must have been caught. The plan's settings and sink, and the scope's `followed`, must
 * outlive it. */
JtGuard *jt_guard_new(const JtGuardPlan *plan, JtGuardScope scope, GError **error);
/* No event comes after this. */
void jt_guard_free(JtGuard *guard);

/* Whether all its JVMs have ended, and no more can come. */
bool jt_guard_is_done(const JtGuard *guard);
/* An eventfd that is written when that becomes true. */
int jt_guard_news(const JtGuard *guard);
/* Of a guard that is done: whether it was able to watch any JVM. */
bool jt_guard_has_watched(const JtGuard *guard);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtGuard, jt_guard_free)
