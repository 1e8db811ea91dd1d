/* What must hold before jittop starts a flight recording in a JVM. Flight Recorder ends a JVM that cannot write to its
 * repository, and its start takes heap and metaspace, which ends one that runs with -XX:+ExitOnOutOfMemoryError. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"

/* From this release on, a recording can be read while it runs. */
#define JT_FIRST_LIVE_RECORDING 17

/* From this release on, the first start leaves the JVM's classes and its compiled code as they are. */
#define JT_FIRST_HARMLESS_RECORDING 23

/* Fails if that start could leave a Truffle engine unable to compile. The user may take this risk. */
bool jt_flight_check_guest(const JtLink *link, GError **error);
/* Fails if a recording of jittop's is known to destroy the history of the owner's. */
bool jt_flight_check_history(const JtProcess *process, GError **error);
/* Fails unless the heap, the metaspace, the class space and the cgroup have ample room. */
bool jt_flight_check_memory(JtLink *link, GError **error);
/* The folder in which the JVM would record, as it sees it. Check the memory first: this makes the JVM load classes. */
char *jt_flight_find_folder(JtLink *link, GError **error);
