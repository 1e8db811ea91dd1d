#include "core/runtime/hotspot/usage/cpu_use.h"

#include "core/runtime/hotspot/usage/thread_kinds.h"

/* The rest are added up by kind. */
#define MOST_LISTED 64
#define FIRST_WITH_DECIMAL_NID 18
#define LAUNCHER "java"

static const char *const rest_names[JT_THREAD_KINDS] = {
    [JT_THREAD_APPLICATION] = "(other application threads)",
    [JT_THREAD_COMPILER] = "(other compiler threads)",
    [JT_THREAD_GC] = "(other gc threads)",
    [JT_THREAD_VM] = "(other vm threads)",
    [JT_THREAD_UNKNOWN] = "(threads that ended or were not read)",
};

/* One answer in the making. */
typedef struct {
    const JtLink *link;
    GArray *list;
    const JtMeteredThread *main_thread, *vm_thread; /* or NULL */
    double gc_share, gc_share_ever;                 /* of the VM thread's work; NAN if unknown */
    JtThreadUse rests[JT_THREAD_KINDS];
} Listing;

static bool is_busier(const JtMeteredThread *thread, const JtMeteredThread *other)
{
    if (thread->lately != other->lately)
        return thread->lately > other->lately;
    if (thread->stat.cpu != other->stat.cpu)
        return thread->stat.cpu > other->stat.cpu;
    return thread->id < other->id;
}

/* All threads, with the MOST_LISTED busiest first. Sorting the rest too would cost the most where there are thousands.
 */
static GPtrArray *rank_threads(const JtThreadMeter *meter)
{
    GPtrArray *ranked = g_ptr_array_sized_new(g_hash_table_size(meter->threads));
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, meter->threads);
    for (void *thread = NULL; g_hash_table_iter_next(&threads, NULL, &thread);) {
        guint place = ranked->len;
        g_ptr_array_add(ranked, thread);
        while (place > 0) {
            guint above = MIN(place, MOST_LISTED) - 1;
            if (!is_busier(thread, ranked->pdata[above]))
                break;
            ranked->pdata[place] = ranked->pdata[above];
            ranked->pdata[above] = thread;
            place = above;
        }
    }
    return ranked;
}

static bool is_older(const JtMeteredThread *thread, const JtMeteredThread *other)
{
    if (thread->stat.started != other->stat.started)
        return thread->stat.started < other->stat.started;
    return thread->id < other->id;
}

/* The oldest of that name, apart from the process's first thread. */
static const JtMeteredThread *find_oldest(const GPtrArray *threads, const char *name, const JtProcess *process)
{
    const JtMeteredThread *oldest = NULL;
    for (guint i = 0; i < threads->len; i++) {
        const JtMeteredThread *thread = threads->pdata[i];
        if (thread->id != process->pid && g_str_equal(thread->stat.name, name) && (!oldest || is_older(thread, oldest)))
            oldest = thread;
    }
    return oldest;
}

/* The launcher starts one thread, which makes the JVM, runs `main` and keeps the launcher's name. */
static const JtMeteredThread *find_main_thread(const GPtrArray *threads, const Listing *listing)
{
    const JtProcess *process = jt_link_process(listing->link);
    const JtMeteredThread *thread = find_oldest(threads, LAUNCHER, process);
    bool is_sure = thread && g_str_equal(process->stat.name, LAUNCHER) && is_older(thread, listing->vm_thread);
    return is_sure ? thread : NULL;
}

static JtThreadKind kind_of(const Listing *listing, const JtMeteredThread *thread)
{
    /* JDK 8 leaves some of the collector's threads unnamed. They start between these two. */
    bool is_unnamed = g_str_equal(thread->stat.name, LAUNCHER) || g_str_equal(thread->stat.name, "Unknown Thread");
    if (is_unnamed && listing->main_thread && jt_link_release(listing->link) == 8 &&
        is_older(listing->main_thread, thread) && is_older(thread, listing->vm_thread))
        return JT_THREAD_GC;
    return jt_thread_kind_of(thread->stat.name);
}

static void add_to_rest(Listing *listing, const JtMeteredThread *thread)
{
    if (thread->stat.cpu == 0)
        return;
    JtThreadUse *rest = &listing->rests[kind_of(listing, thread)];
    rest->lately += thread->lately;
    rest->total += thread->stat.cpu;
}

static void set_dump_id(const Listing *listing, JtMeteredThread *thread, JtThreadUse *use)
{
    pid_t id = jt_metered_thread_inner_id(thread, jt_link_process(listing->link));
    int release = jt_link_release(listing->link);
    if (id && release >= FIRST_WITH_DECIMAL_NID)
        g_snprintf(use->dump_id, sizeof use->dump_id, "%d", id);
    else if (id && release)
        g_snprintf(use->dump_id, sizeof use->dump_id, "0x%x", (unsigned)id);
}

/* Moves the VM thread's collections to an entry of their own. */
static void split_collections(Listing *listing, JtThreadUse *vm_thread)
{
    if (!(listing->gc_share > 0) && !(listing->gc_share_ever > 0))
        return;
    JtThreadUse collections = *vm_thread;
    collections.name = JT_VM_THREAD_NAME " (GC)";
    collections.kind = JT_THREAD_GC;
    collections.lately *= fmax(listing->gc_share, 0);
    collections.total *= fmax(listing->gc_share_ever, 0);
    vm_thread->lately -= collections.lately;
    vm_thread->total -= collections.total;
    g_array_append_val(listing->list, collections);
}

