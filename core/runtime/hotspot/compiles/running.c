#include "core/runtime/hotspot/compiles/running.h"

/* A thread that has taken this much is looked at, whatever that costs. */
#define SPIKE (16 << 20)

void jt_running_compiles_init(JtRunningCompiles *running, JtLink *link)
{
    *running = (JtRunningCompiles){
        .link = link,
        .growth = jt_growth_new(),
        .answer.list = g_array_new(FALSE, FALSE, sizeof(JtCompile)),
    };
}

void jt_running_compiles_clear(JtRunningCompiles *running)
{
    jt_growth_free(running->growth);
    g_clear_pointer(&running->entries, g_array_unref);
    g_array_unref(running->answer.list);
    g_clear_error(&running->error);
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

static GArray *read_queue(JtRunningCompiles *running, GError **error)
{
    JtLink *link = running->link;
    gint64 start = g_get_monotonic_time();
    /* The command stops the JVM at a safepoint, so an idle compiler is left alone. */
    g_autofree char *reply = jt_link_query(link, "Compiler.queue", link->jit_idle, error);
    if (!reply)
        return NULL;
    if (running->paging.looked) /* the first call also attaches */
        jt_pacer_charge(&running->pacer, link, start);
    GArray *entries = jt_queue_parse(reply, error);
    if (entries && link->jvm)
        join_threads(link->jvm, entries);
    return entries;
}

/* `before` is the process's state from before the entries were read. */
static void measure_growth(JtRunningCompiles *running, const JtStat *before)
{
    const JtLink *link = running->link;
    JtGrowthReading reading = {
        .seconds = link->context->look.now.seconds,
        .compile_time = jt_perfdata_number(jt_link_counters(link), "java.ci.totalTime") / 1e9,
        .bailouts = jt_link_total_bailouts(link),
    };
    if (link->jvm) {
        reading.threads = link->jvm->compilers->threads;
        reading.paging = jt_paging_measure(&running->paging, link->jvm->process, before);
        running->rss = link->jvm->process->stat.rss;
    }
    jt_growth_update(running->growth, &reading, running->entries);
}

static JtCompile compile_of(const JtQueueEntry *entry)
{
    return (JtCompile){
        .key = entry->id,
        .id = entry->id,
        .tier = entry->tier,
        .bytecodes = entry->bytecodes,
        .osr = entry->osr,
        .running = entry->running,
        .thread = entry->thread ? (double)entry->thread->id : NAN,
        .age = entry->age,
        .growth = entry->growth,
        .method = entry->method,
        .compiler = entry->compiler,
    };
}

static void list_entries(JtRunningCompiles *running)
{
    const JtLink *link = running->link;
    JtCompiles *answer = &running->answer;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_double_hash, g_double_equal);
    running->had_spike = false;
    for (guint i = 0; i < running->entries->len; i++) {
        JtQueueEntry *entry = &g_array_index(running->entries, JtQueueEntry, i);
        JtCompile compile = compile_of(entry);
        if (g_hash_table_add(listed, &entry->id))
            g_array_append_val(answer->list, compile);
        running->had_spike |= entry->growth >= SPIKE;
    }
    answer->version++;
    answer->basis = (JtBasis){.route = jt_link_route(link), .none = "nothing is being compiled now"};
    if (link->jvm && !jt_process_counts_faults(link->jvm->process))
        answer->basis.caveat = "this kernel, like gVisor, counts no page faults, so growth is unknown";
}

static void leave_out_what_counters_lack(JtCompiles *answer)
{
    answer->basis.route = "counters";
    answer->basis.caveat = "JDK 8 names running compiles, but not queued ones";
    for (guint i = 0; i < answer->list->len; i++) {
        JtCompile *compile = &g_array_index(answer->list, JtCompile, i);
        compile->id = NAN;
        compile->osr = NAN;
    }
}

static void read_afresh(JtRunningCompiles *running)
{
    const JtJvm *jvm = running->link->jvm;
    g_array_set_size(running->answer.list, 0);
    g_clear_pointer(&running->entries, g_array_unref);
    g_clear_error(&running->error);

    JtStat before = {0};
    if (jvm) {
        before = jvm->process->stat; /* a command reads it again */
        running->entries = jt_queue_from_counters(jvm->counters, jvm->compilers->threads);
    }
    bool from_counters = running->entries != NULL;
    if (!from_counters)
        running->entries = read_queue(running, &running->error);
    if (!running->entries)
        return;
    measure_growth(running, &before);
    list_entries(running);
    if (from_counters)
        leave_out_what_counters_lack(&running->answer);
}

/* A JVM for which the command has become costly is spared it now and then, but never while memory is being taken. */
static bool can_spare_jvm(JtRunningCompiles *running)
{
    const JtJvm *jvm = running->link->jvm;
    if (!jvm || !jt_pacer_skips(&running->pacer, running->link))
        return false;
    if (!running->entries || running->had_spike)
        return false;
    double touched = jt_growth_most_faults(running->growth, jvm->compilers->threads) * getpagesize();
    return touched < SPIKE && jvm->process->stat.rss - running->rss < 4 * SPIKE;
}

const JtCompiles *jt_running_compiles_read(JtRunningCompiles *running, GError **error)
{
    guint64 look = running->link->context->look.number;
    if (running->asked_in != look && !can_spare_jvm(running))
        read_afresh(running);
    running->asked_in = look;
    if (running->error)
        return jt_fail_again_null(error, running->error);
    return &running->answer;
}
