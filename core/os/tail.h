/* Follows the lines of a file, a growing or rotating file, or a pipe, in bounded memory. */
#pragma once

#include "core/runtime/source.h"

/* A longer line is cut to this length. */
#define JT_MAX_LINE (64 << 10)

typedef struct JtTail JtTail;

/* Opens the file that now bears the followed name, or returns -1. */
typedef int (*JtTailOpener)(void *data);

/* Takes over `fd`. With an opener, it moves on to a new file of the same name. */
JtTail *jt_tail_new(int fd, JtTailOpener opener, void *data);
void jt_tail_free(JtTail *tail);

/* Reads what is there, until the deadline. With `to_the_end` it waits for a pipe to close, and gives a last line
 * that has no newline. Fails if the bytes are not text. */
bool jt_tail_read(JtTail *tail, bool to_the_end, const JtDeadline *deadline, JtLineReader reader, void *data,
                  GError **error);

JtReading jt_tail_reading(const JtTail *tail);
/* For bytes that come another way, with a descriptor of -1. jt_tail_finish gives a last line that has no newline. */
void jt_tail_feed(JtTail *tail, const char *bytes, size_t length, JtLineReader reader, void *data);
void jt_tail_finish(JtTail *tail, JtLineReader reader, void *data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTail, jt_tail_free)
