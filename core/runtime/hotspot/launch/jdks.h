/* Finding a JDK for the demo. */
#pragma once

/* The `java` of the newest JDK, 11 or later, that can run a source file, or NULL. $JITTOP_JAVA_HOME overrides it. */
char *jt_find_java(int *release);
