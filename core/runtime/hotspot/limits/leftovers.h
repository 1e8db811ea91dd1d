/* The files that a change to a JVM's ceilings puts in its temporary folder, and their removal after a jittop that was
 * killed, or that gave up waiting. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"

/* Purposes of JtTargetFiles. Only the holder of the lock touches the directives file. */
#define JT_CEILINGS_LOCK "ceilings"
#define JT_DIRECTIVES_FILE "directives"

/* It attaches only if it finds something. False if the JVM did not answer, so that it is worth another try. */
bool jt_leftovers_sweep(JtLink *link);
