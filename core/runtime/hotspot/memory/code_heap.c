#include "core/runtime/hotspot/memory/code_heap.h"

#include "core/model/text.h"

/* The most that -XX:ReservedCodeCacheSize allows. */
#define LARGEST_HEAP ((guint64)2 << 30)
#define SMALLEST_SHIFT 5
#define LARGEST_SHIFT 10
/* The JVM changes several figures one after another, so a reading can fall between them. */
#define TRIES 3

/* The figures are not exported. They stand around the segment's shift, which is, and these are their distances from it.
 * How far the structure goes on after it tells the shape. */
#define RESERVED_SEGMENTS_BEFORE 16
#define SEGMENT_SIZE_BEFORE 8
#define USED_SEGMENTS_AFTER 8

typedef struct {
    guint64 rest;
    guint64 free_segments;
    guint64 most_used, name, times_full; /* 0 where it has none */
} Shape;

static const Shape shapes[] = {
    {.rest = 32, .free_segments = 24},                                                /* JDK 8 */
    {.rest = 80, .free_segments = 24, .most_used = 40, .name = 48, .times_full = 72}, /* early updates of 11 */
    {.rest = 88, .free_segments = 32, .most_used = 48, .name = 56, .times_full = 80},
};

static const Shape *find_shape(const JtLayout *layout)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (layout->heap.segment_shift.place + shapes[i].rest == layout->heap.size)
            return &shapes[i];
    return NULL;
}

/* The JVM's is "CodeHeap 'non-nmethods'" or, for the only heap, "CodeCache". */
static bool read_name(JtPeeker *peeker, JtAddress pointer, JtVmCodeHeap *heap)
{
    char text[sizeof heap->name];
    jt_peek_text(peeker, jt_peek_pointer(peeker, pointer), text, sizeof text);
    const char *quoted = jt_after(text, "CodeHeap '");
    if (!quoted)
        return g_str_equal(text, "CodeCache");
    g_strlcpy(heap->name, quoted, strcspn(quoted, "'") + 1);
    for (const char *at = heap->name; *at; at++)
        if (!g_ascii_isprint(*at))
            return false;
    return *heap->name != '\0';
}

static bool read_heap(const JtLayout *layout, JtPeeker *peeker, JtAddress address, JtVmCodeHeap *heap)
{
    const Shape *shape = find_shape(layout);
    guint64 shift = jt_peek_field(peeker, address, layout->heap.segment_shift);
    if (!shape || shift < SMALLEST_SHIFT || shift > LARGEST_SHIFT)
        return false;
    JtAddress figures = address + layout->heap.segment_shift.place;
    JtAddress memory = address + layout->heap.memory.place;
    JtAddress start = jt_peek_field(peeker, memory, layout->heap.low_boundary);
    guint64 size = jt_peek_field(peeker, memory, layout->heap.high_boundary) - start;
    guint64 committed = jt_peek_field(peeker, memory, layout->heap.high) - start;
    guint64 segments = jt_peek_pointer(peeker, figures + USED_SEGMENTS_AFTER);
    guint64 free_segments = jt_peek_pointer(peeker, figures + shape->free_segments);

    if (size == 0 || size > LARGEST_HEAP || committed > size)
        return false;
    if (jt_peek_pointer(peeker, figures - SEGMENT_SIZE_BEFORE) != (guint64)1 << shift)
        return false;
    if (jt_peek_pointer(peeker, figures - RESERVED_SEGMENTS_BEFORE) != size >> shift)
        return false;
    if (segments > committed >> shift || free_segments > segments)
        return false;

    *heap = (JtVmCodeHeap){
        .name = "code cache",
        .start = start,
        .segment_map = jt_peek_field(peeker, address + layout->heap.segment_map.place, layout->heap.low_boundary),
        .segment_shift = (guint)shift,
        .segments = (guint32)segments,
        .size = (double)size,
        .used = (double)((segments - free_segments) << shift),
        .most_used = NAN,
        .times_full = NAN,
    };
    if (!shape->name)
        return true;
    heap->most_used = fmax((double)jt_peek_pointer(peeker, figures + shape->most_used), heap->used);
    heap->times_full = (double)jt_peek(peeker, figures + shape->times_full, sizeof(gint32));
    return heap->most_used <= heap->size && read_name(peeker, figures + shape->name, heap);
}

static bool starts_inside(const JtVmCodeHeap *heap, const JtVmCodeHeap *other)
{
    return (double)(heap->start - other->start) < other->size;
}

static bool are_apart(const JtVmCodeHeap *left, const JtVmCodeHeap *right)
{
    return !g_str_equal(left->name, right->name) && !starts_inside(left, right) && !starts_inside(right, left);
}

/* The heaps share one reservation, and each has a name and a part of its own. */
static bool belong_together(const JtVmCodeHeaps *heaps)
{
    double size = 0;
    for (guint i = 0; i < heaps->count; i++) {
        size += heaps->heaps[i].size;
        for (guint earlier = 0; earlier < i; earlier++)
            if (!are_apart(&heaps->heaps[earlier], &heaps->heaps[i]))
                return false;
    }
    return size <= (double)LARGEST_HEAP;
}

static bool read_heaps(const JtLayout *layout, JtPeeker *peeker, JtVmCodeHeaps *heaps)
{
    if (jt_has_field(layout->heap.only)) {
        heaps->count = 1;
        return read_heap(layout, peeker, jt_peek_static(peeker, layout->heap.only), &heaps->heaps[0]);
    }
    JtAddress array = jt_peek_static(peeker, layout->heap.all);
    JtAddress items = jt_peek_field(peeker, array, layout->heap.all_items);
    heaps->count = (guint)jt_peek(peeker, array, sizeof(gint32)); /* a GrowableArray starts with its length */
    if (heaps->count == 0 || heaps->count > JT_MOST_CODE_HEAPS)
        return false;
    for (guint i = 0; i < heaps->count; i++)
        if (!read_heap(layout, peeker, jt_peek_pointer(peeker, items + i * sizeof items), &heaps->heaps[i]))
            return false;
    return belong_together(heaps);
}

bool jt_vm_code_heaps_read(const JtVm *vm, JtPeeker *peeker, JtVmCodeHeaps *heaps)
{
    for (int i = 0; i < TRIES; i++) {
        jt_peeker_forget(peeker);
        if (read_heaps(&vm->layout, peeker, heaps))
            return true;
    }
    heaps->count = 0;
    return false;
}
