/* A walk through every loaded class, for the methods that the code cache cannot tell of, since they have no code. */
#pragma once

#include "core/runtime/hotspot/memory/java_method.h"
#include "core/runtime/hotspot/memory/standing.h"

typedef struct {
    JtJavaMethod method;
    JtStanding standing;
    bool is_huge; /* too large to be compiled */
} JtNotedMethod;

/* The methods that are huge, that C2 has given up on, or whose code has been thrown away, of JtNotedMethod.
 * If the peeker expires, most or all of them are missing. */
GArray *jt_census_take(const JtVm *vm, JtPeeker *peeker);

/* The set of the addresses of the classes that are loaded now, as pointers. */
GHashTable *jt_census_classes(const JtVm *vm, JtPeeker *peeker);
