#include "core/runtime/hotspot/code/heaps.h"

#include "core/runtime/hotspot/code/asked_heaps.h"
#include "core/runtime/hotspot/memory/code_heap.h"

/* With less than this share left, what is free is mostly in pieces that are too small for a compile. */
#define LITTLE_ROOM 0.15
/* Few compiles ask for more than this at once. */
#define LARGE_ALLOCATION (256 << 10)

static void clear_heap(void *heap)
{
    g_free(((JtCodeHeap *)heap)->name);
}

void jt_heap_reader_init(JtHeapReader *reader)
{
    *reader = (JtHeapReader){.compiles = NAN, .times_full = NAN};
    reader->answer.list = g_array_new(FALSE, FALSE, sizeof(JtCodeHeap));
    g_array_set_clear_func(reader->answer.list, clear_heap);
}

void jt_heap_reader_clear(JtHeapReader *reader)
{
    g_array_unref(reader->answer.list);
}

static void list_heaps(JtCodeHeaps *answer, const JtVmCodeHeaps *heaps)
{
    g_array_set_size(answer->list, 0);
    answer->times_full = 0;
    for (const JtVmCodeHeap *heap = heaps->heaps; heap < heaps->heaps + heaps->count; heap++) {
        JtCodeHeap listed = {
            .name = g_strdup(heap->name),
            .size = heap->size,
            .used = heap->used,
            .most_used = heap->most_used,
            .free = heap->size - heap->used,
        };
        g_array_append_val(answer->list, listed);
        answer->times_full += heap->times_full;
    }
}

/* JDK 8 does not count how often it was full. It keeps some space for itself, and takes that from the part that has
 * never been used. So a cache that was full has used all but that part. */
static bool has_filled(const JtVmCodeHeap *heap, double kept)
{
    if (!isnan(heap->times_full))
        return heap->times_full > 0;
    double ever_used = (double)((guint64)heap->segments << heap->segment_shift);
    return heap->size - kept - ever_used < fmin(LARGE_ALLOCATION, LITTLE_ROOM * heap->size);
}

typedef enum { NEVER_FULL, WAS_FULL, STILL_FULL } Fullness;

static Fullness find_fullness(const JtVmCodeHeaps *heaps, double kept)
{
    Fullness fullness = NEVER_FULL;
    for (const JtVmCodeHeap *heap = heaps->heaps; heap < heaps->heaps + heaps->count; heap++) {
        if (!has_filled(heap, kept))
            continue;
        bool has_little_room = heap->size - kept - heap->used < LITTLE_ROOM * heap->size;
        fullness = MAX(fullness, has_little_room ? STILL_FULL : WAS_FULL);
    }
    return fullness;
}

/* The JVM does not export its switch for a stop that can end. It sets that when an allocation fails, and takes it back
 * when code has been freed. So the compiler has stopped if the cache is full and nothing gets compiled. */
static void infer_stop(JtHeapReader *reader, const JtLink *link, Fullness fullness)
{
    if (reader->read_in == link->context->look.number)
        return;
    double compiles = jt_link_total_compiles(link);
    bool has_compiled = compiles > reader->compiles;
    bool has_filled_again = reader->answer.times_full > reader->times_full;
    bool is_first = reader->read_in == 0;
    if (fullness != STILL_FULL)
        reader->seems_stopped = false;
    else if (is_first || has_filled_again)
        reader->seems_stopped = true;
    else if (has_compiled || isnan(reader->times_full))
        reader->seems_stopped = !has_compiled;
    reader->read_in = link->context->look.number;
    reader->compiles = compiles;
    reader->times_full = reader->answer.times_full;
}

const JtCodeHeaps *jt_heap_reader_read(JtHeapReader *reader, JtLink *link, GError **error)
{
    JtCodeHeaps *answer = &reader->answer;
    JtPeeker *peeker = jt_link_begin_peeking(link);
    JtVmCodeHeaps heaps;
    if (!peeker || !jt_vm_code_heaps_read(link->jvm->vm, peeker, &heaps))
        return jt_code_heaps_ask(link, answer, error) ? answer : NULL;
    double kept = fmax(jt_vm_flag(link->jvm->vm, peeker, "CodeCacheMinimumFreeSpace", JT_INTX_FLAG), 0);
    bool compiles_at_all = jt_vm_flag(link->jvm->vm, peeker, "UseCompiler", JT_BOOL_FLAG) != 0;
    Fullness fullness = find_fullness(&heaps, kept);
    /* Only the JVM knows for certain whether it has started again. */
    if (fullness != NEVER_FULL && jt_code_heaps_ask(link, answer, NULL))
        return answer;

    list_heaps(answer, &heaps);
    infer_stop(reader, link, fullness);
    answer->basis = (JtBasis){.route = JT_BY_MEMORY, .exact = true};
    answer->times_stopped = fullness == NEVER_FULL ? 0 : NAN;
    answer->compiler = reader->seems_stopped ? JT_COMPILER_STOPPED : JT_COMPILER_ENABLED;
    if (!compiles_at_all) /* which is also how the JVM stops it for good */
        answer->compiler = fullness == NEVER_FULL ? JT_COMPILER_OFF : JT_COMPILER_STOPPED;
    else if (fullness == STILL_FULL)
        answer->basis.caveat = "the compiler is taken to have stopped while the cache is full and nothing is compiled";
    return answer;
}
