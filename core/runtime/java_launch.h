/* What a JVM's command line and environment say about it. */
#pragma once

#include "core/os/process.h"

/* The main class, module or jar of a `java` command line, or NULL if it names none. */
char *jt_launch_name(char *const *arguments);

/* Every argument and option that the JVM was given, lowest precedence first: its option variables, its command
 * line, and the files that those name. Fails if one of them cannot be read. */
GPtrArray *jt_launch_options(const JtProcess *process, GError **error);

/* Whether the last mention of a boolean -XX flag turns it on. */
bool jt_launch_flag(const GPtrArray *options, const char *flag);
/* Whether that mention turns it off, for a flag that is on by default. */
bool jt_launch_flag_is_off(const GPtrArray *options, const char *flag);
/* The value that the last mention of an -XX option gives it, or NULL. */
const char *jt_launch_value(const GPtrArray *options, const char *name);
