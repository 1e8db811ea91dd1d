/* The one write that jittop makes to another process's memory: a word, while the thread that owns it is held.
 *
 * A thread that is held can hold up others, so the hold is made by a short-lived child process. That is in a process
 * group of its own, takes no signal and does no I/O, and a timer of the kernel's kills it if it lingers. The kernel
 * lets the thread go when its holder dies. So nothing that happens to jittop can lengthen the hold. */
#pragma once

#include "core/os/memory.h"

#define JT_MOST_EXPECTED_WORDS 4

typedef struct {
    JtAddress address;
    size_t size; /* 1 to 8 bytes; 0 for an unused entry */
    guint64 value;
} JtExpectedWord;

typedef struct {
    pid_t thread;
    JtExpectedWord expected[JT_MOST_EXPECTED_WORDS]; /* checked during the hold */
    JtAddress address;
    guint64 value;
} JtPoke;

/* Fails with JT_ERROR_TIMEOUT where another try may succeed: a word was not as expected, or the thread could not be
 * held in time. */
bool jt_poke(const JtProcess *process, const JtPoke *poke, GError **error);
