#include "core/runtime/hotspot/memory/heap_blocks.h"

#include <string.h>

#define SEGMENT_MAP_CHUNK 4096

/* The segments at which blocks start, of guint32, and then the end of the last. */
static GArray *read_bounds(JtPeeker *peeker, const JtVmCodeHeap *heap, guint most)
{
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint8 chunk[SEGMENT_MAP_CHUNK];
    guint32 starts[SEGMENT_MAP_CHUNK];
    for (guint32 first = 0; first < heap->segments; first += sizeof chunk) {
        size_t size = MIN(sizeof chunk, heap->segments - first);
        if (!jt_peek_bytes(peeker, heap->segment_map + first, chunk, size))
            return NULL;
        guint count = 0;
        for (const guint8 *at = chunk; (at = memchr(at, 0, chunk + size - at)); at++)
            starts[count++] = first + (guint32)(at - chunk);
        if (g_array_append_vals(bounds, starts, count)->len > most)
            return NULL;
    }
    g_array_append_vals(bounds, &heap->segments, 1);
    return g_steal_pointer(&bounds);
}

static void give_up(const JtBlock *block, GPtrArray *gone)
{
    if (block->nmethod)
        g_ptr_array_add(gone, block->nmethod);
}

static void move_bounds(JtHeapBlocks *heap, const GArray *bounds, GPtrArray *gone)
{
    g_autofree JtBlock *old = heap->blocks;
    guint old_count = heap->count;
    guint next_old = 0;
    guint32 code_until = 0; /* the end of the last code among the old blocks that have been passed */
    heap->count = bounds->len - 1;
    heap->blocks = g_new(JtBlock, heap->count);
    for (guint i = 0; i < heap->count; i++) {
        JtBlock *block = &heap->blocks[i];
        *block = (JtBlock){
            .start = g_array_index(bounds, guint32, i), .end = g_array_index(bounds, guint32, i + 1), .is_due = true};
        for (; next_old < old_count && old[next_old].start < block->end; next_old++) {
            const JtBlock *earlier = &old[next_old];
            if (earlier->nmethod)
                code_until = earlier->end;
            if (earlier->start == block->start && earlier->end == block->end)
                *block = *earlier;
            else
                give_up(earlier, gone);
        }
        block->held_code = code_until > block->start;
    }
    for (; next_old < old_count; next_old++)
        give_up(&old[next_old], gone);
}

bool jt_heap_blocks_update(JtHeapBlocks *heap, JtPeeker *peeker, const JtVmCodeHeap *now, guint most, GPtrArray *gone)
{
    g_autoptr(GArray) bounds = read_bounds(peeker, now, most);
    if (!bounds)
        return false;
    heap->figures = *now;
    move_bounds(heap, bounds, gone);
    return true;
}

JtAddressRange jt_heap_blocks_range(const JtHeapBlocks *heap, const JtBlock *block)
{
    const JtVmCodeHeap *figures = &heap->figures;
    return (JtAddressRange){
        .start = figures->start + ((JtAddress)block->start << figures->segment_shift),
        .end = figures->start + ((JtAddress)block->end << figures->segment_shift),
    };
}

static int compare_with_block(const void *segment, const void *candidate)
{
    guint64 wanted = *(const guint64 *)segment;
    const JtBlock *block = candidate;
    return (wanted >= block->end) - (wanted < block->start);
}

JtBlock *jt_heap_blocks_find(const JtHeapBlocks *heap, JtAddress address)
{
    if (heap->count == 0 || address < heap->figures.start)
        return NULL;
    guint64 segment = (address - heap->figures.start) >> heap->figures.segment_shift;
    return bsearch(&segment, heap->blocks, heap->count, sizeof(JtBlock), compare_with_block);
}
