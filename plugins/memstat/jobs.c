#include "plugins/memstat/jobs.h"

#include "plugins/memstat/pane.h"

static void set_peak(JtRow *row, const JtJob *job)
{
    jt_row_set(row, JT_MEMSTAT_PEAK, job->peak);
    g_clear_pointer(&row->children, g_ptr_array_unref);
    if (job->arenas)
        jt_row_add_child(row, jt_table_ref(job->arenas));
}

static void add_job(JtRow *row, const JtJob *job)
{
    const JtValue *cells = row->cells;
    if (!(cells[JT_MEMSTAT_PEAK].number >= job->peak))
        set_peak(row, job);
    jt_row_set(row, JT_MEMSTAT_LAST, job->bytes);
    jt_row_set_text(row, JT_MEMSTAT_COMPILER, JT_JOB_COMPILER);
    jt_row_set_text(row, JT_MEMSTAT_RESULT, job->result);
    jt_row_set(row, JT_MEMSTAT_COUNT, fmax(cells[JT_MEMSTAT_COUNT].number, 0) + job->count);
    jt_row_set(row, JT_MEMSTAT_HITS, fmax(cells[JT_MEMSTAT_HITS].number, 0) + job->hits);
    jt_row_set(row, JT_MEMSTAT_CEILING, job->ceiling);
    jt_row_set_text(row, JT_MEMSTAT_LIMIT, isnan(job->ceiling) ? NULL : jt_format(JT_BYTES, job->ceiling).text);
    jt_row_set(row, JT_MEMSTAT_ESTIMATED, false);
    jt_row_set_text(row, JT_MEMSTAT_KNOB, job->knob);
    jt_row_set_text(row, JT_MEMSTAT_METHOD, job->name);
}

void jt_memstat_add_jobs(JtTable *table, const JtJobs *jobs)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->list->len; i++) {
        const JtJob *job = &g_array_index(jobs->list, JtJob, i);
        g_autofree char *name = g_utf8_make_valid(job->name, -1);
        g_autofree char *key = g_strconcat(JT_JOB_COMPILER " ", name, NULL);
        JtRow *row = g_hash_table_lookup(rows, key);
        if (!row) {
            row = jt_table_add(table, key);
            g_hash_table_insert(rows, row->key, row);
        }
        add_job(row, job);
    }
}
