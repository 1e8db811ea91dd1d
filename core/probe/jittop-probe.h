/* libjittop-probe: publishes a program's rings, savers, memory by job and knobs, for jittop to show.
 *
 * No call fails. Where the shared segment cannot be made or is full, the handles work on private memory, and
 * every function takes NULL for a handle. Calls that make or end something take a lock; the rest take none and
 * make no system call. A child of fork() must not use its parent's handles.
 *
 * SPDX-License-Identifier: MIT */
#ifndef JITTOP_PROBE_H
#define JITTOP_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jittop_probe jittop_probe;
typedef struct jittop_ring jittop_ring;
typedef struct jittop_saver jittop_saver;
typedef struct jittop_job jittop_job;
typedef struct jittop_knob jittop_knob;

/* One for each process. `version` may be NULL. JITTOP_PROBE=off in the environment keeps it private. */
jittop_probe *jittop_probe_open(const char *name, const char *version);
/* Ends every handle, and removes the segment. A normal exit removes it too. */
void jittop_probe_close(jittop_probe *probe);
/* 0 if jittop can see it, or the errno value that says why not. */
int jittop_probe_error(const jittop_probe *probe);

/* Knobs: values that the user may ask to change, within a range. They last as long as the probe. */

typedef enum { JITTOP_COUNT, JITTOP_BYTES, JITTOP_MILLISECONDS } jittop_unit;

jittop_knob *jittop_knob_new(jittop_probe *probe, const char *name, const char *help, jittop_unit unit, uint64_t value,
                             uint64_t minimum, uint64_t maximum);
/* The value in force, after accepting any request. For a knob that takes effect just by being read; any thread. */
uint64_t jittop_knob_take(jittop_knob *knob);
/* For one that takes work, on one thread: if there is a request, apply *value, then acknowledge what was applied. */
bool jittop_knob_requested(jittop_knob *knob, uint64_t *value);
void jittop_knob_acknowledge(jittop_knob *knob, uint64_t value);
/* The value last acknowledged; any thread. */
uint64_t jittop_knob_value(const jittop_knob *knob);

/* Rings. Sizes count entries. */

typedef enum {
    JITTOP_QUEUE = 1,    /* a consumer drains it */
    JITTOP_OVERWRITE = 2 /* new entries replace old ones */
} jittop_ring_kind;

/* `size` is the knob that sets its capacity, or NULL. Rings that share one are sized together. */
jittop_ring *jittop_ring_new(jittop_probe *probe, const char *name, jittop_ring_kind kind, uint64_t capacity,
                             uint64_t entry_bytes, jittop_knob *size);
void jittop_ring_free(jittop_probe *probe, jittop_ring *ring);
/* On the writing thread. An overwrite ring starts empty again. `parts` is 0 unless it is made of parts. */
void jittop_ring_resize(jittop_ring *ring, uint64_t capacity, uint32_t parts);
/* On the writing thread: it has begun to fill this part, which now has this epoch. */
void jittop_ring_enter_part(jittop_ring *ring, uint32_t part, uint32_t epoch);
/* Any thread: someone looked for an old entry, and found it or met a newer epoch. */
void jittop_ring_lookup(jittop_ring *ring, bool found);
/* Any thread: entries that a full queue turned away. */
void jittop_ring_drop(jittop_ring *ring, uint64_t entries);
/* Any thread, for a queue with several producers or consumers. Do not mix each with its single-thread form. */
void jittop_ring_write_shared(jittop_ring *ring, uint64_t entries);
void jittop_ring_read_shared(jittop_ring *ring, uint64_t entries);

/* The words of a record that the inline functions touch. They are fixed by the segment's format. */
enum { JITTOP_WORD_WRITTEN_ = 32, JITTOP_WORD_HIGH_WATER_ = 33, JITTOP_WORD_READ_ = 40 };

/* One thread: entries added to an overwrite ring. */
static inline void jittop_ring_write(jittop_ring *ring, uint64_t entries)
{
    if (ring) {
        uint64_t *written = (uint64_t *)(void *)ring + JITTOP_WORD_WRITTEN_;
        __atomic_store_n(written, __atomic_load_n(written, __ATOMIC_RELAXED) + entries, __ATOMIC_RELAXED);
    }
}

/* One thread: entries added to a queue. Also keeps its high-water mark. */
static inline void jittop_ring_push(jittop_ring *ring, uint64_t entries)
{
    if (ring) {
        uint64_t *words = (uint64_t *)(void *)ring;
        uint64_t written = __atomic_load_n(words + JITTOP_WORD_WRITTEN_, __ATOMIC_RELAXED) + entries;
        int64_t used = (int64_t)(written - __atomic_load_n(words + JITTOP_WORD_READ_, __ATOMIC_RELAXED));
        __atomic_store_n(words + JITTOP_WORD_WRITTEN_, written, __ATOMIC_RELAXED);
        if (used > (int64_t)__atomic_load_n(words + JITTOP_WORD_HIGH_WATER_, __ATOMIC_RELAXED))
            __atomic_store_n(words + JITTOP_WORD_HIGH_WATER_, (uint64_t)used, __ATOMIC_RELAXED);
    }
}

/* One thread: entries taken from a queue. */
static inline void jittop_ring_pop(jittop_ring *ring, uint64_t entries)
{
    if (ring) {
        uint64_t *read = (uint64_t *)(void *)ring + JITTOP_WORD_READ_;
        __atomic_store_n(read, __atomic_load_n(read, __ATOMIC_RELAXED) + entries, __ATOMIC_RELEASE);
    }
}

/* Savers: threads that wake now and then to write something out. Any thread may make these calls. */

typedef enum { JITTOP_WROTE, JITTOP_SKIPPED, JITTOP_FAILED } jittop_save_result;

/* `period` is the knob for its least time between passes, or NULL. */
jittop_saver *jittop_saver_new(jittop_probe *probe, const char *name, jittop_knob *period);
void jittop_saver_free(jittop_probe *probe, jittop_saver *saver);
/* There is new work. A hot spike is a notification that wakes the saver before its period is over. */
void jittop_saver_notify(jittop_saver *saver, bool hot_spike);
void jittop_saver_wake(jittop_saver *saver, uint64_t slept_nanoseconds);
void jittop_saver_pass(jittop_saver *saver, jittop_save_result result, uint64_t bytes, uint64_t worked_nanoseconds);

/* Jobs: units of work that take memory, such as compiles. One thread at a time uses a job. */

/* `ceiling` is a knob in bytes, or NULL; a value of 0 means no ceiling. Jobs of one name share a row. */
jittop_job *jittop_job_begin(jittop_probe *probe, const char *name, jittop_knob *ceiling);
/* Adds bytes to an arena, or frees them if negative. Returns true while the job is over its ceiling. */
bool jittop_job_account(jittop_job *job, const char *arena, int64_t bytes);
void jittop_job_end(jittop_probe *probe, jittop_job *job, bool succeeded);

#ifdef __cplusplus
}
#endif

#endif
