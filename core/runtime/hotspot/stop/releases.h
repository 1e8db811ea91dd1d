/* On which JDKs a stop has been measured, and what it can do there. docs/stop.md has the figures. */
#pragma once

#include "core/model/error.h"
#include "core/os/machine.h"

/* Fails with JT_ERROR_REFUSED, and the reason, unless a stop is known to be safe enough. `version` may be NULL.
 * `machine` is that of the JVM's code. */
bool jt_stop_check_release(const char *version, JtMachine machine, GError **error);
/* A static sentence. */
const char *jt_stop_risk(const char *version, JtMachine machine);
/* Whether its loop optimiser goes on with a half-changed graph when it runs out of nodes, on any machine. */
bool jt_stop_must_spare_loops(const char *version);
