/* The files of -XX:+LogCompilation. Until the JVM exits, each compiler thread's tasks are in a file of their own. */
#pragma once

#include "core/runtime/jit_reader.h"

/* Whether these are the first bytes of one. */
bool jt_is_logcompilation(const char *start, size_t length);

/* A main log or one thread's. Takes over `fd`. The threads' files of an unfinished main log are looked for in
 * `directory` too, which may be NULL. */
JtJitReader *jt_logcompilation_new(int fd, const char *directory);
