#include "core/runtime/segment/records.h"

#include "core/probe/jittop-probe.h"

static const JtBasis basis = {.route = JT_PROBE_ROUTE, .exact = true};

static void renew(GArray **list, size_t size, GDestroyNotify clear)
{
    g_clear_pointer(list, g_array_unref);
    *list = g_array_new(FALSE, FALSE, (guint)size);
    g_array_set_clear_func(*list, clear);
}

static JtTable *arenas_of(const JtProbeRecord *job)
{
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
    for (int i = 0; i < JT_MAX_ARENAS; i++) {
        int arena = JT_EXTRA + i * JT_ARENA_WORDS;
        g_autofree char *name = jt_record_text(job, arena, JT_ARENA_NAME_WORDS);
        jt_memory_record_add_arena(&record, name, jt_record_figure(job, arena + JT_ARENA_AT_PEAK));
    }
    return g_steal_pointer(&record.arenas);
}

static const char *result_of(const JtProbeRecord *job)
{
    static const char *const results[] = {[JT_JOB_OK] = "ok", [JT_JOB_FAILED] = "err", [JT_JOB_OVER_CEILING] = "oom"};
    uint64_t result = job->words[JT_JOB_RESULT];
    if (job->words[JT_TYPE] == JT_TYPE_JOB)
        return "running";
    return result < G_N_ELEMENTS(results) ? results[result] : NULL;
}

static void add_jobs(const JtSegment *segment, uint64_t type, GArray *list)
{
    for (const JtProbeRecord *record = NULL; (record = jt_segment_next(segment, type, record));) {
        const JtProbeRecord *knob = jt_segment_knob_of(segment, record);
        double ceiling = jt_knob_figure(knob, JT_KNOB_VALUE);
        JtJob job = {
            .name = jt_record_name(record),
            .result = result_of(record),
            .bytes = jt_record_figure(record, JT_JOB_BYTES),
            .peak = jt_record_figure(record, JT_JOB_PEAK),
            .count = type == JT_TYPE_JOB ? 1 : jt_record_figure(record, JT_JOB_COUNT),
            .hits = jt_record_figure(record, JT_JOB_HITS),
            .ceiling = ceiling > 0 ? ceiling : NAN,
            .knob = jt_record_name(knob),
            .arenas = arenas_of(record),
        };
        g_array_append_val(list, job);
    }
}

static void clear_job(void *job)
{
    g_clear_pointer(&((JtJob *)job)->arenas, jt_table_unref);
}

void jt_segment_list_jobs(const JtSegment *segment, JtJobs *jobs)
{
    renew(&jobs->list, sizeof(JtJob), clear_job);
    jobs->basis = basis;
    jobs->basis.none = "the program has published no job; jittop_job_begin does that";
    add_jobs(segment, JT_TYPE_JOB_SUMMARY, jobs->list);
    add_jobs(segment, JT_TYPE_JOB, jobs->list);
}

static JtSaverCounts counts_of(const JtProbeRecord *saver)
{
    return (JtSaverCounts){
        .wakeups = jt_record_figure(saver, JT_SAVER_WAKEUPS),
        .writes = jt_record_figure(saver, JT_SAVER_WRITES),
        .hot_spikes = jt_record_figure(saver, JT_SAVER_HOT_SPIKES),
        .skipped_writes = jt_record_figure(saver, JT_SAVER_SKIPPED),
        .failed_writes = jt_record_figure(saver, JT_SAVER_FAILED),
        .bytes_written = jt_record_figure(saver, JT_SAVER_BYTES),
        .notifications = jt_record_figure(saver, JT_SAVER_NOTIFICATIONS),
        .queries = NAN,
        .work = jt_record_figure(saver, JT_SAVER_WORK) / 1e9,
        .sleep = jt_record_figure(saver, JT_SAVER_SLEEP) / 1e9,
    };
}

void jt_segment_list_savers(const JtSegment *segment, JtSavers *savers)
{
    renew(&savers->list, sizeof(JtSaver), NULL);
    savers->basis = basis;
    savers->basis.none = "the program has published no saver";
    for (const JtProbeRecord *record = NULL; (record = jt_segment_next(segment, JT_TYPE_SAVER, record));) {
        const JtProbeRecord *knob = jt_segment_knob_of(segment, record);
        bool knob_is_period = knob && jt_knob_unit(knob) == JT_SECONDS;
        JtSaver saver = {
            .serial = jt_record_figure(record, JT_SERIAL),
            .name = jt_record_name(record),
            .is_live = true,
            .counts = counts_of(record),
            .waits = NAN,
            .period = knob_is_period ? jt_knob_figure(knob, JT_KNOB_VALUE) : NAN,
            .knob = jt_record_name(knob),
        };
        g_array_append_val(savers->list, saver);
    }
}

