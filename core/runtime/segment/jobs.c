/* Memory by job, from a probe. */
#include "core/runtime/memory_record.h"
#include "plugins/memstat/pane.h"

static void set_peak(JtRow *row, const JtProbeRecord *job)
{
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
    for (int i = 0; i < JT_MAX_ARENAS; i++) {
        int arena = JT_EXTRA + i * JT_ARENA_WORDS;
        g_autofree char *name = jt_record_text(job, arena, JT_ARENA_NAME_WORDS);
        jt_memory_record_add_arena(&record, name, jt_record_figure(job, arena + JT_ARENA_AT_PEAK));
    }
    jt_row_set(row, PEAK, jt_record_figure(job, JT_JOB_PEAK));
    g_clear_pointer(&row->children, g_ptr_array_unref);
    if (record.arenas)
        jt_row_add_child(row, g_steal_pointer(&record.arenas));
}

static void add_job(JtRow *row, const JtSegment *segment, const JtProbeRecord *job)
{
    static const char *const results[] = {[JT_JOB_OK] = "ok", [JT_JOB_FAILED] = "err", [JT_JOB_OVER_CEILING] = "oom"};
    bool running = job->words[JT_TYPE] == JT_TYPE_JOB;
    uint64_t result = job->words[JT_JOB_RESULT];
    const JtProbeRecord *knob = jt_segment_knob_of(segment, job);
    double ceiling = jt_knob_figure(knob, JT_KNOB_VALUE);
    if (!(row->cells[PEAK].number >= jt_record_figure(job, JT_JOB_PEAK)))
        set_peak(row, job);
    jt_row_set(row, LAST, jt_record_figure(job, JT_JOB_BYTES));
    jt_row_set_text(row, COMPILER, "job");
    jt_row_set_text(row, RESULT, running ? "running" : result < G_N_ELEMENTS(results) ? results[result] : NULL);
    jt_row_set(row, COUNT, fmax(row->cells[COUNT].number, 0) + (running ? 1 : jt_record_figure(job, JT_JOB_COUNT)));
    jt_row_set(row, HITS, fmax(row->cells[HITS].number, 0) + jt_record_figure(job, JT_JOB_HITS));
    jt_row_set(row, CEILING, ceiling > 0 ? ceiling : NAN);
    jt_row_set_text(row, LIMIT, ceiling > 0 ? jt_format(JT_BYTES, ceiling).text : NULL);
    jt_row_set(row, ESTIMATED, false);
    jt_row_set_text(row, KNOB, jt_record_name(knob));
    jt_row_set_text(row, METHOD, jt_record_name(job));
}

void jt_memstat_add_jobs(JtTable *table, const JtSegment *segment)
{
    const uint64_t types[] = {JT_TYPE_JOB_SUMMARY, JT_TYPE_JOB};
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        for (const JtProbeRecord *job = NULL; (job = jt_segment_next(segment, types[i], job));) {
            g_autofree char *name = g_utf8_make_valid(jt_record_name(job), -1);
            g_autofree char *key = g_strconcat("job ", name, NULL);
            JtRow *row = g_hash_table_lookup(rows, key);
            if (!row) {
                row = jt_table_add(table, key);
                g_hash_table_insert(rows, row->key, row);
            }
            add_job(row, segment, job);
        }
    }
}
