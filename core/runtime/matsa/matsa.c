/* The log of the MaTSa race detector. It tells of its history ring: a race whose earlier stack is missing is a lookup
 * that was lost. */
#include "core/model/text.h"
#include "core/runtime/runtime.h"

#define MAX_THREADS 4096

typedef struct {
    double races, lost;
} Counts;

typedef struct {
    Counts all;
    GHashTable *threads; /* Counts by the name of the thread that made the earlier access */
    Counts *previous;    /* of the earlier access being read; NULL past the limit on threads */
    bool in_previous;
    bool ended; /* it closed with no race at all */
} Log;

static void *open_log(JtContext *context)
{
    if (!jt_source_is_stream(context->source))
        return NULL;
    Log *log = g_new0(Log, 1);
    log->threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return log;
}

static void close_log(void *state)
{
    Log *log = state;
    g_hash_table_unref(log->threads);
    g_free(log);
}

static void begin_previous(Log *log, const char *thread)
{
    g_autofree char *name = g_strndup(thread, MIN(strcspn(thread, ":"), 32));
    log->in_previous = true;
    log->previous = g_hash_table_lookup(log->threads, name);
    if (!log->previous && g_hash_table_size(log->threads) < MAX_THREADS) {
        log->previous = g_new0(Counts, 1);
        g_hash_table_insert(log->threads, g_steal_pointer(&name), log->previous);
    }
    if (log->previous)
        log->previous->races++;
}

static bool says_stack_is_lost(const char *line)
{
    return strstr(line, "<no stack trace available>") || strstr(line, "[failed to restore the stack]");
}

static bool read_line(void *state, const JtLine *line)
{
    Log *log = state;
    if (strstr(line->text, "WARNING: ThreadSanitizer: data race")) {
        log->all.races++;
        log->in_previous = false;
        return true;
    }
    if (log->all.races == 0) {
        log->ended |= strstr(line->text, "MaTSa: reported ") != NULL;
        return log->ended;
    }
    const char *thread = jt_after(jt_after(line->text, "Previous "), " by thread ");
    if (thread) {
        begin_previous(log, thread);
    } else if (log->in_previous && says_stack_is_lost(line->text)) {
        log->in_previous = false;
        log->all.lost++;
        if (log->previous)
            log->previous->lost++;
    }
    return thread != NULL;
}

static JtTable *describe_threads(const Log *log)
{
    JtTable *table = jt_table_new(&jt_ring_thread_schema);
    GHashTableIter each;
    g_hash_table_iter_init(&each, log->threads);
    for (void *name = NULL, *value = NULL; g_hash_table_iter_next(&each, &name, &value);) {
        const Counts *counts = value;
        JtRow *row = jt_table_add(table, name);
        jt_row_set(row, JT_RING_THREAD_LOOKUPS, counts->races);
        jt_row_set(row, JT_RING_THREAD_LOST, counts->lost);
        jt_row_set_text(row, JT_RING_THREAD_NAME, name);
    }
    return table;
}

static void add_rings(void *state, G_GNUC_UNUSED JtRingScope scope, JtRings *rings, G_GNUC_UNUSED GError **error)
{
    const Log *log = state;
    if (log->all.races == 0 && !log->ended)
        return;
    JtRing *ring = jt_rings_add(rings, "matsa", "history", "MaTSa history", JT_OVERWRITE_RING);
    ring->lookups = log->all.races;
    ring->lost = log->all.lost;
    if (g_hash_table_size(log->threads) > 0)
        ring->details = describe_threads(log);
    rings->basis.caveat =
        "MaTSa's log tells only how many races lost their earlier stack; a probe gives rates and sizes";
}

const JtRuntime jt_matsa_runtime = {
    .name = "matsa",
    .open = open_log,
    .close = close_log,
    .read_line = read_line,
    .lines_answer = JT_ASKS_RINGS,
    .answers = {.rings = add_rings},
};
