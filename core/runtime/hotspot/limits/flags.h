/* Limits that the JVM was launched with. A directive that sets the same option overrides them, upwards too. */
#pragma once

#include "core/runtime/ceiling.h"

#define JT_MAX_COMMAND_FILE (1 << 20)

/* The CompileCommand limits in a reply to `VM.flags`, and in the text of its CompileCommandFile, which may be NULL and
 * is cut up. They are JtCeilings for each compiler that they bind. The last command that matches a method decides, and
 * the JVM reads the file last, so that comes first. */
GArray *jt_flags_parse(const char *reply, char *file);
/* The path of the CompileCommandFile, or NULL. */
char *jt_flags_file(const char *reply);
/* Whether C2 is the only compiler, so that what it gives up on stays interpreted. */
bool jt_flags_leave_c1_out(const char *reply);
/* Whether Graal, or another JVMCI compiler, takes C2's place. It reads no directive. */
bool jt_flags_replace_c2(const char *reply);
/* Whether that may be so by default, as in GraalVM. Only the reply to `VM.flags -all` then tells. */
bool jt_flags_may_replace_c2(const char *reply);

/* The limit that the flags put on a method, or on all of a pattern; NAN for none. */
double jt_flags_limit(const GArray *flags, const JtPattern *pattern, JtCompiler compiler, JtKind kind);
