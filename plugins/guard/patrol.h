/* The guard's decisions about one JVM's compiles: which to stop, and which to remember. It never waits. */
#pragma once

#include "plugins/guard/incident.h"
#include "plugins/guard/scribe.h"

/* After so many stops in a minute, a JVM's compiles are only reported. */
#define JT_MOST_STOPS_A_MINUTE 10

typedef struct JtPatrol JtPatrol;

/* It borrows all of these. */
JtPatrol *jt_patrol_new(const JtGuardPlan *plan, const JtIdentity *target, JtSentry *sentry, JtScribe *scribe);
/* The JVM has been left alive or has ended in order, so no compile that was merely running stays a suspect. */
void jt_patrol_acquit_all(JtPatrol *patrol);
void jt_patrol_free(JtPatrol *patrol);

/* `running` is the sentry's last look, and `headroom` may be NAN. */
void jt_patrol_round(JtPatrol *patrol, const GArray *running, double headroom, double seconds);
/* Whether some incident is open, so that the next round should come soon. */
bool jt_patrol_is_busy(const JtPatrol *patrol);
/* The suspect that had grown most, or NULL. */
const JtIncident *jt_patrol_chief_suspect(const JtPatrol *patrol);
