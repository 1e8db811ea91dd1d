/* Starting a JVM's attach listener. That takes a SIGQUIT, which kills a process that is not ready for it and makes
 * a JVM with attach disabled print a thread dump, so it is sent only on positive evidence, and only once. */
#pragma once

#include "core/runtime/hotspot/jvm/jvm.h"

/* An O_PATH handle on the JVM's attach socket, or -1 with errno as jt_sandbox_entry leaves it. */
int jt_attach_find_socket(const JtJvm *jvm);

/* What is known, without touching the JVM, to rule out attaching to it. */
bool jt_attach_possible(const JtJvm *jvm, GError **error);

/* Returns once there is a socket other than `dead`, which is a handle on one that nobody listens on, or -1. */
bool jt_attach_start_listener(JtJvm *jvm, int dead, const JtDeadline *deadline, GError **error);

/* For a JVM whose listener has just answered: removes the trigger and the lock of an attach that was cut short. */
void jt_attach_remove_leftovers(const JtJvm *jvm);
