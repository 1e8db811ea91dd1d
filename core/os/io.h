/* Waiting with a deadline, and reading small files relative to a directory. */
#pragma once

#include "core/model/error.h"

#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    gint64 at;                    /* g_get_monotonic_time() */
    const atomic_bool *cancelled; /* ends the wait early; may be NULL */
} JtDeadline;

JtDeadline jt_deadline(double seconds, const atomic_bool *cancelled);
bool jt_deadline_passed(const JtDeadline *deadline);

/* Sleeps a few milliseconds between two looks at a condition. False once the deadline has passed. */
bool jt_deadline_pause(const JtDeadline *deadline);

/* Waits for poll(2) events, or for an error on the descriptor. False once the deadline has passed. */
bool jt_wait_fd(int fd, short events, const JtDeadline *deadline);

/* Up to `limit` bytes of a descriptor from its start, NUL-terminated. NULL with errno set. */
char *jt_read_fd(int fd, size_t limit, size_t *length);

/* The same for a file under /proc or /sys, where a read cannot block. `length` may be NULL. */
char *jt_read_at(int directory, const char *path, size_t *length);

/* A copy of a path that no shell has seen, with a leading ~/ spelt out. */
char *jt_expand_home(const char *path);
/* Whether a file or a directory has gone unchanged for some seconds. */
bool jt_file_has_settled(int fd);
/* Whether two descriptors, which may be -1, lead to one file. */
bool jt_same_file(int left, int right);
/* The entries of a directory, which may be open with O_PATH. NULL if they cannot be listed. */
GDir *jt_list_at(int directory, const char *path);

/* `g_auto(JtFd) fd = open(...)` closes at the end of its scope. */
typedef int JtFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(JtFd, close, -1)

/* Closes *fd if it is open, and leaves -1. */
void jt_close(int *fd);
