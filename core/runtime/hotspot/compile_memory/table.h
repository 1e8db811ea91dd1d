/* The JVM's own table of compiler memory, which it keeps only if it was armed at its launch. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"

#define JT_ARMING_FLAG "-XX:CompileCommand=MemStat,*.*"
#define JT_FIRST_ARMED_RELEASE 22
#define JT_FIRST_LARGEST_ONLY_RELEASE 25
#define JT_WHOLE_MEMORY_TABLE "Compiler.memory"

/* The cheapest reply that shows the large compiles. *filtered says that it leaves out the small ones. */
char *jt_memory_table_query(JtLink *link, double max_age, bool *filtered, GError **error);

/* Whether the JVM was launched with compiler memory statistics. A memory ceiling crashes one that was not,
 * so only a reply that holds the table counts as yes. Fails if the JVM cannot be asked. */
bool jt_is_armed(JtLink *link, bool *armed, GError **error);