static void add_thread(Listing *listing, JtMeteredThread *thread)
{
    JtThreadUse use = {
        .name = thread == listing->main_thread ? "main" : thread->stat.name,
        .kind = kind_of(listing, thread),
        .id = thread->id,
        .ended = thread->ended,
        .lately = thread->lately,
        .total = thread->stat.cpu,
    };
    set_dump_id(listing, thread, &use);
    if (thread == listing->vm_thread)
        split_collections(listing, &use);
    g_array_append_val(listing->list, use);
}

static void add_rests(Listing *listing, const JtThreadMeter *meter, const GPtrArray *threads)
{
    JtThreadUse *unknown = &listing->rests[JT_THREAD_UNKNOWN];
    unknown->lately = meter->lately;
    unknown->total = meter->total;
    for (guint i = 0; i < threads->len; i++) {
        const JtMeteredThread *thread = threads->pdata[i];
        unknown->lately -= thread->lately;
        unknown->total -= thread->stat.cpu;
    }
    for (int kind = 0; kind < JT_THREAD_KINDS; kind++) {
        /* Each figure is cut to whole ticks, so the threads can seem to have used more than the process. */
        JtThreadUse rest = {
            .name = rest_names[kind],
            .kind = kind,
            .id = NAN,
            .lately = fmax(listing->rests[kind].lately, 0),
            .total = fmax(listing->rests[kind].total, 0),
        };
        if (rest.total > 0 || kind == JT_THREAD_UNKNOWN)
            g_array_append_val(listing->list, rest);
    }
}

/* False if its threads have no names to go by. */
static bool list_threads(JtCpuReader *reader, const JtLink *link)
{
    const JtThreadMeter *meter = &reader->meter;
    const JtPauses *pauses = &reader->pauses[meter->newest % JT_PAUSE_MARKS];
    const JtPauses *before = &reader->pauses[(MAX(meter->oldest, 1) - 1) % JT_PAUSE_MARKS];
    g_autoptr(GPtrArray) threads = rank_threads(meter);
    Listing listing = {
        .link = link,
        .list = g_array_set_size(reader->answer.list, 0),
        .vm_thread = find_oldest(threads, JT_VM_THREAD_NAME, jt_link_process(link)),
        .gc_share = jt_pauses_gc_share(before, pauses),
        .gc_share_ever = jt_pauses_gc_share(&(JtPauses){0}, pauses),
    };
    if (!listing.vm_thread)
        return false;
    listing.main_thread = find_main_thread(threads, &listing);
    for (guint i = 0; i < threads->len; i++) {
        if (i < MOST_LISTED || threads->pdata[i] == listing.vm_thread)
            add_thread(&listing, threads->pdata[i]);
        else
            add_to_rest(&listing, threads->pdata[i]);
    }
    add_rests(&listing, meter, threads);
    reader->answer.basis = (JtBasis){.route = "proc", .exact = true};
    if (isnan(listing.gc_share))
        reader->answer.basis.caveat = "without the JVM's counters, the collections that VM Thread runs count as vm";
    return true;
}

static void update_meter(JtCpuReader *reader, const JtJvm *jvm)
{
    const GArray *compilers = jvm->compilers->threads;
    g_autoptr(GArray) watched = g_array_sized_new(FALSE, FALSE, sizeof(pid_t), compilers->len);
    for (guint i = 0; i < compilers->len; i++)
        g_array_append_val(watched, g_array_index(compilers, JtThread, i).id);
    jt_thread_meter_update(&reader->meter, jvm->process, watched, jt_moment_now().seconds);
}

/* Those of a JVM that is ending vanish one by one, and then its last figures should stay. */
static void *fail_nameless(const JtCpuReader *reader, GError **error)
{
    if (reader->has_answered)
        return jt_fail_null(error, JT_ERROR_FAILED, "the JVM's own threads have ended");
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                        "its threads have no names to tell their kinds by: the JVM is still starting, or is an early "
                        "JDK 8");
}

const JtCpuUse *jt_cpu_reader_read(JtCpuReader *reader, const JtLink *link, GError **error)
{
    if (link->distant)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "threads are read from /proc, so this needs jittop or `jittop serve` on the JVM's host");
    if (!link->jvm)
        return NULL;
    if (link->jvm->openj9)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "this is OpenJ9, and jittop knows only HotSpot's threads");
    JtCpuUse *answer = &reader->answer;
    const JtThreadMeter *meter = &reader->meter;
    if (!answer->list)
        answer->list = g_array_new(FALSE, FALSE, sizeof(JtThreadUse));

    guint64 last_slice = meter->newest;
    update_meter(reader, link->jvm);
    bool has_changed = answer->version != meter->version;
    JtPauses pauses = reader->pauses[last_slice % JT_PAUSE_MARKS];
    reader->pauses[meter->newest % JT_PAUSE_MARKS] = has_changed ? jt_pauses_read(link->jvm->counters) : pauses;
    if (has_changed && !list_threads(reader, link))
        return fail_nameless(reader, error);
    reader->has_answered = true;
    answer->version = meter->version;
    answer->seconds = meter->seconds;
    return answer;
}

void jt_cpu_reader_clear(JtCpuReader *reader)
{
    jt_thread_meter_clear(&reader->meter);
    g_clear_pointer(&reader->answer.list, g_array_unref);
}
