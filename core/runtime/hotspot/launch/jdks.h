/* Finding a JDK for the demo. */
#pragma once

#include <glib.h>

/* JtLaunching's `find_launcher`: the newest JDK, 11 or later, that can run a source file. $JITTOP_JAVA_HOME overrides
 * the search. */
GPtrArray *jt_find_launcher(char **description);
