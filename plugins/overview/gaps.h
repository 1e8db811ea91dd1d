/* What jittop cannot see of a target, and so cannot rule out. Each function gives a clause that says what that is and,
 * where the pane's reason does, how to open it. NULL means that there is no such gap. */
#pragma once

#include "plugins/overview/sight.h"

/* Of a running JVM: its compiles, recompiles or code cache, without which a busy JIT cannot be judged. */
char *jt_gap_in_compiler(const JtSight *sight);
/* Of a running JVM whose JIT is quiet: whether what runs has been compiled. */
char *jt_gap_in_program(const JtSight *sight);
/* Of any other target: all of it, or part of a file. */
char *jt_gap_in_source(const JtSight *sight);

/* What such a target does show, as "its recompiles and its rings". NULL if nothing. */
char *jt_describe_seen(const JtSight *sight);
