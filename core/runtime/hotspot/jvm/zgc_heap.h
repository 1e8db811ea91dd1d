/* Where ZGC's heap lies. Unlike the other collectors, it does not say so in the JVM's own structures. */
#pragma once

#include "core/os/peeker.h"

/* From the text of /proc/PID/maps, which is cut up. The range is empty for any other collector. */
JtAddressRange jt_zgc_heap_find(char *maps);
