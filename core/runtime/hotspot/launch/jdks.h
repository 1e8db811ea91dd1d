/* Finding a JDK for the demo. */
#pragma once

#include "core/runtime/runtime.h"

/* JtLaunching's `find_launcher`: of the JDKs, 11 or later, that can run a source file, the newest that allows a stop,
 * or else the newest. $JITTOP_JAVA_HOME overrides the search. */
bool jt_find_launcher(JtLauncher *launcher);
