#include "core/runtime/hotspot/memory/code_map.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/memory/heap_blocks.h"
#include "core/runtime/hotspot/origins/origins.h"

#define MOST_BLOCKS (1 << 20)
#define MOST_NAME_BYTES (128 << 20)
#define C2_TIER 4
#define NAMES_A_SECOND 60
/* A bit for each hash of a method and a tier. They are cleared when this share is set, or all would look familiar. */
#define FAMILIAR_BITS (1 << 20)
#define MOST_FAMILIAR (FAMILIAR_BITS / 8)

/* A block can be freed and taken again with the same bounds, which only its header shows. Each group of blocks is read
 * in turn, at its own pace. */
typedef enum { LIKELY_TO_CHANGE, C2_CODE, THE_REST, WAITING_FOR_A_NAME, GROUP_COUNT } Group;

static const double blocks_a_second[GROUP_COUNT] = {[LIKELY_TO_CHANGE] = 200, [C2_CODE] = 50, [THE_REST] = 50};

typedef struct {
    guint heap, block;
} Place;

typedef struct {
    const JtHeapBlocks *heap;
    JtBlock *block;
} Find;

struct JtCodeMap {
    const JtVm *vm;
    JtPeeker *peeker;
    JtHeapBlocks heaps[JT_MOST_CODE_HEAPS];
    Place next_turns[GROUP_COUNT];
    GPtrArray *changes;
    guint32 newest_id;
    size_t name_bytes;
    guint8 *familiar;
    guint familiar_count;
    double spare_names; /* how many more this update may read that are not urgent */
};

JtCodeMap *jt_code_map_new(const JtVm *vm, JtPeeker *peeker)
{
    JtCodeMap *map = g_new(JtCodeMap, 1);
    *map =
        (JtCodeMap){.vm = vm, .peeker = peeker, .changes = g_ptr_array_new(), .familiar = g_malloc0(FAMILIAR_BITS / 8)};
    return map;
}

static void free_nmethod(JtCodeMap *map, JtNmethod *nmethod)
{
    if (!nmethod)
        return;
    if (nmethod->method.name)
        map->name_bytes -= strlen(nmethod->method.name);
    jt_java_method_clear(&nmethod->method);
    if (nmethod->guest) {
        map->name_bytes -= strlen(nmethod->guest->name);
        g_free(nmethod->guest->name);
        g_free(nmethod->guest);
    }
    g_free(nmethod);
}

void jt_code_map_free(JtCodeMap *map)
{
    for (JtHeapBlocks *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++) {
        for (guint i = 0; i < heap->count; i++)
            free_nmethod(map, heap->blocks[i].nmethod);
        g_free(heap->blocks);
    }
    g_ptr_array_unref(map->changes);
    g_free(map->familiar);
    g_free(map);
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
        count += map->heaps[i].count;
    return count;
}

static bool update_bounds(JtCodeMap *map, JtMapEffort effort)
{
    JtVmCodeHeaps now;
    if (!jt_vm_code_heaps_read(map->vm, map->peeker, &now) || !are_the_same_heaps(map, &now))
        return false;
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    bool is_read = true;
    for (guint i = 0; i < now.count && is_read; i++) {
        JtHeapBlocks *heap = &map->heaps[i];
        bool has_changed = now.heaps[i].used != heap->figures.used || now.heaps[i].segments != heap->figures.segments;
        guint room = MOST_BLOCKS - (count_blocks(map) - heap->count);
        if (has_changed || effort >= JT_CHECK_CHANGES)
            is_read = jt_heap_blocks_update(heap, map->peeker, &now.heaps[i], room, gone);
    }
    for (guint i = 0; i < gone->len; i++)
        free_nmethod(map, gone->pdata[i]);
    return is_read;
}

/* Makes up to `turns` blocks of a group due, going on from where the last call stopped. */
static void give_turns(JtCodeMap *map, Group group, double turns)
{
    Place *place = &map->next_turns[group];
    for (guint left = count_blocks(map); left > 0 && turns > 0; left--) {
        while (place->block >= map->heaps[place->heap].count)
            *place = (Place){.heap = (place->heap + 1) % JT_MOST_CODE_HEAPS};
        JtBlock *block = &map->heaps[place->heap].blocks[place->block++];
        if (block->group == group && !block->is_due) {
            block->is_due = true;
            turns--;
        }
    }
}

static JtBlockKind read_header(const JtCodeMap *map, Find find, JtNmethodHeader *header)
{
    JtAddressRange range = jt_heap_blocks_range(find.heap, find.block);
    return jt_block_read(map->vm, map->peeker, range, find.heap->figures.segment_shift, header);
}

