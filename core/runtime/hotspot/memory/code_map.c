#include "core/runtime/hotspot/memory/code_map.h"

#include "core/runtime/hotspot/memory/code_heap.h"

#include <string.h>

#define MOST_BLOCKS (1 << 20)
#define MOST_NAME_BYTES (128 << 20)
#define C2_TIER 4
#define SEGMENT_MAP_CHUNK 16384

/* A block can be freed and taken again with the same bounds, which only its header shows. Each group of blocks is read
 * in turn, at its own pace. */
typedef enum { LIKELY_TO_CHANGE, C2_CODE, THE_REST, GROUP_COUNT } Group;

static const double blocks_a_second[GROUP_COUNT] = {[LIKELY_TO_CHANGE] = 600, [C2_CODE] = 100, [THE_REST] = 100};

typedef struct {
    guint32 start, end; /* segments */
    JtBlockKind kind;
    Group group;
    bool is_due;
    bool held_code; /* some of its space did, at the last update */
    JtNmethod *nmethod;
} Block;

typedef struct {
    JtVmCodeHeap figures;
    GArray *blocks; /* in the order of their addresses */
} Heap;

typedef struct {
    guint heap, block;
} Place;

struct JtCodeMap {
    const JtVm *vm;
    JtPeeker *peeker;
    Heap heaps[JT_MOST_CODE_HEAPS];
    Place next_turns[GROUP_COUNT];
    GPtrArray *changes;
    size_t name_bytes;
};

JtCodeMap *jt_code_map_new(const JtVm *vm, JtPeeker *peeker)
{
    JtCodeMap *map = g_new(JtCodeMap, 1);
    *map = (JtCodeMap){.vm = vm, .peeker = peeker, .changes = g_ptr_array_new()};
    for (int i = 0; i < JT_MOST_CODE_HEAPS; i++)
        map->heaps[i].blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    return map;
}

static Block *block_at(const Heap *heap, guint index)
{
    return &g_array_index(heap->blocks, Block, index);
}

static void drop_nmethod(JtCodeMap *map, Block *block)
{
    if (!block->nmethod)
        return;
    if (block->nmethod->method.name)
        map->name_bytes -= strlen(block->nmethod->method.name);
    jt_java_method_clear(&block->nmethod->method);
    g_clear_pointer(&block->nmethod, g_free);
}

void jt_code_map_free(JtCodeMap *map)
{
    for (Heap *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++) {
        for (guint i = 0; i < heap->blocks->len; i++)
            drop_nmethod(map, block_at(heap, i));
        g_array_unref(heap->blocks);
    }
    g_ptr_array_unref(map->changes);
    g_free(map);
}

/* The segments at which blocks start, of guint32, and then the end of the last. NULL if they cannot be read, or are
 * more than `most`. */
static GArray *read_bounds(JtPeeker *peeker, const JtVmCodeHeap *heap, guint most)
{
    g_autoptr(GArray) bounds = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint8 chunk[SEGMENT_MAP_CHUNK];
    for (guint32 first = 0; first < heap->segments; first += sizeof chunk) {
        size_t size = MIN(sizeof chunk, heap->segments - first);
        if (!jt_peek_bytes(peeker, heap->segment_map + first, chunk, size))
            return NULL;
        for (const guint8 *at = chunk; (at = memchr(at, 0, chunk + size - at)); at++) {
            guint32 start = first + (guint32)(at - chunk);
            g_array_append_val(bounds, start);
        }
        if (bounds->len > most)
            return NULL;
    }
    g_array_append_vals(bounds, &heap->segments, 1);
    return g_steal_pointer(&bounds);
}

/* A block with the bounds that it had is kept. Any other is new, and due to be read. */
static void move_bounds(JtCodeMap *map, Heap *heap, const GArray *bounds)
{
    const Heap old = *heap;
    heap->blocks = g_array_sized_new(FALSE, FALSE, sizeof(Block), bounds->len);
    g_array_set_size(heap->blocks, bounds->len - 1);
    guint next_old = 0;
    guint32 code_until = 0; /* the end of the last code among the old blocks that have been passed */
    for (guint i = 0; i < heap->blocks->len; i++) {
        Block *block = block_at(heap, i);
        *block = (Block){
            .start = g_array_index(bounds, guint32, i), .end = g_array_index(bounds, guint32, i + 1), .is_due = true};
        for (; next_old < old.blocks->len && block_at(&old, next_old)->start < block->end; next_old++) {
            Block *earlier = block_at(&old, next_old);
            if (earlier->nmethod)
                code_until = earlier->end;
            if (earlier->start == block->start && earlier->end == block->end)
                *block = *earlier;
            else
                drop_nmethod(map, earlier);
        }
        block->held_code = code_until > block->start;
    }
    for (; next_old < old.blocks->len; next_old++)
        drop_nmethod(map, block_at(&old, next_old));
    g_array_unref(old.blocks);
}

