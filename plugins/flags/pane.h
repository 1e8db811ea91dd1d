/* The flags pane's columns. */
#pragma once

#include "core/model/table.h"

enum {
    JT_FLAGS_NAME,
    JT_FLAGS_VALUE,
    JT_FLAGS_EFFECT,
    JT_FLAGS_METHODS,
    JT_FLAGS_FLAG,
};

/* The values of `effect`. The first may go on to name a compiler or tiers. */
#define JT_FLAGS_NOT_COMPILED "not compiled"
#define JT_FLAGS_NOT_INLINED "not inlined"
#define JT_FLAGS_INLINED "inlined"
#define JT_FLAGS_C2_OFF "C2 is off"

/* The flag that leaves a JVM with C1 alone, or NULL. The pane may be NULL. */
const JtRow *jt_flags_find_c2_switch(const JtTable *pane);
