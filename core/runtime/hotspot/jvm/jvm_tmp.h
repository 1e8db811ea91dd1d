/* The folder in which a JVM keeps its hsperfdata and its attach socket, and looks for the attach trigger.
 * That is /tmp, unless a newer JDK was launched with -XX:AltTempDir. */
#pragma once

#include "core/os/process.h"

/* Given the path in /proc/PID/maps of the JVM's own hsperfdata folder, makes its parent the process's temporary
 * folder. False if the process's root has no such folder. */
bool jt_jvm_tmp_from_mapping(JtProcess *process, const char *mapped);

/* The value of -XX:AltTempDir, or NULL. It is only a hint: the JVM ignores a folder that it cannot use. */
char *jt_jvm_tmp_option(const JtProcess *process);

/* Makes that folder the process's temporary one, if `socket` is in it. */
void jt_jvm_tmp_from_socket(JtProcess *process, const char *socket);
