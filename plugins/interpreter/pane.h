/* The interpreter pane's columns. Its shares add up to 1. A row whose name starts with "(" is no method. */
#pragma once

enum {
    JT_INTERPRETER_SHARE,
    JT_INTERPRETER_SAMPLES,
    JT_INTERPRETER_TOO_LARGE,
    JT_INTERPRETER_BYTECODES,
    JT_INTERPRETER_COMPILED,
    JT_INTERPRETER_METHOD,
};

#define JT_OTHER_INTERPRETED "(other interpreted methods)"
#define JT_COMPILED_CODE "(compiled code)"
#define JT_NATIVE_CODE "(JVM or native code)"

/* Under this share of a core, a program is not worth sampling: no method of it can be hot. */
#define JT_BUSY_PROGRAM 0.1
/* Fewer samples show nothing. */
#define JT_ENOUGH_SAMPLES 30
