/* Inside the probe library: the segment and its records. */
#pragma once

#include "core/probe/jittop-probe.h"
#include "core/probe/layout.h"

#include <pthread.h>

#define JT_PRIVATE __attribute__((visibility("hidden")))

/* Job summaries would otherwise fill the segment. */
#define JT_MAX_SUMMARIES 1024

/* Words 4 to 7 of a record are the writer's own. */
enum { JT_KNOB_ADDRESS = 4, JT_NEXT_FREE, JT_KNOB_TAKEN, JT_KNOB_ANSWERING };

struct jittop_probe {
    pthread_mutex_t mutex;
    uint64_t *words; /* the header, then the records */
    int fd;          /* -1 when the memory is private */
    int error;
    int pid;
    char path[96];
    uint64_t serial;
    uint64_t first_free; /* a record's number from 1, or 0 */
    uint64_t *summaries[JT_MAX_SUMMARIES];
    uint32_t summary_hashes[JT_MAX_SUMMARIES];
    int summary_count;
    struct jt_spare *spares; /* records that did not fit */
    struct jittop_probe *next;
};

/* Both need the probe's mutex. A new record is zeroed and open for change: end with jt_record_publish. */
JT_PRIVATE uint64_t *jt_record_take(jittop_probe *probe, uint64_t type, const char *name, const jittop_knob *knob);
JT_PRIVATE void jt_record_give_back(jittop_probe *probe, uint64_t *record);

/* Stores text that always ends in a NUL. */
JT_PRIVATE void jt_words_set_text(uint64_t *words, size_t count, const char *text);

static inline void jt_record_change(uint64_t *record)
{
    jt_word_set(&record[JT_SEQUENCE], jt_word_get(&record[JT_SEQUENCE]) + 1);
}

static inline void jt_record_publish(uint64_t *record)
{
    jt_record_change(record);
}