static bool is_same_compile(const JtNmethodHeader *left, const JtNmethodHeader *right)
{
    return left->id == right->id && left->method == right->method;
}

static bool still_holds_its_nmethod(const JtCodeMap *map, Find find)
{
    JtNmethodHeader header;
    return read_header(map, find, &header) == JT_BLOCK_NMETHOD &&
           is_same_compile(&header, &find.block->nmethod->header);
}

static Group group_of(const JtBlock *block)
{
    if (block->kind == JT_BLOCK_OTHER)
        return THE_REST;
    if (block->nmethod && !block->nmethod->method.name)
        return WAITING_FOR_A_NAME;
    if (!block->nmethod || !block->nmethod->header.in_use)
        return LIKELY_TO_CHANGE;
    return block->nmethod->header.tier == C2_TIER ? C2_CODE : THE_REST;
}

/* Returns whether code of that method's address and tier may have been seen before. */
static bool make_familiar(JtCodeMap *map, const JtNmethodHeader *header)
{
    if (map->familiar_count == MOST_FAMILIAR) {
        memset(map->familiar, 0, FAMILIAR_BITS / 8);
        map->familiar_count = 0;
    }
    guint64 hash = jt_hash_mix(jt_hash_mix(0, header->method), header->tier) % FAMILIAR_BITS;
    guint8 bit = (guint8)(1U << hash % 8);
    bool was_familiar = map->familiar[hash / 8] & bit;
    map->familiar[hash / 8] |= bit;
    map->familiar_count += !was_familiar;
    return was_familiar;
}

/* Returns whether the method of its code is to be read now. */
static bool read_block(JtCodeMap *map, Find find)
{
    JtBlock *block = find.block;
    JtNmethodHeader header;
    block->kind = (guint8)read_header(map, find, &header);
    block->is_due = block->kind == JT_BLOCK_UNSETTLED;
    bool is_code = block->kind == JT_BLOCK_NMETHOD;
    if (block->nmethod && !(is_code && is_same_compile(&header, &block->nmethod->header))) {
        block->held_code = true;
        free_nmethod(map, g_steal_pointer(&block->nmethod));
    }
    if (!is_code)
        return false;

    bool is_urgent = false;
    if (block->nmethod) {
        is_urgent = header.tier == C2_TIER && header.in_use != block->nmethod->header.in_use;
        block->nmethod->was_waiting = !block->nmethod->method.name;
    } else {
        is_urgent = make_familiar(map, &header);
        block->nmethod = g_new(JtNmethod, 1);
        *block->nmethod = (JtNmethod){.replaces_code = block->held_code};
    }
    block->nmethod->header = header;
    map->newest_id = MAX(map->newest_id, header.id);
    if (is_urgent || block->nmethod->method.name)
        return is_urgent;
    return map->spare_names-- > 0;
}

static void read_call_target(JtCodeMap *map, Find find)
{
    JtNmethod *nmethod = find.block->nmethod;
    JtAddress blob = jt_heap_blocks_range(find.heap, find.block).start + map->vm->layout.block.size;
    JtGuestCode code;
    if (nmethod->header.tier != C2_TIER || !jt_guest_code_read(map->vm, map->peeker, blob, &code))
        return;
    nmethod->guest = g_memdup2(&code, sizeof code);
    map->name_bytes += strlen(code.name);
}

static void read_method(JtCodeMap *map, Find find)
{
    JtNmethod *nmethod = find.block->nmethod;
    JtAddress method = nmethod->header.method;
    nmethod->standing = jt_standing_read(map->vm, map->peeker, method);
    if (nmethod->method.name || map->name_bytes >= MOST_NAME_BYTES)
        return;
    nmethod->is_new = jt_java_method_read(map->vm, map->peeker, method, &nmethod->method);
    if (!nmethod->is_new)
        return;
    map->name_bytes += strlen(nmethod->method.name);
    if (jt_is_guest_root(nmethod->method.name))
        read_call_target(map, find);
}

/* The Finds whose methods are to be read. */
static GArray *read_due_headers(JtCodeMap *map)
{
    GArray *finds = g_array_new(FALSE, FALSE, sizeof(Find));
    jt_peeker_forget(map->peeker);
    for (const JtHeapBlocks *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++) {
        for (guint i = 0; i < heap->count; i++) {
            Find find = {.heap = heap, .block = &heap->blocks[i]};
            if (!find.block->is_due || jt_peeker_has_expired(map->peeker))
                continue;
            if (read_block(map, find))
                g_array_append_val(finds, find);
            find.block->group = (guint8)group_of(find.block);
        }
    }
    return finds;
}

