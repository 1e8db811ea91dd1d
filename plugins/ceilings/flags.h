/* Limits that the JVM was launched with. A directive that sets the same option overrides them, upwards too. */
#pragma once

#include "plugins/ceilings/ceiling.h"

/* The CompileCommand limits in a reply to `VM.flags`, as JtCeilings for each compiler that they bind.
 * The last flag that matches a method decides, so that comes first. */
GArray *jt_flags_parse(const char *reply);

/* The limit that the flags put on a method, or on all of a pattern; NAN for none. */
double jt_flags_limit(const GArray *flags, const JtPattern *pattern, JtCompiler compiler, JtKind kind);
