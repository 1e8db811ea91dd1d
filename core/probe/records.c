/* Knobs, rings and savers. A handle is the address of its record. */
#include "core/probe/segment.h"

_Static_assert((int)JITTOP_WORD_WRITTEN_ == JT_RING_WRITTEN && (int)JITTOP_WORD_HIGH_WATER_ == JT_RING_HIGH_WATER &&
                   (int)JITTOP_WORD_READ_ == JT_RING_READ,
               "the public header repeats part of the layout");

#define WORDS(handle) ((uint64_t *)(void *)(handle))

static uint64_t *take(jittop_probe *probe, uint64_t type, const char *name, const jittop_knob *knob)
{
    if (!probe)
        return NULL;
    pthread_mutex_lock(&probe->mutex);
    uint64_t *record = jt_record_take(probe, type, name, knob);
    pthread_mutex_unlock(&probe->mutex);
    return record;
}

static void give_back(jittop_probe *probe, uint64_t *record)
{
    if (!probe || !record)
        return;
    pthread_mutex_lock(&probe->mutex);
    jt_record_give_back(probe, record);
    pthread_mutex_unlock(&probe->mutex);
}

jittop_knob *jittop_knob_new(jittop_probe *probe, const char *name, const char *help, jittop_unit unit, uint64_t value,
                             uint64_t minimum, uint64_t maximum)
{
    uint64_t *knob = take(probe, JT_TYPE_KNOB, name, NULL);
    if (!knob)
        return NULL;
    jt_word_set(&knob[JT_KNOB_UNIT], unit);
    jt_word_set(&knob[JT_KNOB_MINIMUM], minimum);
    jt_word_set(&knob[JT_KNOB_MAXIMUM], maximum);
    jt_word_set(&knob[JT_KNOB_VALUE], value);
    jt_words_set_text(&knob[JT_EXTRA], JT_EXTRA_WORDS, help);
    jt_record_publish(knob);
    return (jittop_knob *)(void *)knob;
}

/* The number of the waiting request, if there is one. Its value is held to the range, whoever wrote it. */
static bool waiting_request(const uint64_t *knob, uint64_t *request, uint64_t *value)
{
    *request = jt_word_get(&knob[JT_KNOB_REQUEST]);
    if (*request == jt_word_get(&knob[JT_KNOB_ACKNOWLEDGED]))
        return false;
    uint64_t wanted = jt_word_get(&knob[JT_KNOB_REQUESTED]);
    uint64_t minimum = jt_word_get(&knob[JT_KNOB_MINIMUM]);
    uint64_t maximum = jt_word_get(&knob[JT_KNOB_MAXIMUM]);
    *value = wanted;
    if (wanted < minimum)
        *value = minimum;
    else if (wanted > maximum)
        *value = maximum;
    return true;
}

static void answer(uint64_t *knob, uint64_t request, uint64_t value)
{
    jt_word_set(&knob[JT_KNOB_VALUE], value);
    jt_word_set(&knob[JT_KNOB_ACKNOWLEDGED], request);
}

uint64_t jittop_knob_take(jittop_knob *knob)
{
    uint64_t request = 0;
    uint64_t value = 0;
    uint64_t *words = WORDS(knob);
    /* One thread answers at a time, and the others go on with the value in force. */
    if (knob && waiting_request(words, &request, &value) &&
        !__atomic_exchange_n(&words[JT_KNOB_ANSWERING], 1, __ATOMIC_ACQUIRE)) {
        if (waiting_request(words, &request, &value))
            answer(words, request, value);
        jt_word_set(&words[JT_KNOB_ANSWERING], 0);
    }
    return jittop_knob_value(knob);
}

bool jittop_knob_requested(jittop_knob *knob, uint64_t *value)
{
    uint64_t request = 0;
    if (!knob || !waiting_request(WORDS(knob), &request, value))
        return false;
    jt_word_set(&WORDS(knob)[JT_KNOB_TAKEN], request);
    return true;
}

void jittop_knob_acknowledge(jittop_knob *knob, uint64_t value)
{
    if (knob)
        answer(WORDS(knob), jt_word_get(&WORDS(knob)[JT_KNOB_TAKEN]), value);
}

uint64_t jittop_knob_value(const jittop_knob *knob)
{
    return knob ? jt_word_get((const uint64_t *)(const void *)knob + JT_KNOB_VALUE) : 0;
}

