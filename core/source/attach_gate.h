/* Starting a JVM's attach listener. That takes a SIGQUIT, which kills a process that is not ready for it and makes
 * a JVM with attach disabled print a thread dump, so it is sent only on positive evidence, and only once. */
#pragma once

#include "core/source/jvm.h"

/* An O_PATH handle on the JVM's attach socket in `tmp`, or -1 with errno as jt_sandbox_entry leaves it. */
int jt_attach_find_socket(const JtJvm *jvm, int tmp);

/* What is known, without touching the JVM, to rule out attaching to it. */
bool jt_attach_possible(const JtJvm *jvm, GError **error);

/* Returns once the socket exists. *signalled records a signal that has not been answered yet. */
bool jt_attach_start_listener(JtJvm *jvm, int tmp, bool *signalled, const JtDeadline *deadline, GError **error);