static void clear_knob(void *knob)
{
    g_free(((JtKnob *)knob)->help);
}

void jt_segment_list_knobs(const JtSegment *segment, JtKnobs *knobs)
{
    renew(&knobs->list, sizeof(JtKnob), clear_knob);
    knobs->basis = basis;
    knobs->basis.none = "the program has published no knob";
    for (const JtProbeRecord *record = NULL; (record = jt_segment_next(segment, JT_TYPE_KNOB, record));) {
        uint64_t request = record->words[JT_KNOB_REQUEST];
        JtKnob knob = {
            .name = jt_record_name(record),
            .help = jt_record_text(record, JT_EXTRA, JT_EXTRA_WORDS),
            .unit = jt_knob_unit(record),
            .value = jt_knob_figure(record, JT_KNOB_VALUE),
            .requested = request ? jt_knob_figure(record, JT_KNOB_REQUESTED) : NAN,
            .minimum = jt_knob_figure(record, JT_KNOB_MINIMUM),
            .maximum = jt_knob_figure(record, JT_KNOB_MAXIMUM),
            .pending = request != record->words[JT_KNOB_ACKNOWLEDGED],
        };
        if (!*knob.help)
            g_clear_pointer(&knob.help, g_free);
        g_array_append_val(knobs->list, knob);
    }
}

static JtTable *parts_of(const JtProbeRecord *ring)
{
    JtTable *parts = jt_table_new(&jt_part_schema);
    for (int i = 0; i < JT_EXTRA_WORDS; i++) {
        uint64_t word = ring->words[JT_EXTRA + i];
        if (word >> 32 == 0)
            continue;
        uint64_t number = (word >> 32) - 1;
        JtRow *row = jt_table_add(parts, jt_format(JT_ID, i).text);
        jt_row_set(row, JT_PART_NUMBER, (double)number);
        jt_row_set(row, JT_PART_EPOCH, (double)(word & G_MAXUINT32));
        jt_row_set_text(row, JT_PART_STATE, number == ring->words[JT_RING_PART] ? JT_PART_FILLING : "full");
    }
    return parts;
}

static void describe_ring(const JtProbeRecord *record, JtRing *ring)
{
    const uint64_t *words = record->words;
    double since_resize = (double)(words[JT_RING_WRITTEN] - words[JT_RING_WRITTEN_AT_RESIZE]);
    ring->capacity = jt_record_figure(record, JT_RING_CAPACITY);
    ring->written = jt_record_figure(record, JT_RING_WRITTEN);
    ring->laps = jt_record_figure(record, JT_RING_LAPS_AT_RESIZE) + floor(since_resize / ring->capacity);
    ring->lost = jt_record_figure(record, JT_RING_MISSES) + jt_record_figure(record, JT_RING_DROPPED);
    if (ring->kind == JT_QUEUE) {
        /* The two ends are read a moment apart. */
        double waiting = (double)(gint64)(words[JT_RING_WRITTEN] - words[JT_RING_READ]);
        ring->used = CLAMP(waiting, 0, ring->capacity);
        ring->high_water = MIN(jt_record_figure(record, JT_RING_HIGH_WATER), ring->capacity);
    } else {
        ring->used = MIN(since_resize, ring->capacity);
        ring->lookups = jt_record_figure(record, JT_RING_LOOKUPS);
    }
    if (words[JT_RING_ENTRY_BYTES])
        ring->memory = ring->capacity * jt_record_figure(record, JT_RING_ENTRY_BYTES);
    if (words[JT_RING_PARTS]) {
        ring->parts = jt_record_figure(record, JT_RING_PARTS);
        ring->details = parts_of(record);
    }
}

void jt_segment_add_rings(const JtSegment *segment, JtRings *rings)
{
    for (const JtProbeRecord *record = NULL; (record = jt_segment_next(segment, JT_TYPE_RING, record));) {
        JtRingKind kind = record->words[JT_RING_KIND] == JITTOP_QUEUE ? JT_QUEUE : JT_OVERWRITE_RING;
        JtFigure serial = jt_format(JT_ID, jt_record_figure(record, JT_SERIAL));
        JtRing *ring = jt_rings_add(rings, JT_PROBE_ROUTE, serial.text, jt_record_name(record), kind);
        ring->knob = jt_record_name(jt_segment_knob_of(segment, record));
        describe_ring(record, ring);
    }
}
