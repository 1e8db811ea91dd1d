/* A JVM of Prometheus's list that somebody has opened. It comes from its own `jittop serve` if the configuration names
 * that and it answers, and else from what Prometheus has. */
#pragma once

#include "core/collect/demand.h"
#include "core/target/prometheus/listing/listing.h"

typedef struct JtOpened JtOpened;

/* It borrows all but `jvm`, and contacts nobody yet. */
JtOpened *jt_opened_new(const JtListedJvm *jvm, const JtPrometheus *prometheus, const JtSettings *settings,
                        const atomic_bool *cancelled);
/* Switches off what it has switched on in the JVM. */
void jt_opened_free(JtOpened *opened);

/* Takes the JVM's entry in a later list. */
void jt_opened_relist(JtOpened *opened, const JtListedJvm *jvm);

/* For somebody who is looking at it. The snapshot has the id, the host and the address that it has in the list. */
JtSnapshot *jt_opened_sample(JtOpened *opened, const JtDemand *demand);
/* While nobody is. It never waits, and is NULL where the list's snapshot will do. A JVM that has been changed is still
 * read, since its server would otherwise end a trace, and the console tells on exit what is left in it. */
JtSnapshot *jt_opened_glance(JtOpened *opened, const JtDemand *demand);
/* Whether nothing would be lost by freeing it. */
bool jt_opened_is_idle(const JtOpened *opened);

bool jt_opened_act(JtOpened *opened, const JtRequest *request, JtOutcome *outcome, GError **error);
