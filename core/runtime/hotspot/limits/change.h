/* Changing a JVM's ceilings: the guards, what the user is told, the change itself, and its undo. */
#pragma once

#include "core/runtime/hotspot/compiles/running.h"
#include "core/runtime/limits.h"

/* `running` reads the same JVM. */
bool jt_ceilings_change(JtLink *link, JtRunningCompiles *running, JtEditor editor, const JtRequest *request,
                        JtOutcome *outcome, GError **error);
