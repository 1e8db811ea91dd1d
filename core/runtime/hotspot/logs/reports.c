#include "core/runtime/hotspot/logs/reports.h"

#include <stddef.h>
#include <string.h>

const char *jt_report_line_caveat(const char *line)
{
    if (strstr(line, "A fatal error has been detected by the Java") ||
        strstr(line, "There is insufficient memory for the Java"))
        return "the JVM crashed, and jittop reads the compiles in its crash log but not the cause; look there for "
               "`Current CompileTask`";
    if (strstr(line, "Full thread dump "))
        return "of a thread dump, jittop reads only the names of the compiles; give it the running JVM";
    if (strstr(line, "is full. Compiler has been disabled"))
        return "the log says that the code cache was full and the compiler stopped; see the running JVM, or enlarge "
               "-XX:ReservedCodeCacheSize";
    return NULL;
}
