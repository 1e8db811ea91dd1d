/* The compiles pane's columns. */
#pragma once

enum {
    JT_COMPILES_GROWTH,
    JT_COMPILES_AGE,
    JT_COMPILES_STATE,
    JT_COMPILES_COMPILER,
    JT_COMPILES_TIER,
    JT_COMPILES_BYTECODES,
    JT_COMPILES_ID,
    JT_COMPILES_OSR,
    JT_COMPILES_THREAD,
    JT_COMPILES_CPU,
    JT_COMPILES_METHOD,
};

/* The words of its `state`. */
#define JT_RUNNING "running"
#define JT_QUEUED "queued"