/* A JVM makes its heaps once. */
static bool are_the_same_heaps(const JtCodeMap *map, const JtVmCodeHeaps *now)
{
    for (guint i = 0; i < JT_MOST_CODE_HEAPS; i++) {
        const JtVmCodeHeap *known = &map->heaps[i].figures;
        if (known->size == 0)
            continue;
        if (i >= now->count || now->heaps[i].start != known->start ||
            now->heaps[i].segment_shift != known->segment_shift)
            return false;
    }
    return true;
}

static guint count_blocks(const JtCodeMap *map)
{
    guint count = 0;
    for (int i = 0; i < JT_MOST_CODE_HEAPS; i++)
        count += map->heaps[i].blocks->len;
    return count;
}

static bool update_bounds(JtCodeMap *map, JtMapEffort *effort)
{
    JtVmCodeHeaps now;
    if (!jt_vm_code_heaps_read(map->vm, map->peeker, &now) || !are_the_same_heaps(map, &now))
        return false;
    for (guint i = 0; i < now.count; i++)
        if (*effort == JT_CHECK_C2_CODE && now.heaps[i].used != map->heaps[i].figures.used)
            *effort = JT_CHECK_CHANGES;
    for (guint i = 0; *effort != JT_CHECK_C2_CODE && i < now.count; i++) {
        guint of_other_heaps = count_blocks(map) - map->heaps[i].blocks->len;
        g_autoptr(GArray) bounds = read_bounds(map->peeker, &now.heaps[i], MOST_BLOCKS - of_other_heaps);
        if (!bounds)
            return false;
        map->heaps[i].figures = now.heaps[i];
        move_bounds(map, &map->heaps[i], bounds);
    }
    return true;
}

/* Makes up to `turns` blocks of a group due, going on from where the last call stopped. */
static void give_turns(JtCodeMap *map, Group group, double turns)
{
    Place *place = &map->next_turns[group];
    for (guint left = count_blocks(map); left > 0 && turns > 0; left--) {
        while (place->block >= map->heaps[place->heap].blocks->len)
            *place = (Place){.heap = (place->heap + 1) % JT_MOST_CODE_HEAPS};
        Block *block = block_at(&map->heaps[place->heap], place->block++);
        if (block->group == group && !block->is_due) {
            block->is_due = true;
            turns--;
        }
    }
}

static JtBlockKind read_header(const JtCodeMap *map, const Heap *heap, const Block *block, JtNmethodHeader *header)
{
    const JtVmCodeHeap *figures = &heap->figures;
    JtAddressRange range = {
        .start = figures->start + ((JtAddress)block->start << figures->segment_shift),
        .end = figures->start + ((JtAddress)block->end << figures->segment_shift),
    };
    return jt_block_read(map->vm, map->peeker, range, figures->segment_shift, header);
}

static bool is_same_compile(const JtNmethodHeader *left, const JtNmethodHeader *right)
{
    return left->id == right->id && left->method == right->method;
}

static bool still_holds_its_nmethod(const JtCodeMap *map, const Heap *heap, const Block *block)
{
    JtNmethodHeader header;
    return read_header(map, heap, block, &header) == JT_BLOCK_NMETHOD &&
           is_same_compile(&header, &block->nmethod->header);
}

static Group group_of(const Block *block)
{
    if (block->kind == JT_BLOCK_OTHER)
        return THE_REST;
    if (!block->nmethod || !block->nmethod->header.in_use)
        return LIKELY_TO_CHANGE;
    return block->nmethod->header.tier == C2_TIER ? C2_CODE : THE_REST;
}

/* Returns whether it holds code that is new, or has been thrown away since it was last read. */
static bool read_block(JtCodeMap *map, const Heap *heap, Block *block)
{
    JtNmethodHeader header;
    block->kind = read_header(map, heap, block, &header);
    block->is_due = block->kind == JT_BLOCK_UNSETTLED;
    bool is_code = block->kind == JT_BLOCK_NMETHOD;
    if (block->nmethod && !(is_code && is_same_compile(&header, &block->nmethod->header))) {
        block->held_code = true;
        drop_nmethod(map, block);
    }
    bool has_changed = is_code && (!block->nmethod || header.in_use != block->nmethod->header.in_use);
    if (is_code && !block->nmethod) {
        block->nmethod = g_new(JtNmethod, 1);
        *block->nmethod = (JtNmethod){.is_new = true, .replaces_code = block->held_code};
    }
    if (is_code)
        block->nmethod->header = header;
    block->group = group_of(block);
    return has_changed;
}

