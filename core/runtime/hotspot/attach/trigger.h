/* The file .attach_pidN, which tells a JVM that a SIGQUIT asks for its attach listener and not for a thread dump.
 * It is also the only record of a signal that is still unanswered: the kernel's pending bit clears as soon as HotSpot
 * has queued the signal, which may be long before it acts on it. */
#pragma once

#include "core/os/process.h"

/* The path of a trigger that anybody has made since the process started, or NULL. */
char *jt_trigger_find_outstanding(const JtProcess *process, int tmp);
/* Replaces one that an earlier process with this pid has left. */
bool jt_trigger_create(const JtProcess *process, int tmp, GError **error);
void jt_trigger_remove(const JtProcess *process, int tmp);
