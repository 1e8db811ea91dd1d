/* Two threads share something, with or without a lock, to show that ThreadSanitizer tells the two apart.
 * Usage: planted number|array|table|row locked|unlocked */
#include "core/model/table.h"
#include "core/os/lock.h"

#include <stdatomic.h>

static const JtColumn columns[] = {{.id = "count", .title = "COUNT", .unit = JT_COUNT}};
static const JtSchema schema = {.id = "planted", JT_COLUMNS(columns)};

static struct {
    const char *what;
    bool locked;
    GMutex mutex;
    int number;
    GPtrArray *array;
    GHashTable *table;
    JtRow *row;
    atomic_bool first_is_done; /* only used relaxed, so that it orders nothing */
} shared;

static void change(void)
{
    if (g_str_equal(shared.what, "number"))
        shared.number++;
    if (g_str_equal(shared.what, "array"))
        g_ptr_array_add(shared.array, &shared);
    if (g_str_equal(shared.what, "table"))
        g_hash_table_add(shared.table, &shared);
    if (g_str_equal(shared.what, "row")) {
        g_autoptr(JtRow) row = jt_row_ref(shared.row);
        jt_row_set(row, 0, 1);
    }
}

static void take_turn(void)
{
    if (shared.locked) {
        JT_LOCK(&shared.mutex);
        change();
    } else {
        change();
    }
}

static void *go_first(G_GNUC_UNUSED void *data)
{
    take_turn();
    atomic_store_explicit(&shared.first_is_done, true, memory_order_relaxed);
    return NULL;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    shared.what = arguments[1];
    shared.locked = g_str_equal(arguments[2], "locked");
    shared.array = g_ptr_array_sized_new(2);
    shared.table = g_hash_table_new(NULL, NULL);
    shared.row = jt_row_new(&schema, "row");
    GThread *first = g_thread_new("first", go_first, NULL);
    while (!atomic_load_explicit(&shared.first_is_done, memory_order_relaxed))
        g_thread_yield();
    take_turn();
    g_thread_join(first);
    return 0;
}
