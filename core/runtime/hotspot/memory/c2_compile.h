/* The state of one running C2 compile, which lies on its thread's stack. */
#pragma once

#include "core/os/poke.h"
#include "core/runtime/hotspot/memory/java_threads.h"

typedef struct {
    JtAddress address;
    JtAddress limit_address; /* of the most nodes that it may have */
    guint64 limit;
    /* These hold for as long as that address is this compile's limit. */
    JtExpectedWord proofs[JT_MOST_EXPECTED_WORDS];
} JtC2Compile;

/* False unless the thread runs the compile with this id, and exactly one place can be its limit. That is not so in the
 * first and the last moments of a compile. */
bool jt_c2_compile_read(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread, guint32 id, JtC2Compile *compile);

/* The nodes that it compares with its limit, while it parses and optimises. NAN once it has begun to make machine code,
 * and where the JVM does not tell. */
double jt_c2_compile_live_nodes(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread,
                                const JtC2Compile *compile);
