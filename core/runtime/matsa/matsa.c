/* The log of the MaTSa race detector. */
#include "core/model/text.h"
#include "plugins/rings/pane.h"

#include <string.h>

#define MAX_THREADS 4096

enum { THREAD_LOOKUPS, THREAD_LOST, THREAD_NAME };

static const JtColumn thread_columns[] = {
    [THREAD_LOOKUPS] = {"lookups", "RACES", JT_COUNT, .keep = 9,
                        .help = "Races whose earlier access was this thread's"},
    [THREAD_LOST] = {"lost", "LOST", JT_COUNT, .keep = 9, .bar = true, .help = "Those with no stack"},
    [THREAD_NAME] = {"thread", "THREAD", JT_TEXT, .keep = 9, .help = "The thread whose history was searched"},
};

const JtSchema jt_matsa_thread_schema = {"threads", "By the thread whose history was searched",
                                         JT_COLUMNS(thread_columns), THREAD_NAME, .sort = THREAD_LOST};

static void count(JtMatsaLog *log, int column)
{
    if (!log->threads)
        log->threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    double *counts = g_hash_table_lookup(log->threads, log->thread);
    if (!counts && g_hash_table_size(log->threads) < MAX_THREADS)
        g_hash_table_insert(log->threads, g_strdup(log->thread), counts = g_new0(double, THREAD_NAME));
    if (counts)
        counts[column]++;
}

bool jt_matsa_read_line(JtMatsaLog *log, const char *line)
{
    if (strstr(line, "WARNING: ThreadSanitizer: data race")) {
        log->races++;
        log->in_previous = false;
        return true;
    }
    if (log->races == 0) {
        log->ended |= strstr(line, "MaTSa: reported ") != NULL;
        return log->ended;
    }
    const char *thread = jt_after(jt_after(line, "Previous "), " by thread ");
    if (thread) {
        g_free(log->thread);
        log->thread = g_strndup(thread, MIN(strcspn(thread, ":"), 32));
        log->in_previous = true;
        count(log, THREAD_LOOKUPS);
    } else if (log->in_previous &&
               (strstr(line, "<no stack trace available>") || strstr(line, "[failed to restore the stack]"))) {
        log->lost++;
        log->in_previous = false;
        count(log, THREAD_LOST);
    }
    return thread != NULL;
}

void jt_matsa_clear(JtMatsaLog *log)
{
    g_free(log->thread);
    g_clear_pointer(&log->threads, g_hash_table_unref);
}

void jt_rings_add_matsa(JtRingTable *rings, const JtMatsaLog *log)
{
    JtRow *row = log->races > 0 || log->ended ? jt_rings_add(rings, "matsa", "history", "MaTSa history", false) : NULL;
    if (!row)
        return;
    jt_row_set(row, LOOKUPS, log->races);
    jt_row_set(row, LOST, log->lost);
    rings->table->partial =
        g_strdup("MaTSa's log tells only how many races lost their earlier stack; a probe gives rates and sizes");
    if (!log->threads)
        return;
    JtTable *threads = jt_table_new(&jt_matsa_thread_schema);
    GHashTableIter each;
    g_hash_table_iter_init(&each, log->threads);
    for (void *name = NULL, *counts = NULL; g_hash_table_iter_next(&each, &name, &counts);) {
        JtRow *thread = jt_table_add(threads, name);
        jt_row_set(thread, THREAD_LOOKUPS, ((const double *)counts)[THREAD_LOOKUPS]);
        jt_row_set(thread, THREAD_LOST, ((const double *)counts)[THREAD_LOST]);
        jt_row_set_text(thread, THREAD_NAME, name);
    }
    jt_row_add_child(row, threads);
}
