/* A Flight Recorder file, chunk by chunk. */
#pragma once

#include "core/runtime/jit_reader.h"

/* Whether these are the first bytes of one. */
bool jt_is_jfr(const char *start, size_t length);

/* Takes over `fd`. */
JtJitReader *jt_jfr_file_new(int fd);

/* Whether the JVM has finished the last chunk that was read. */
bool jt_jfr_file_is_closed(const JtJitReader *reader);
