#include "core/runtime/metrics/lists.h"

#include "core/metrics/rows.h"
#include "core/model/text.h"

#define LONGEST_NAME 200
/* A saver's serial is a double, which holds so many bits exactly. */
#define SERIAL_BITS 52

typedef void (*AddRow)(const JtMapping *mapping, const JtMappedRow *row, void *list);

static bool is_outdone(const JtMapping *mapping, const GPtrArray *all, const JtMetricPage *page)
{
    for (guint i = 0; mapping->unless && i < all->len; i++) {
        const JtMapping *other = all->pdata[i];
        if (other == mapping || other->kind != mapping->kind || !g_str_equal(other->name, mapping->unless))
            continue;
        g_autoptr(GArray) rows = jt_mapping_rows(other, page, NULL);
        return rows->len > 0;
    }
    return false;
}

static bool add_rows(const JtMetricPage *page, const JtMappings *mappings, JtMappingKind kind, AddRow add, void *list)
{
    const GPtrArray *all = jt_mappings_list(mappings);
    bool left_out = false;
    for (guint i = 0; i < all->len; i++) {
        const JtMapping *mapping = all->pdata[i];
        if (mapping->kind != kind || is_outdone(mapping, all, page))
            continue;
        g_autoptr(GArray) rows = jt_mapping_rows(mapping, page, &left_out);
        for (guint k = 0; k < rows->len; k++)
            add(mapping, &g_array_index(rows, JtMappedRow, k), list);
    }
    return !left_out;
}

static char *cut_name(const char *text, size_t length)
{
    return g_utf8_make_valid(text, (gssize)MIN(length, LONGEST_NAME));
}

/* "executor orders" */
static char *name_of(const JtMapping *mapping, const JtMappedRow *row)
{
    g_autofree char *name = g_strjoin(" ", mapping->name, *row->label_values ? row->label_values : NULL, NULL);
    return cut_name(name, strlen(name));
}

static char *key_of(const JtMapping *mapping, const JtMappedRow *row)
{
    return g_strconcat(mapping->name, "=", row->key, NULL);
}

/* As attaching names it. A pool is "CodeHeap 'profiled nmethods'", or "CodeCache" where that is not divided. */
static char *name_heap(const char *pool)
{
    const char *quoted = jt_after(pool, "CodeHeap '");
    if (quoted)
        return cut_name(quoted, strcspn(quoted, "'"));
    if (!*pool || g_str_equal(pool, "CodeCache") || g_str_equal(pool, "Code Cache"))
        return g_strdup(JT_WHOLE_CODE_CACHE);
    return cut_name(pool, strlen(pool));
}

typedef struct {
    GArray *list;
    GHashTable *names; /* borrowed from the list */
} Heaps;

static void add_heap(G_GNUC_UNUSED const JtMapping *mapping, const JtMappedRow *row, void *list)
{
    const Heaps *heaps = list;
    g_autofree char *name = name_heap(row->label_values);
    if (g_hash_table_contains(heaps->names, name))
        return;
    double size = row->values[JT_FIELD_CAPACITY];
    JtCodeHeap heap = {
        .name = g_steal_pointer(&name),
        .size = size > 0 && isfinite(size) ? size : NAN,
        .used = row->values[JT_FIELD_USED],
        .most_used = NAN,
    };
    heap.free = heap.size >= heap.used ? heap.size - heap.used : NAN;
    g_array_append_val(heaps->list, heap);
    g_hash_table_add(heaps->names, heap.name);
}

static void clear_heap(void *data)
{
    const JtCodeHeap *heap = data;
    g_free(heap->name);
}

GArray *jt_page_heaps_new(void)
{
    GArray *heaps = g_array_new(FALSE, FALSE, sizeof(JtCodeHeap));
    g_array_set_clear_func(heaps, clear_heap);
    return heaps;
}

bool jt_page_add_heaps(const JtMetricPage *page, const JtMappings *mappings, GArray *heaps)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    return add_rows(page, mappings, JT_MAPS_CODE_HEAP, add_heap, &(Heaps){.list = heaps, .names = names});
}

/* NAN for a queue without a bound, which says so with a huge number, an infinite one, -1 or 0. */
static double capacity_of(const JtMapping *mapping, const JtMappedRow *row)
{
    double capacity = row->values[JT_FIELD_CAPACITY];
    if (isnan(capacity))
        capacity = row->values[JT_FIELD_USED] + row->values[JT_FIELD_FREE];
    double bound = mapping->overwrites ? INFINITY : JT_UNBOUNDED;
    return capacity > 0 && capacity < bound ? capacity : NAN;
}

typedef struct {
    JtRings *answer;
    const char *route;
} Rings;

static void add_ring(const JtMapping *mapping, const JtMappedRow *row, void *list)
{
    const Rings *rings = list;
    g_autofree char *key = key_of(mapping, row);
    g_autofree char *name = name_of(mapping, row);
    JtRing *ring =
        jt_rings_add(rings->answer, rings->route, key, name, mapping->overwrites ? JT_OVERWRITE_RING : JT_QUEUE);
    ring->capacity = capacity_of(mapping, row);
    ring->used = row->values[JT_FIELD_USED];
    if (isnan(ring->used) && ring->capacity >= row->values[JT_FIELD_FREE])
        ring->used = ring->capacity - row->values[JT_FIELD_FREE];
    ring->written = row->values[JT_FIELD_WRITTEN];
    ring->lost = row->values[JT_FIELD_LOST];
    if (mapping->overwrites)
        ring->laps = floor(ring->written / ring->capacity);
}

bool jt_page_add_rings(const JtMetricPage *page, const JtMappings *mappings, const char *route, JtRings *rings)
{
    return add_rows(page, mappings, JT_MAPS_RING, add_ring, &(Rings){.answer = rings, .route = route});
}

typedef struct {
    GArray *list;
    GStringChunk *names;
} Savers;

static void add_saver(const JtMapping *mapping, const JtMappedRow *row, void *list)
{
    const Savers *savers = list;
    g_autofree char *key = key_of(mapping, row);
    g_autofree char *name = name_of(mapping, row);
    JtSaver saver = {
        .serial = (double)(jt_text_hash(key, strlen(key)) >> (64 - SERIAL_BITS)),
        .name = g_string_chunk_insert(savers->names, name),
        .is_live = true,
        .counts =
            {
                .wakeups = row->values[JT_FIELD_WAKEUPS],
                .writes = row->values[JT_FIELD_WRITES],
                .skipped_writes = row->values[JT_FIELD_SKIPPED],
                .failed_writes = row->values[JT_FIELD_FAILED],
                .bytes_written = row->values[JT_FIELD_BYTES],
                .hot_spikes = NAN,
                .notifications = NAN,
                .queries = NAN,
                .work = NAN,
                .sleep = NAN,
            },
        .waits = NAN,
        .period = NAN,
    };
    g_array_append_val(savers->list, saver);
}

bool jt_page_add_savers(const JtMetricPage *page, const JtMappings *mappings, GStringChunk *names, GArray *savers)
{
    return add_rows(page, mappings, JT_MAPS_SAVER, add_saver, &(Savers){.list = savers, .names = names});
}
