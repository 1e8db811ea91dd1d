/* How a method stands with the compilers: what the JVM has counted against it, and whether it is compiled at all. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

/* HotSpot compiles no method with more bytecodes, unless -XX:-DontCompileHugeMethods is given. */
#define JT_HUGE_METHOD_LIMIT 8000

typedef struct {
    guint32 invalidations;  /* of its C2 code, since the JVM began */
    bool is_warm;           /* it has run often enough for the JVM to profile it */
    bool stays_interpreted; /* both compilers are barred from it */
    const char *given_up;   /* why C2 compiles it no more, as static text; or NULL */
} JtStanding;

JtStanding jt_standing_read(const JtVm *vm, JtPeeker *peeker, JtAddress method);
