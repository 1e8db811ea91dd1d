/* A reader of events from something other than lines: a Flight Recorder file or repository, or LogCompilation's XML.
 * It follows what is still being written. */
#pragma once

#include "core/os/io.h"
#include "core/runtime/jit_event.h"

typedef struct JtJitReader JtJitReader;

struct JtJitReader {
    /* Hands over what is new, until the deadline. */
    void (*read)(JtJitReader *reader, const JtDeadline *deadline, const JtJitSink *sink);
    void (*free)(JtJitReader *reader);
    double done, size; /* bytes; equal once it has caught up */
    char *damage;      /* where and why it has stopped short, or NULL */
};

/* Each takes over its descriptor. Times are seconds since 1970 for Flight Recorder, and uptimes for the XML. */
JtJitReader *jt_jfr_file_new(int fd);
/* The chunks in a directory, oldest first. */
JtJitReader *jt_jfr_repository_new(int directory);
/* A main log or one thread's. The threads' files of an unfinished main log are looked for in `directory` too. */
JtJitReader *jt_logcompilation_new(int fd, const char *directory);

#define JT_TELLING_BYTES 1024
/* Whether a file's first bytes are of these kinds. */
bool jt_is_jfr(const char *start, size_t length);
bool jt_is_logcompilation(const char *start, size_t length);
/* Whether the JVM has finished the last chunk that was read. */
bool jt_jfr_file_is_closed(const JtJitReader *reader);

static inline void jt_jit_reader_free(JtJitReader *reader)
{
    g_free(reader->damage);
    reader->free(reader);
}
