/* A JVM can have dozens of queues, and a fleet too many to fetch. So Prometheus is asked where one might raise an
 * alert, and only those JVMs' are given to the rules. */
#pragma once

#include "core/collect/settings.h"
#include "core/target/prometheus/listing/terms.h"

/* A query with one series for each JVM that has a ring or a saver which is near a level of the user's, or past it.
 * NULL if none can be. */
char *jt_suspects_query(const JtSettings *settings, const JtScope *scope);
