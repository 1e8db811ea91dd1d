/* The JVMs that a Prometheus's URL names. They are listed again now and then, and in between they stay the same. */
#pragma once

#include "core/target/prometheus/listing/listing.h"

typedef struct JtRoster JtRoster;

typedef enum { JT_FOR_VIEWER, JT_FOR_COMMAND } JtRosterUse;

/* It borrows both, and reads the URL's fragment. */
JtRoster *jt_roster_new(const JtPrometheus *prometheus, const JtSettings *settings, GError **error);
void jt_roster_free(JtRoster *roster);

/* Lists the JVMs if that is due. It fails only until it has had a list. After that a failure leaves the last list,
 * with stale snapshots that give the reason. */
bool jt_roster_refresh(JtRoster *roster, JtRosterUse use, JtMoment now, const JtDeadline *deadline, GError **error);
/* Makes the next refresh due at once. */
void jt_roster_expire(JtRoster *roster);

/* Whether the fragment is a selector of labels. */
bool jt_roster_is_by_labels(const JtRoster *roster);

/* These three are good until the next refresh. */

/* Of JtListedJvm, at least one after a refresh that has not failed. */
const GPtrArray *jt_roster_jvms(const JtRoster *roster);
/* NULL if it has none with that id, which may be NULL. */
const JtListedJvm *jt_roster_find(const JtRoster *roster, const char *id);
/* The JVM that the URL's fragment names, if that fits just one. Otherwise NULL. */
const JtListedJvm *jt_roster_picked(const JtRoster *roster);