jittop_ring *jittop_ring_new(jittop_probe *probe, const char *name, jittop_ring_kind kind, uint64_t capacity,
                             uint64_t entry_bytes, jittop_knob *size)
{
    uint64_t *ring = take(probe, JT_TYPE_RING, name, size);
    if (!ring)
        return NULL;
    jt_word_set(&ring[JT_RING_KIND], kind);
    jt_word_set(&ring[JT_RING_CAPACITY], capacity);
    jt_word_set(&ring[JT_RING_ENTRY_BYTES], entry_bytes);
    jt_record_publish(ring);
    return (jittop_ring *)(void *)ring;
}

void jittop_ring_free(jittop_probe *probe, jittop_ring *ring)
{
    give_back(probe, WORDS(ring));
}

void jittop_ring_resize(jittop_ring *ring, uint64_t capacity, uint32_t parts)
{
    uint64_t *words = WORDS(ring);
    if (!ring)
        return;
    uint64_t written = jt_word_get(&words[JT_RING_WRITTEN]);
    uint64_t former = jt_word_get(&words[JT_RING_CAPACITY]);
    jt_record_change(words);
    if (former)
        jt_word_add(&words[JT_RING_LAPS_AT_RESIZE],
                    (written - jt_word_get(&words[JT_RING_WRITTEN_AT_RESIZE])) / former);
    jt_word_set(&words[JT_RING_WRITTEN_AT_RESIZE], written);
    jt_word_set(&words[JT_RING_CAPACITY], capacity);
    jt_word_set(&words[JT_RING_PARTS], parts);
    jt_word_set(&words[JT_RING_PART], 0);
    jt_words_set_text(&words[JT_EXTRA], JT_EXTRA_WORDS, NULL);
    jt_record_publish(words);
}

void jittop_ring_enter_part(jittop_ring *ring, uint32_t part, uint32_t epoch)
{
    if (!ring)
        return;
    jt_record_change(WORDS(ring));
    jt_word_set(&WORDS(ring)[JT_RING_PART], part);
    jt_word_set(&WORDS(ring)[JT_EXTRA + part % JT_EXTRA_WORDS], ((uint64_t)part + 1) << 32 | epoch);
    jt_record_publish(WORDS(ring));
}

static void count(void *handle, int word, uint64_t amount)
{
    if (handle && amount)
        jt_word_add(&WORDS(handle)[word], amount);
}

void jittop_ring_lookup(jittop_ring *ring, bool found)
{
    count(ring, JT_RING_LOOKUPS, 1);
    count(ring, JT_RING_MISSES, !found);
}

void jittop_ring_drop(jittop_ring *ring, uint64_t entries)
{
    count(ring, JT_RING_DROPPED, entries);
}

void jittop_ring_write_shared(jittop_ring *ring, uint64_t entries)
{
    uint64_t *words = WORDS(ring);
    if (!ring)
        return;
    uint64_t written = jt_word_add(&words[JT_RING_WRITTEN], entries);
    uint64_t used = written - jt_word_get(&words[JT_RING_READ]);
    uint64_t mark = jt_word_get(&words[JT_RING_HIGH_WATER]);
    while ((int64_t)used > (int64_t)mark && !__atomic_compare_exchange_n(&words[JT_RING_HIGH_WATER], &mark, used, true,
                                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void jittop_ring_read_shared(jittop_ring *ring, uint64_t entries)
{
    count(ring, JT_RING_READ, entries);
}

jittop_saver *jittop_saver_new(jittop_probe *probe, const char *name, jittop_knob *period)
{
    uint64_t *saver = take(probe, JT_TYPE_SAVER, name, period);
    if (saver)
        jt_record_publish(saver);
    return (jittop_saver *)(void *)saver;
}

void jittop_saver_free(jittop_probe *probe, jittop_saver *saver)
{
    give_back(probe, WORDS(saver));
}

void jittop_saver_notify(jittop_saver *saver, bool hot_spike)
{
    count(saver, JT_SAVER_NOTIFICATIONS, 1);
    count(saver, JT_SAVER_HOT_SPIKES, hot_spike);
}

void jittop_saver_wake(jittop_saver *saver, uint64_t slept_nanoseconds)
{
    count(saver, JT_SAVER_WAKEUPS, 1);
    count(saver, JT_SAVER_SLEEP, slept_nanoseconds);
}

void jittop_saver_pass(jittop_saver *saver, jittop_save_result result, uint64_t bytes, uint64_t worked_nanoseconds)
{
    int counter = JT_SAVER_FAILED;
    if (result == JITTOP_WROTE)
        counter = JT_SAVER_WRITES;
    else if (result == JITTOP_SKIPPED)
        counter = JT_SAVER_SKIPPED;
    count(saver, counter, 1);
    count(saver, JT_SAVER_BYTES, bytes);
    count(saver, JT_SAVER_WORK, worked_nanoseconds);
}