static void read_method(JtCodeMap *map, JtNmethod *nmethod)
{
    JtAddress method = nmethod->header.method;
    nmethod->standing = jt_standing_read(map->vm, map->peeker, method);
    if (nmethod->method.name || map->name_bytes >= MOST_NAME_BYTES)
        return;
    if (jt_java_method_read(map->vm, map->peeker, method, &nmethod->method))
        map->name_bytes += strlen(nmethod->method.name);
}

/* Code is freed before its class is. So what was read of a method between two sightings of its code is right. */
static void read_due_blocks(JtCodeMap *map, const Heap *heap)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    jt_peeker_forget(map->peeker);
    for (guint i = 0; i < heap->blocks->len && !jt_peeker_has_expired(map->peeker); i++)
        if (block_at(heap, i)->is_due && read_block(map, heap, block_at(heap, i)))
            g_ptr_array_add(found, block_at(heap, i));

    jt_peeker_forget(map->peeker);
    for (guint i = 0; i < found->len; i++)
        read_method(map, ((Block *)found->pdata[i])->nmethod);

    jt_peeker_forget(map->peeker);
    for (guint i = 0; i < found->len; i++) {
        Block *block = found->pdata[i];
        if (block->nmethod->method.name && still_holds_its_nmethod(map, heap, block)) {
            g_ptr_array_add(map->changes, block->nmethod);
            continue;
        }
        drop_nmethod(map, block);
        block->kind = JT_BLOCK_UNSETTLED;
        block->group = group_of(block);
    }
}

static int by_compile_id(const void *left, const void *right)
{
    guint32 a = (*(const JtNmethod *const *)left)->header.id;
    guint32 b = (*(const JtNmethod *const *)right)->header.id;
    return (a > b) - (a < b);
}

bool jt_code_map_update(JtCodeMap *map, JtMapEffort effort, double seconds)
{
    for (guint i = 0; i < map->changes->len; i++)
        ((JtNmethod *)map->changes->pdata[i])->is_new = false;
    g_ptr_array_set_size(map->changes, 0);
    if (!update_bounds(map, &effort))
        return false;
    for (Group group = 0; group < GROUP_COUNT; group++) {
        if (effort == JT_CHECK_ALL)
            give_turns(map, group, INFINITY);
        else if (effort == JT_CHECK_CHANGES || group == C2_CODE)
            give_turns(map, group, blocks_a_second[group] * seconds);
    }
    for (int i = 0; i < JT_MOST_CODE_HEAPS; i++)
        read_due_blocks(map, &map->heaps[i]);
    g_ptr_array_sort(map->changes, by_compile_id);
    return !jt_peeker_has_expired(map->peeker);
}

const GPtrArray *jt_code_map_changes(const JtCodeMap *map)
{
    return map->changes;
}

GPtrArray *jt_code_map_list(const JtCodeMap *map)
{
    GPtrArray *list = g_ptr_array_new();
    for (const Heap *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++)
        for (guint i = 0; i < heap->blocks->len; i++)
            if (block_at(heap, i)->nmethod)
                g_ptr_array_add(list, block_at(heap, i)->nmethod);
    return list;
}

static int compare_with_block(const void *segment, const void *candidate)
{
    guint64 wanted = *(const guint64 *)segment;
    const Block *block = candidate;
    return (wanted >= block->end) - (wanted < block->start);
}

JtBlockKind jt_code_map_find(JtCodeMap *map, JtAddress address, const JtNmethod **nmethod)
{
    for (const Heap *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++) {
        if (heap->blocks->len == 0 || address < heap->figures.start)
            continue;
        guint64 segment = (address - heap->figures.start) >> heap->figures.segment_shift;
        Block *block = bsearch(&segment, heap->blocks->data, heap->blocks->len, sizeof(Block), compare_with_block);
        if (!block)
            continue;
        JtNmethodHeader header;
        JtBlockKind kind = read_header(map, heap, block, &header);
        if (kind == JT_BLOCK_OTHER && block->kind == JT_BLOCK_OTHER)
            return kind;
        if (kind != JT_BLOCK_NMETHOD || !block->nmethod || !is_same_compile(&header, &block->nmethod->header)) {
            block->is_due = true;
            return JT_BLOCK_UNSETTLED;
        }
        *nmethod = block->nmethod;
        return block->nmethod->is_new && block->nmethod->replaces_code ? JT_BLOCK_UNSETTLED : kind;
    }
    return JT_BLOCK_OTHER;
}
