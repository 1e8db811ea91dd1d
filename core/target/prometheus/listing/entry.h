/* What is the same for every entry of the list, whoever has served its metrics. */
#pragma once

#include "core/target/prometheus/listing/listed_jvm.h"
#include "core/target/prometheus/listing/sightings.h"

/* A copy of a label's value that is short enough to show, or NULL if it is empty. */
char *jt_label_text(const char *value);
/* "NAMESPACE/POD/CONTAINER", or less, from the labels that a scrape in Kubernetes adds. NULL without them. */
char *jt_container_in_labels(const JtMetric *series);

/* Sets `address`, from the id. */
void jt_entry_address(const JtInquiry *inquiry, JtIdentity *identity);

/* A row of `targets` with what the identity says. */
JtRow *jt_entry_row_new(const JtInquiry *inquiry, const JtIdentity *identity);
/* A closed snapshot with that row, which it shares, and no alert. */
JtSnapshot *jt_entry_snapshot_new(const JtInquiry *inquiry, const JtIdentity *identity, const JtRow *row);
/* The same for a JVM that is not JT_PRESENT, which says why it has no figures. It sets the row's note. */
JtSnapshot *jt_entry_snapshot_of_absent(const JtInquiry *inquiry, const JtIdentity *identity, JtRow *row,
                                        const JtSighting *sighting);

/* Copies the texts, and gives the alert the snapshot's time. */
void jt_entry_add_alert(JtSnapshot *snapshot, JtAlert alert);

/* Takes over the snapshot, which has its alerts and its diagnosis. `labels` are those that select its series. */
JtListedJvm *jt_entry_new(const JtInquiry *inquiry, JtListedKind kind, const JtMetric *series,
                          const char *const *labels, JtSnapshot *snapshot);
void jt_entry_free(JtListedJvm *jvm);
