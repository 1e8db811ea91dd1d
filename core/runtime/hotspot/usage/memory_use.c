#include "core/runtime/hotspot/usage/memory_use.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/memory/code_heap.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "core/runtime/hotspot/usage/gc_counters.h"
#include "core/runtime/hotspot/usage/nmt.h"

#include <time.h>

/* The JVM counts its metaspace only at a collection. It also counts most of each class as it loads it. */
static double estimate_metadata(JtAreaReader *reader, const JtPerfData *counters)
{
    double used = jt_perfdata_number(counters, "sun.gc.metaspace.used");
    double loaded =
        jt_perfdata_number(counters, "sun.cls.loadedBytes") + jt_perfdata_number(counters, "sun.cls.methodBytes");
    if (used > 0 && used != reader->metaspace_used)
        reader->loaded_by_then = loaded;
    reader->metaspace_used = used;
    return used + fmax(loaded - reader->loaded_by_then, 0);
}

static void read_compiles(JtRunningCompiles *running, JtMemorySigns *signs)
{
    const JtCompiles *compiles = jt_running_compiles_read(running, NULL);
    if (!compiles || !jt_process_counts_faults(running->link->jvm->process))
        return;
    signs->compiling = 0;
    for (guint i = 0; i < compiles->list->len; i++) {
        const JtCompile *compile = &g_array_index(compiles->list, JtCompile, i);
        if (compile->running && compile->growth > 0)
            signs->compiling += compile->growth;
    }
    /* malloc keeps what a thread frees for that thread, so compiles add up even if they ran one after another. */
    signs->most_compiling = compiles->thread_peaks;
}

static JtMemorySigns read_signs(JtAreaReader *reader, const JtLink *link, JtRunningCompiles *running)
{
    const JtJvm *jvm = link->jvm;
    JtMemorySigns signs = {
        .seconds = link->context->look.now.seconds,
        .rss = jvm->process->stat.rss,
        .threads = jvm->process->stat.threads,
        .compiling = NAN,
        .most_compiling = NAN,
    };
    read_compiles(running, &signs);
    signs.heap_size = jt_heap_maximum(jvm->counters);
    signs.metadata = estimate_metadata(reader, jvm->counters);
    return signs;
}

static GArray *find_code(const JtVm *vm, JtPeeker *peeker)
{
    JtVmCodeHeaps heaps;
    if (!jt_vm_code_heaps_read(vm, peeker, &heaps))
        return NULL;
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(JtAddressRange));
    for (guint i = 0; i < heaps.count; i++) {
        const JtVmCodeHeap *heap = &heaps.heaps[i];
        JtAddressRange range = {.start = heap->start, .end = heap->start + (JtAddress)heap->size};
        g_array_append_val(ranges, range);
    }
    return ranges;
}

static GArray *find_stacks(const JtVm *vm, JtPeeker *peeker)
{
    g_autoptr(GArray) threads = jt_java_threads_read(vm, peeker);
    GArray *ranges = g_array_sized_new(FALSE, FALSE, sizeof(JtAddressRange), threads->len);
    for (guint i = 0; i < threads->len; i++)
        g_array_append_val(ranges, g_array_index(threads, JtJavaThread, i).stack);
    return ranges;
}

/* Unlike the time by the clock, it does not grow with the host's load. */
static double own_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static bool measure(JtAreaReader *reader, const JtLink *link, JtMemorySigns *signs, double tracked, GError **error)
{
    double start = own_cpu_seconds();
    const JtVm *vm = link->jvm->vm;
    JtPeeker *peeker = jt_link_begin_peeking(link);
    g_autoptr(GArray) code = peeker ? find_code(vm, peeker) : NULL;
    g_autoptr(GArray) stacks = peeker ? find_stacks(vm, peeker) : NULL;
    JtLandmarks landmarks = {.heap_size = signs->heap_size, .code = code, .stacks = stacks};
    if (vm) /* it never moves, so it holds also once the user has closed the JVM */
        landmarks.heap = vm->java_heap;
    g_autoptr(GArray) mappings = jt_memory_mappings_read(link->jvm->process, error);
    if (!mappings)
        return false;
    JtMappedAreas mapped = jt_areas_measure(mappings, &landmarks);

    /* Later moves count from the RSS of this moment, not from that at the start of the look. */
    JtStat stat;
    if (jt_stat_read(link->jvm->process->directory, "stat", &stat))
        signs->rss = stat.rss;
    jt_division_measure(&reader->division, signs, &mapped, tracked, own_cpu_seconds() - start);
    reader->knew_stacks = stacks != NULL;
    return true;
}