/* Code is freed before its class is. So what was read of a method between two sightings of its code is right. */
static void read_due_blocks(JtCodeMap *map)
{
    g_autoptr(GArray) finds = read_due_headers(map);
    jt_peeker_forget(map->peeker);
    for (guint i = 0; i < finds->len; i++)
        read_method(map, g_array_index(finds, Find, i));

    jt_peeker_forget(map->peeker);
    for (guint i = 0; i < finds->len; i++) {
        Find find = g_array_index(finds, Find, i);
        JtBlock *block = find.block;
        if (block->nmethod->method.name && still_holds_its_nmethod(map, find)) {
            g_ptr_array_add(map->changes, block->nmethod);
        } else {
            free_nmethod(map, g_steal_pointer(&block->nmethod));
            block->kind = JT_BLOCK_UNSETTLED;
        }
        block->group = (guint8)group_of(block);
    }
}

static int by_compile_id(const void *left, const void *right)
{
    guint32 a = (*(const JtNmethod *const *)left)->header.id;
    guint32 b = (*(const JtNmethod *const *)right)->header.id;
    return (a > b) - (a < b);
}

static double count_turns(Group group, JtMapEffort effort, double seconds)
{
    if (effort == JT_CHECK_ALL)
        return INFINITY;
    if (group == WAITING_FOR_A_NAME)
        return effort == JT_CHECK_CHANGES ? INFINITY : NAMES_A_SECOND * seconds;
    return effort > JT_CHECK_C2_CODE || group == C2_CODE ? blocks_a_second[group] * seconds : 0;
}

bool jt_code_map_update(JtCodeMap *map, JtMapEffort effort, double seconds)
{
    for (guint i = 0; i < map->changes->len; i++)
        ((JtNmethod *)map->changes->pdata[i])->is_new = false;
    g_ptr_array_set_size(map->changes, 0);
    if (!update_bounds(map, effort))
        return false;
    for (Group group = 0; group < GROUP_COUNT; group++)
        give_turns(map, group, count_turns(group, effort, seconds));
    map->spare_names = count_turns(WAITING_FOR_A_NAME, effort, seconds);
    read_due_blocks(map);
    g_ptr_array_sort(map->changes, by_compile_id);
    return !jt_peeker_has_expired(map->peeker);
}

const GPtrArray *jt_code_map_changes(const JtCodeMap *map)
{
    return map->changes;
}

guint32 jt_code_map_newest_id(const JtCodeMap *map)
{
    return map->newest_id;
}

GPtrArray *jt_code_map_list(const JtCodeMap *map)
{
    GPtrArray *list = g_ptr_array_new();
    for (const JtHeapBlocks *heap = map->heaps; heap < map->heaps + JT_MOST_CODE_HEAPS; heap++)
        for (guint i = 0; i < heap->count; i++)
            if (heap->blocks[i].nmethod && heap->blocks[i].nmethod->method.name)
                g_ptr_array_add(list, heap->blocks[i].nmethod);
    return list;
}

static Find find_block(JtCodeMap *map, JtAddress address)
{
    Find find = {0};
    for (int i = 0; i < JT_MOST_CODE_HEAPS && !find.block; i++)
        find = (Find){.heap = &map->heaps[i], .block = jt_heap_blocks_find(&map->heaps[i], address)};
    return find;
}

JtBlockKind jt_code_map_find(JtCodeMap *map, JtAddress address, const JtNmethod **nmethod)
{
    Find find = find_block(map, address);
    if (!find.block)
        return JT_BLOCK_OTHER;
    JtNmethodHeader header;
    if (find.block->kind == JT_BLOCK_OTHER && read_header(map, find, &header) == JT_BLOCK_OTHER)
        return JT_BLOCK_OTHER;
    const JtNmethod *known = find.block->nmethod;
    if (!known || !known->method.name || !still_holds_its_nmethod(map, find)) {
        find.block->is_due = true;
        return JT_BLOCK_UNSETTLED;
    }
    *nmethod = known;
    return known->is_new && known->replaces_code ? JT_BLOCK_UNSETTLED : JT_BLOCK_NMETHOD;
}

bool jt_code_map_has_method_at(JtCodeMap *map, JtAddress address)
{
    Find find = find_block(map, address);
    return find.block && find.block->kind != JT_BLOCK_OTHER;
}
