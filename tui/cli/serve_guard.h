/* The guard of `jittop serve --guard`. Its events go to a reporter, and to the book behind the pane and the metrics. */
#pragma once

#include "core/target/fleet_plan.h"
#include "tui/cli/guard_options.h"

typedef struct JtServeGuard JtServeGuard;

/* Checks the options and opens the log, but guards nothing yet. It lends its book to the settings, so it must outlive
 * every fleet that has them. */
JtServeGuard *jt_serve_guard_new(const JtGuardOptions *given, JtSettings *settings, GError **error);
void jt_serve_guard_free(JtServeGuard *guard);

/* Guards the JVMs of this host that a fleet is about to watch, and adds the guard pane to its plan. The signals must
 * have been caught, and the plan's `followed` must outlive the guard. */
bool jt_serve_guard_start(JtServeGuard *guard, JtFleetPlan *fleet, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtServeGuard, jt_serve_guard_free)
