/* The probe segment, format 1, as its writer and its reader both see it. docs/probe-format.md is the contract.
 * Everything is a 64-bit word in the machine's byte order, and is read and written atomically. */
#pragma once

#include <stdint.h>

#define JT_PROBE_DIRECTORY "/dev/shm"
#define JT_PROBE_PREFIX "jittop-probe."
#define JT_PROBE_MAGIC "JTPROBE"

enum {
    JT_PROBE_FORMAT = 1,
    JT_RECORD_WORDS = 128, /* the header is as long as a record */
    JT_RECORD_BYTES = 8 * JT_RECORD_WORDS,
    JT_MAX_RECORDS = 4095,
};

/* Words of the header. */
enum {
    JT_HEADER_MAGIC,
    JT_HEADER_FORMAT,
    JT_HEADER_PID,
    JT_HEADER_RECORDS, /* how many have ever been in use */
    JT_HEADER_UNSEEN,  /* how many did not fit */
    JT_HEADER_NAME = 8,
    JT_HEADER_VERSION = 32,
    JT_VERSION_WORDS = 8,
};

/* Words of every record. */
enum {
    JT_SEQUENCE, /* odd while the words that change together are being changed */
    JT_TYPE,
    JT_SERIAL, /* never used twice in a segment */
    JT_KNOB,   /* the serial of the knob that governs it, or 0 */
    JT_NAME = 8,
    JT_NAME_WORDS = 24,
    JT_FIGURES = 32,
    JT_EXTRA = 64,
    JT_EXTRA_WORDS = 64,
};

enum { JT_TYPE_FREE, JT_TYPE_RING, JT_TYPE_SAVER, JT_TYPE_JOB, JT_TYPE_JOB_SUMMARY, JT_TYPE_KNOB };

/* Of two counters that move together, the lower word moves first. Producer, consumer and others have a cache line each.
 */
enum {
    JT_RING_WRITTEN = JT_FIGURES,
    JT_RING_HIGH_WATER,
    JT_RING_PART, /* the one being filled */
    JT_RING_READ = JT_FIGURES + 8,
    JT_RING_LOOKUPS = JT_FIGURES + 16,
    JT_RING_MISSES,
    JT_RING_DROPPED,
    JT_RING_KIND = JT_FIGURES + 24,
    JT_RING_CAPACITY,
    JT_RING_ENTRY_BYTES,
    JT_RING_PARTS,
    JT_RING_WRITTEN_AT_RESIZE,
    JT_RING_LAPS_AT_RESIZE,
    /* Extra word (part % 64) is (part + 1) << 32 | epoch. */
};

enum {
    JT_SAVER_NOTIFICATIONS = JT_FIGURES,
    JT_SAVER_HOT_SPIKES,
    JT_SAVER_WAKEUPS,
    JT_SAVER_SLEEP,
    JT_SAVER_WRITES,
    JT_SAVER_SKIPPED,
    JT_SAVER_FAILED,
    JT_SAVER_BYTES,
    JT_SAVER_WORK,
};

enum {
    JT_JOB_BYTES = JT_FIGURES, /* now; in a summary, the peak of the last job */
    JT_JOB_PEAK,
    JT_JOB_COUNT,
    JT_JOB_HITS,
    JT_JOB_RESULT,
    /* The extra words are arenas: a name, the bytes now, and the bytes at the peak. */
    JT_ARENA_WORDS = 5,
    JT_ARENA_NAME_WORDS = 3,
    JT_ARENA_NOW = 3,
    JT_ARENA_AT_PEAK = 4,
    JT_MAX_ARENAS = 12,
};

enum { JT_JOB_OK = 1, JT_JOB_FAILED, JT_JOB_OVER_CEILING };

enum {
    JT_KNOB_UNIT = JT_FIGURES,
    JT_KNOB_MINIMUM,
    JT_KNOB_MAXIMUM,
    JT_KNOB_VALUE,
    JT_KNOB_ACKNOWLEDGED,               /* the request that the value answers */
    JT_KNOB_REQUESTED = JT_FIGURES + 8, /* jittop writes these two, in this order */
    JT_KNOB_REQUEST,
    /* The extra words are its help text. */
};

static inline uint64_t jt_word_get(const uint64_t *word)
{
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void jt_word_set(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

static inline uint64_t jt_word_add(uint64_t *word, uint64_t amount)
{
    return __atomic_add_fetch(word, amount, __ATOMIC_ACQ_REL);
}
