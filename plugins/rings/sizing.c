#include "plugins/rings/sizing.h"

#include "plugins/rings/pane.h"

#include <string.h>

/* Rings that share a knob, or without one a name up to its number, are one ring a thread, and are sized together. */
typedef struct {
    double needed;
    double entry_bytes; /* summed over the rings */
} Group;

static char *name_group(const JtRow *row)
{
    if (row->cells[KNOB].text)
        return g_strconcat("knob ", row->cells[KNOB].text, NULL);
    const char *name = jt_row_name(row);
    size_t length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    return g_strdup_printf("name %.*s", (int)length, name);
}

/* NULL for a ring that cannot be sized. */
static Group *group_of(GHashTable *groups, const JtRow *row)
{
    if (jt_ring_row_is_queue(row) || jt_ring_row_is_the_jvms(row) || isnan(row->cells[RATE].number))
        return NULL;
    g_autofree char *name = name_group(row);
    Group *group = g_hash_table_lookup(groups, name);
    if (!group) {
        group = g_new0(Group, 1);
        g_hash_table_insert(groups, g_steal_pointer(&name), group);
    }
    return group;
}

static double entries_needed(const JtRow *row, double wanted)
{
    double entries = row->cells[RATE].number * wanted;
    double parts = row->cells[PARTS].number;
    if (!(parts > 1))
        return ceil(entries);
    return ceil(entries / (parts - 1)) * parts; /* the part being filled has just lost its old entries */
}

void jt_rings_size_for(JtTable *table, double wanted)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < table->rows->len; i++) {
        const JtRow *row = jt_table_row(table, i);
        Group *group = group_of(groups, row);
        if (!group)
            continue;
        group->needed = fmax(group->needed, entries_needed(row, wanted));
        group->entry_bytes += row->cells[MEMORY].number / row->cells[CAPACITY].number;
    }
    for (guint i = 0; i < table->rows->len; i++) {
        JtRow *row = table->rows->pdata[i];
        const Group *group = group_of(groups, row);
        jt_row_set(row, WANTED, group ? wanted : NAN);
        jt_row_set(row, NEEDED, group ? group->needed : NAN);
        jt_row_set(row, NEEDED_MEMORY, group ? round(group->needed * group->entry_bytes) : NAN);
    }
}
