#include "core/runtime/rings.h"

static const JtWord part_words[] = {{JT_PART_FILLING, JT_STYLE_ACCENT}, {0}};

static const JtColumn part_columns[] = {
    [JT_PART_NUMBER] = {"part", "PART", JT_ID, .keep = 9, .help = "Its place in the ring"},
    [JT_PART_EPOCH] = {"epoch", "EPOCH", JT_ID, .keep = 9, .help = "Raised each time that it is reused"},
    [JT_PART_STATE] = {"state", "STATE", JT_TEXT, .keep = 9, .words = part_words, .help = "filling or full"},
};

const JtSchema jt_part_schema = {
    .id = "parts",
    .help = "Its parts, or the 64 entered last",
    JT_COLUMNS(part_columns),
    .name = JT_PART_STATE,
    .sort = JT_PART_NUMBER,
    .reverse = true,
};

static const JtColumn thread_columns[] = {
    [JT_RING_THREAD_LOOKUPS] = {"lookups", "RACES", JT_COUNT, .keep = 9,
                                .help = "Races whose earlier access was this thread's"},
    [JT_RING_THREAD_LOST] = {"lost", "LOST", JT_COUNT, .keep = 9, .bar = true, .help = "Those with no stack"},
    [JT_RING_THREAD_NAME] = {"thread", "THREAD", JT_TEXT, .keep = 9, .help = "The thread whose history was searched"},
};

const JtSchema jt_ring_thread_schema = {
    .id = "threads",
    .help = "By the thread whose history was searched",
    JT_COLUMNS(thread_columns),
    .name = JT_RING_THREAD_NAME,
    .sort = JT_RING_THREAD_LOST,
};

static void clear_ring(void *data)
{
    JtRing *ring = data;
    g_free(ring->key);
    g_free(ring->name);
    g_clear_pointer(&ring->details, jt_table_unref);
}

void jt_rings_init(JtRings *rings)
{
    *rings = (JtRings){.basis.exact = true, .list = g_array_new(FALSE, FALSE, sizeof(JtRing))};
    g_array_set_clear_func(rings->list, clear_ring);
}

void jt_rings_clear(JtRings *rings)
{
    g_clear_pointer(&rings->list, g_array_unref);
    g_clear_error(&rings->failure);
}

JtRing *jt_rings_add(JtRings *rings, const char *route, const char *key, const char *name, JtRingKind kind)
{
    JtRing ring = {
        .route = route,
        .key = g_strdup(key),
        .name = g_strdup(name),
        .kind = kind,
        .capacity = NAN,
        .used = NAN,
        .high_water = NAN,
        .written = NAN,
        .rate = NAN,
        .laps = NAN,
        .lookups = NAN,
        .lost = NAN,
        .parts = NAN,
        .memory = NAN,
    };
    if (!rings->basis.route)
        rings->basis.route = route;
    g_array_append_val(rings->list, ring);
    return &g_array_index(rings->list, JtRing, rings->list->len - 1);
}
