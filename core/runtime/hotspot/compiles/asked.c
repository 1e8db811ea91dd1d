#include "core/runtime/hotspot/compiles/asked.h"

/* A thread that has taken this much is looked at, whatever that costs. */
#define SPIKE (16 << 20)

void jt_asked_compiles_init(JtAskedCompiles *asked, JtLink *link)
{
    *asked = (JtAskedCompiles){
        .link = link,
        .growth = jt_growth_new(),
        .answer.list = g_array_new(FALSE, FALSE, sizeof(JtCompile)),
    };
}

void jt_asked_compiles_clear(JtAskedCompiles *asked)
{
    jt_growth_free(asked->growth);
    g_clear_pointer(&asked->entries, g_array_unref);
    g_array_unref(asked->answer.list);
    g_clear_error(&asked->error);
}

/* The threads are read again, so that their faults are from the moment of the reply. */
static void join_threads(JtJvm *jvm, GArray *entries)
{
    bool refreshed = false;
    for (guint i = 0; i < entries->len; i++) {
        JtQueueEntry *entry = &g_array_index(entries, JtQueueEntry, i);
        if (!entry->running)
            continue;
        if (!refreshed)
            jt_jvm_refresh(jvm);
        refreshed = true;
        entry->thread = jt_threads_find_named(jvm->compilers->threads, entry->thread_name);
    }
}

static GArray *read_queue(JtAskedCompiles *asked, GError **error)
{
    JtLink *link = asked->link;
    gint64 start = g_get_monotonic_time();
    /* The command stops the JVM at a safepoint, so an idle compiler is left alone. */
    g_autofree char *reply = jt_link_query(link, "Compiler.queue", link->jit_idle, error);
    if (!reply)
        return NULL;
    if (asked->paging.looked) /* the first call also attaches */
        jt_pacer_charge(&asked->pacer, link, start);
    GArray *entries = jt_queue_parse(reply, error);
    if (entries && link->jvm)
        join_threads(link->jvm, entries);
    return entries;
}

/* `before` is the process's state from before the entries were read. */
static void measure_growth(JtAskedCompiles *asked, const JtStat *before)
{
    const JtLink *link = asked->link;
    JtGrowthReading reading = {
        .seconds = link->context->look.now.seconds,
        .compile_time = jt_perfdata_number(jt_link_counters(link), "java.ci.totalTime") / 1e9,
        .bailouts = jt_link_total_bailouts(link),
    };
    if (link->jvm) {
        reading.threads = link->jvm->compilers->threads;
        reading.paging = jt_paging_measure(&asked->paging, link->jvm->process, before);
        asked->rss = link->jvm->process->stat.rss;
    }
    jt_growth_update(asked->growth, &reading, asked->entries);
}

static void list_entries(JtAskedCompiles *asked)
{
    const JtLink *link = asked->link;
    JtCompiles *answer = &asked->answer;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_double_hash, g_double_equal);
    asked->had_spike = false;
    for (guint i = 0; i < asked->entries->len; i++) {
        JtQueueEntry *entry = &g_array_index(asked->entries, JtQueueEntry, i);
        JtCompile compile = jt_queue_entry_describe(entry);
        if (g_hash_table_add(listed, &entry->id))
            g_array_append_val(answer->list, compile);
        asked->had_spike |= entry->growth >= SPIKE;
    }
    answer->version++;
    answer->basis = (JtBasis){.route = jt_link_route(link), .none = JT_NO_COMPILE};
    answer->has_queue = true;
    answer->most_growth = NAN;
    if (link->jvm && !jt_process_counts_faults(link->jvm->process))
        answer->basis.caveat = JT_NO_FAULTS;
}

static void leave_out_what_counters_lack(JtCompiles *answer)
{
    answer->basis.route = "counters";
    answer->basis.caveat = JT_NO_QUEUE_ON_8;
    answer->has_queue = false;
    for (guint i = 0; i < answer->list->len; i++) {
        JtCompile *compile = &g_array_index(answer->list, JtCompile, i);
        compile->id = NAN;
        compile->osr = NAN;
    }
}

static void read_afresh(JtAskedCompiles *asked)
{
    const JtJvm *jvm = asked->link->jvm;
    g_array_set_size(asked->answer.list, 0);
    g_clear_pointer(&asked->entries, g_array_unref);
    g_clear_error(&asked->error);

    JtStat before = {0};
    if (jvm) {
        before = jvm->process->stat; /* a command reads it again */
        asked->entries = jt_queue_from_counters(jvm->counters, jvm->compilers->threads);
    }
    bool from_counters = asked->entries != NULL;
    if (!from_counters)
        asked->entries = read_queue(asked, &asked->error);
    if (!asked->entries)
        return;
    measure_growth(asked, &before);
    list_entries(asked);
    if (from_counters)
        leave_out_what_counters_lack(&asked->answer);
}

/* A JVM for which the command has become costly is spared it now and then, but never while memory is being taken. */
static bool can_spare_jvm(JtAskedCompiles *asked)
{
    const JtJvm *jvm = asked->link->jvm;
    if (!jvm || !jt_pacer_skips(&asked->pacer, asked->link))
        return false;
    if (!asked->entries || asked->had_spike)
        return false;
    double touched = jt_growth_most_faults(asked->growth, jvm->compilers->threads) * getpagesize();
    return touched < SPIKE && jvm->process->stat.rss - asked->rss < 4 * SPIKE;
}

const JtCompiles *jt_asked_compiles_read(JtAskedCompiles *asked, GError **error)
{
    guint64 look = asked->link->context->look.number;
    if (asked->asked_in != look && !can_spare_jvm(asked))
        read_afresh(asked);
    asked->asked_in = look;
    if (asked->error)
        return jt_fail_again_null(error, asked->error);
    return &asked->answer;
}