static void add_clause(GString *text, const char *clause)
{
    g_string_append_printf(text, "%s%s", text->len ? "; " : "", clause);
}

static void explain(JtAreaReader *reader, bool is_current)
{
    const JtAreaUse *areas = reader->answer.areas;
    g_autoptr(GString) text = g_string_new(NULL);
    if (isnan(areas[JT_AREA_HEAP].rss))
        add_clause(text, "the heap is inside other, since only the JVM's memory would tell where it lies");
    if (isnan(areas[JT_AREA_COMPILER].rss))
        add_clause(text, "the compiler's memory is inside other, since the growth of compiles cannot be seen");
    if (isnan(areas[JT_AREA_METASPACE].rss))
        add_clause(text, "metaspace is inside other, since the JVM's counters cannot be read");
    if (reader->division.mapped.repeats > 0)
        add_clause(text, "the kernel's RSS counts this ZGC's heap up to three times, and these rows count it once");
    if (!is_current)
        add_clause(text,
                   "the RSS has moved since the areas were last measured, and they leave that out until the next time");
    if (reader->tracking.error) {
        add_clause(text, "Native Memory Tracking is on, but was not read: ");
        g_string_append(text, reader->tracking.error->message);
    }
    jt_set_text(&reader->caveat, text->len ? text->str : NULL);
    reader->answer.basis = (JtBasis){.route = "proc", .caveat = reader->caveat};
}

static void fill_answer(JtAreaReader *reader, const JtLink *link, const JtMemorySigns *signs)
{
    JtMemoryUse *answer = &reader->answer;
    const GArray *categories = reader->tracking.categories;
    bool is_current = jt_division_fill(&reader->division, signs, answer->areas);
    for (int area = 0; area < JT_AREAS; area++) {
        bool is_mapped =
            area == JT_AREA_HEAP || area == JT_AREA_CODE || (area == JT_AREA_STACKS && reader->knew_stacks);
        answer->areas[area].estimated = !is_mapped || !is_current;
        answer->areas[area].committed = categories ? jt_nmt_committed(categories, area) : NAN;
    }
    answer->categories = categories;
    answer->heap_used = jt_heap_used(link->jvm->counters);
    answer->heap_size = signs->heap_size;
    explain(reader, is_current);
}

static bool check_readable(const JtLink *link, GError **error)
{
    if (link->distant)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "the RSS is read from /proc, so this needs jittop or `jittop serve` on the JVM's host");
    if (link->jvm->openj9)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this is OpenJ9, and jittop knows only HotSpot's memory");
    if (link->jvm->denied)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s", link->jvm->counter_error->message);
    if (!link->context->look.open)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "jittop measures the memory only of a target that you name or open");
    bool is_starting =
        !link->jvm->library || (!link->jvm->vm && jt_error_is(link->jvm->memory_error, JT_ERROR_TIMEOUT) &&
                                link->jvm->compilers->threads->len == 0);
    return !is_starting || jt_fail(error, JT_ERROR_UNSUPPORTED, "the JVM is still starting");
}

const JtMemoryUse *jt_area_reader_read(JtAreaReader *reader, JtLink *link, JtRunningCompiles *running, GError **error)
{
    if (!jt_link_is_running(link) || !check_readable(link, error))
        return NULL;
    bool is_tracked_now = jt_tracking_refresh(&reader->tracking, link);
    double tracked = is_tracked_now ? jt_nmt_committed(reader->tracking.categories, JT_AREA_COMPILER) : NAN;
    JtMemorySigns signs = read_signs(reader, link, running);
    if (jt_division_look(&reader->division, &signs) && !measure(reader, link, &signs, tracked, error))
        return NULL;
    fill_answer(reader, link, &signs);
    return &reader->answer;
}

void jt_area_reader_clear(JtAreaReader *reader)
{
    jt_tracking_clear(&reader->tracking);
    g_free(reader->caveat);
}
