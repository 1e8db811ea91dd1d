/* One JVM at its own `jittop serve`. Each sample runs on a thread of its own, so that a slow server holds up nothing
 * else. One thread uses a delegate at a time. */
#pragma once

#include "core/target/service.h"

/* A sample is over within so many timeouts: the first is two calls. */
#define JT_DELEGATE_TIMEOUTS 2

typedef struct JtDelegate JtDelegate;

/* Takes over `http`, whose fragment is the JVM's id. It does not connect yet. */
JtDelegate *jt_delegate_new(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled);
/* Switches off what it has switched on in the JVM. */
void jt_delegate_free(JtDelegate *delegate);

/* Asks for a sample, unless one is under way or a failure was too recent, and waits for it until `patience` has passed.
 * Gives the latest that has come, which is stale if it is old. Fails if the latest try has, or none has ended yet. */
JtSnapshot *jt_delegate_sample(JtDelegate *delegate, const JtDemand *demand, const JtDeadline *patience,
                               GError **error);
bool jt_delegate_act(JtDelegate *delegate, const JtRequest *request, JtOutcome *outcome, GError **error);

/* Whether its last try has failed. */
bool jt_delegate_is_failing(const JtDelegate *delegate);
