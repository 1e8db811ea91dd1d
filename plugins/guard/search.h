/* Finds the JVMs that a guard is to take up, as they start. */
#pragma once

#include "core/target/target.h"

/* Which JVMs. It borrows the lists. */
typedef struct {
    const GPtrArray *targets;  /* of JtTarget, or NULL. Those that are no JVM on this host are passed over */
    const GPtrArray *followed; /* parts of names, whose processes it takes up as they come; or NULL */
    pid_t family;              /* this process and all that it starts; or 0 */
    bool everything;           /* all on this host */
} JtGuardScope;

typedef struct JtSearch JtSearch;

JtSearch *jt_search_new(const JtSettings *settings, JtGuardScope scope);
void jt_search_free(JtSearch *search);

/* The pids, of pid_t, of those that have come since the last call. One of the scope's targets can come twice. */
GArray *jt_search_next(JtSearch *search);
/* Whether more can come, as far as it has seen. */
bool jt_search_goes_on(const JtSearch *search);
/* Brings that up to date, at the cost of a look at the family. */
void jt_search_review(JtSearch *search);

bool jt_target_is_local_jvm(const JtTarget *target);
