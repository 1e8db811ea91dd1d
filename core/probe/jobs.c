/* Memory by job. A running job has a record, and the jobs of one name that have ended share a summary. */
#include "core/probe/segment.h"

#include <string.h>

jittop_job *jittop_job_begin(jittop_probe *probe, const char *name, jittop_knob *ceiling)
{
    if (!probe)
        return NULL;
    pthread_mutex_lock(&probe->mutex);
    uint64_t *job = jt_record_take(probe, JT_TYPE_JOB, name, ceiling);
    pthread_mutex_unlock(&probe->mutex);
    if (job)
        jt_record_publish(job);
    return (jittop_job *)(void *)job;
}

static uint64_t *arena_at(uint64_t *record, int index)
{
    return &record[JT_EXTRA + index * JT_ARENA_WORDS];
}

/* Once the others are named, the last arena takes all the rest. */
static uint64_t *find_arena(uint64_t *job, const char *name)
{
    for (int i = 0;; i++) {
        uint64_t *arena = arena_at(job, i);
        bool last = i == JT_MAX_ARENAS - 1;
        if (!arena[0])
            jt_words_set_text(arena, JT_ARENA_NAME_WORDS, last ? "other" : name);
        if (last || strncmp((const char *)arena, name, JT_ARENA_NAME_WORDS * sizeof *arena - 1) == 0)
            return arena;
    }
}

bool jittop_job_account(jittop_job *handle, const char *arena_name, int64_t bytes)
{
    uint64_t *job = (uint64_t *)(void *)handle;
    if (!job)
        return false;
    uint64_t ceiling = jittop_knob_take((jittop_knob *)(uintptr_t)job[JT_KNOB_ADDRESS]);
    jt_record_change(job);
    uint64_t *arena = find_arena(job, arena_name && *arena_name ? arena_name : "other");
    uint64_t change = bytes < 0 && -(uint64_t)bytes > arena[JT_ARENA_NOW] ? -arena[JT_ARENA_NOW] : (uint64_t)bytes;
    uint64_t total = job[JT_JOB_BYTES] + change;
    jt_word_set(&arena[JT_ARENA_NOW], arena[JT_ARENA_NOW] + change);
    jt_word_set(&job[JT_JOB_BYTES], total);
    if (total > job[JT_JOB_PEAK]) {
        jt_word_set(&job[JT_JOB_PEAK], total);
        for (int i = 0; i < JT_MAX_ARENAS && arena_at(job, i)[0]; i++)
            jt_word_set(&arena_at(job, i)[JT_ARENA_AT_PEAK], arena_at(job, i)[JT_ARENA_NOW]);
    }
    bool over = ceiling && total > ceiling;
    if (over)
        jt_word_set(&job[JT_JOB_HITS], 1);
    jt_record_publish(job);
    return over;
}

static uint32_t hash_of(const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return hash;
}

/* The summary for this job, open for change. When there are too many, the smallest makes way for a larger job. */
static uint64_t *open_summary(jittop_probe *probe, const uint64_t *job)
{
    const char *name = (const char *)&job[JT_NAME];
    uint32_t hash = hash_of(name);
    for (int i = 0; i < probe->summary_count; i++) {
        if (probe->summary_hashes[i] == hash && strcmp((const char *)&probe->summaries[i][JT_NAME], name) == 0) {
            jt_record_change(probe->summaries[i]);
            return probe->summaries[i];
        }
    }
    if (probe->summary_count == JT_MAX_SUMMARIES) {
        int smallest = 0;
        for (int i = 1; i < JT_MAX_SUMMARIES; i++)
            if (probe->summaries[i][JT_JOB_PEAK] < probe->summaries[smallest][JT_JOB_PEAK])
                smallest = i;
        if (probe->summaries[smallest][JT_JOB_PEAK] >= job[JT_JOB_PEAK])
            return NULL;
        jt_record_give_back(probe, probe->summaries[smallest]);
        probe->summaries[smallest] = probe->summaries[--probe->summary_count];
        probe->summary_hashes[smallest] = probe->summary_hashes[probe->summary_count];
    }
    uint64_t *summary = jt_record_take(probe, JT_TYPE_JOB_SUMMARY, name, NULL);
    if (summary) {
        probe->summaries[probe->summary_count] = summary;
        probe->summary_hashes[probe->summary_count++] = hash;
    }
    return summary;
}

static void summarise(uint64_t *summary, const uint64_t *job, bool succeeded)
{
    jt_word_set(&summary[JT_KNOB], job[JT_KNOB]);
    jt_word_set(&summary[JT_JOB_BYTES], job[JT_JOB_PEAK]);
    jt_word_add(&summary[JT_JOB_COUNT], 1);
    jt_word_add(&summary[JT_JOB_HITS], job[JT_JOB_HITS]);
    uint64_t failure = job[JT_JOB_HITS] ? JT_JOB_OVER_CEILING : JT_JOB_FAILED;
    jt_word_set(&summary[JT_JOB_RESULT], succeeded ? JT_JOB_OK : failure);
    if (job[JT_JOB_PEAK] > summary[JT_JOB_PEAK]) {
        jt_word_set(&summary[JT_JOB_PEAK], job[JT_JOB_PEAK]);
        for (int i = JT_EXTRA; i < JT_RECORD_WORDS; i++)
            jt_word_set(&summary[i], job[i]);
    }
    jt_record_publish(summary);
}

void jittop_job_end(jittop_probe *probe, jittop_job *handle, bool succeeded)
{
    uint64_t *job = (uint64_t *)(void *)handle;
    if (!probe || !job)
        return;
    pthread_mutex_lock(&probe->mutex);
    uint64_t *summary = open_summary(probe, job);
    if (summary)
        summarise(summary, job, succeeded);
    jt_record_give_back(probe, job);
    pthread_mutex_unlock(&probe->mutex);
}
