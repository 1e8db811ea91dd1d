/* What Prometheus has of one JVM, kept up with its scrapes. */
#pragma once

#include "core/target/prometheus/listing/listing.h"

typedef struct JtStored JtStored;

/* It borrows the first two, and asks nothing yet. */
JtStored *jt_stored_new(const JtPrometheus *prometheus, const JtSettings *settings, const JtListedJvm *jvm);
void jt_stored_free(JtStored *stored);

/* Fetches new scrapes if that is due, and gives a snapshot that is not shared yet. Its panes say how old they are, and
 * are stale once scrapes are overdue or Prometheus does not answer. Panes of which Prometheus has nothing may be
 * missing, as may the overview. `listed` is the JVM's snapshot in the latest list. */
JtSnapshot *jt_stored_sample(JtStored *stored, const JtSnapshot *listed, const JtDeadline *deadline);
