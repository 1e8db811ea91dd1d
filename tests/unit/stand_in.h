/* A target with no process behind it, which does what a test tells it to and remembers what it was asked.
 * The stand-in outlives its JtTarget, so that a test can still look once a watch or a fleet has freed that.
 * Any thread may call. A wait that lasts ten seconds aborts the test. */
#pragma once

#include "core/target/target.h"

typedef struct StandIn StandIn;

typedef enum { STAND_IN_SAMPLE, STAND_IN_REQUEST } StandInCall;

/* `name` is also its id. The settings must outlive it. */
StandIn *stand_in_new(const JtSettings *settings, const char *name, int pid);
/* Its target, if that was taken, must have been freed. */
void stand_in_free(StandIn *stand_in);
/* The caller takes the target over. Call it once. */
JtTarget *stand_in_target(StandIn *stand_in);
const JtIdentity *stand_in_identity(const StandIn *stand_in);

/* What samples give. At first that is one live snapshot of itself, with an empty table for each pane demanded. */

/* Takes over a list of JtSnapshots. Samples give the lists in turn, each with the sample's time; the last repeats. */
void stand_in_script(StandIn *stand_in, GPtrArray *snapshots);
/* From now on each snapshot is gone, and each request fails with JT_ERROR_GONE. */
void stand_in_end(StandIn *stand_in);

/* What requests do. At first each succeeds, with its action as the summary, and has no undo. */

/* Takes over the undo, which may be NULL, that the outcomes have from now on. */
void stand_in_set_undo(StandIn *stand_in, json_t *undo);
/* From now on each action is a switch, as a trace is: it takes "on", and turning it on gives an undo for the exit. */
void stand_in_act_as_switches(StandIn *stand_in);
bool stand_in_is_on(StandIn *stand_in, const char *action);
/* Requests fail so until stand_in_recover. */
void stand_in_fail(StandIn *stand_in, JtErrorCode code, const char *message);
void stand_in_recover(StandIn *stand_in);

/* Calls of that kind stay inside the target until they are released, or until the target is cancelled. A request
 * that is cancelled fails with JT_ERROR_TIMEOUT. */
void stand_in_block(StandIn *stand_in, StandInCall call);
void stand_in_release(StandIn *stand_in, StandInCall call);
void stand_in_await_blocked(StandIn *stand_in, StandInCall call);

/* What it was asked. A call counts from when it begins. */

guint stand_in_count(StandIn *stand_in, StandInCall call);
void stand_in_await_count(StandIn *stand_in, StandInCall call, guint at_least);
/* By their order of arrival, from 0. A request lasts as long as the stand-in. */
JtDemand stand_in_demand(StandIn *stand_in, guint index);
const JtRequest *stand_in_request(StandIn *stand_in, guint index);
bool stand_in_target_is_freed(StandIn *stand_in);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StandIn, stand_in_free)
