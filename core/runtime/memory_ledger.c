#include "core/runtime/memory_ledger.h"

#include "core/model/method.h"

/* Only the 64 largest stay in the JVM's table, so this many distinct ones take a very long life or a forged reply. */
#define MAX_LARGEST 100000

static void free_entry(void *data)
{
    JtLedgerEntry *entry = data;
    g_free(entry->key);
    g_free(entry->method);
    g_free(entry->compiler);
    g_clear_pointer(&entry->arenas, jt_table_unref);
    g_clear_pointer(&entry->phases, jt_table_unref);
    g_clear_pointer(&entry->row, jt_row_unref);
    g_array_unref(entry->recent);
    g_free(entry);
}

JtLedger *jt_ledger_new(void)
{
    JtLedger *ledger = g_new0(JtLedger, 1);
    ledger->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry);
    ledger->exact = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ledger->largest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ledger->running = g_ptr_array_new_with_free_func(g_free);
    return ledger;
}

void jt_ledger_free(JtLedger *ledger)
{
    g_hash_table_unref(ledger->entries);
    g_hash_table_unref(ledger->exact);
    g_hash_table_unref(ledger->largest);
    g_ptr_array_unref(ledger->running);
    g_free(ledger);
}

static char *bare_key(const JtLedgerEntry *entry)
{
    g_autofree char *name = jt_method_without_signature(entry->method);
    return g_strconcat(entry->compiler, " ", name, NULL);
}

static int smallest_first(const void *left, const void *right)
{
    const JtLedgerEntry *a = left;
    const JtLedgerEntry *b = right;
    return (a->peak > b->peak) - (a->peak < b->peak);
}

static void drop_smallest(JtLedger *ledger)
{
    g_autoptr(GList) entries = g_list_sort(g_hash_table_get_values(ledger->entries), smallest_first);
    const GList *link = entries;
    for (int i = 0; i < JT_LEDGER_MAX_ENTRIES / 4; i++, link = link->next) {
        const JtLedgerEntry *entry = link->data;
        g_autofree char *bare = bare_key(entry);
        g_hash_table_remove(ledger->exact, bare);
        g_hash_table_remove(ledger->entries, entry->key);
    }
    ledger->dropped = true;
}

static JtLedgerEntry *entry_for(JtLedger *ledger, const JtMemoryRecord *record)
{
    bool estimated = record->kind == JT_RECORD_ESTIMATE;
    g_autofree char *key = g_strconcat(estimated ? "~" : "", record->compiler, " ", record->method, NULL);
    JtLedgerEntry *entry = g_hash_table_lookup(ledger->entries, key);
    if (entry)
        return entry;
    if (g_hash_table_size(ledger->entries) >= JT_LEDGER_MAX_ENTRIES)
        drop_smallest(ledger);
    entry = g_new(JtLedgerEntry, 1);
    *entry = (JtLedgerEntry){
        .key = g_steal_pointer(&key),
        .method = g_strdup(record->method),
        .compiler = g_strdup(record->compiler),
        .estimated = estimated,
        .peak = -1,
        .nodes = NAN,
        .limit = NAN,
        .recent = g_array_sized_new(FALSE, FALSE, sizeof(JtPastCompile), 1),
    };
    g_hash_table_insert(ledger->entries, entry->key, entry);
    return entry;
}

static void touch(JtLedger *ledger, JtLedgerEntry *entry)
{
    g_clear_pointer(&entry->row, jt_row_unref);
    ledger->changes++;
}

static const char *known_result(const char *result)
{
    static const char *const results[] = {"ok", "err", "oom", "crash"};
    for (size_t i = 0; result && i < G_N_ELEMENTS(results); i++)
        if (g_str_equal(result, results[i]))
            return results[i];
    return NULL;
}

static bool is_new_compile(JtLedger *ledger, const JtLedgerEntry *entry, const JtMemoryRecord *record)
{
    const JtPastCompile *last = entry->recent->len ? jt_ledger_last(entry) : NULL;
    for (guint i = 0; record->kind == JT_RECORD_EVENT && !entry->from_events && i < entry->recent->len; i++)
        if (g_array_index(entry->recent, JtPastCompile, i).id == record->id)
            return false; /* a table told of it first */
    if (record->kind == JT_RECORD_EVENT)
        return true;
    if (entry->from_events && record->kind != JT_RECORD_LARGEST)
        return false;
    if (record->kind == JT_RECORD_ESTIMATE)
        return !last || last->id != record->id;
    if (record->kind == JT_RECORD_LATEST)
        return !last || last->time != record->time || entry->count != record->count;
    if (g_hash_table_size(ledger->largest) >= MAX_LARGEST)
        g_hash_table_remove_all(ledger->largest);
    return (g_hash_table_add(ledger->largest, g_strdup_printf("%.0f %.0f", record->id, record->total)) &&
            !entry->from_events) ||
           !last;
}

static void count_compile(JtLedgerEntry *entry, const JtMemoryRecord *record)
{
    JtPastCompile compile = {record->id, record->time, record->total, known_result(record->result)};
    guint place = entry->recent->len; /* JDK 25 lists by size */
    while (record->kind == JT_RECORD_LARGEST && place > 0 &&
           g_array_index(entry->recent, JtPastCompile, place - 1).time > compile.time)
        place--;
    if (place == entry->recent->len)
        entry->limit = record->limit;
    g_array_insert_val(entry->recent, place, compile);
    if (entry->recent->len > JT_LEDGER_RECENT)
        g_array_remove_index(entry->recent, 0);
    entry->count = isnan(record->count) ? entry->count + 1 : record->count;
    entry->hits += record->hit;
    entry->from_events |= record->kind == JT_RECORD_EVENT;
}

/* A second report of the last compile may know more of it. */
static bool update_last(JtLedgerEntry *entry, const JtMemoryRecord *record)
{
    JtPastCompile *last = (JtPastCompile *)jt_ledger_last(entry);
    if (record->kind == JT_RECORD_ESTIMATE)
        last->total = record->total;
    else if (!last->result && known_result(record->result) && last->total == record->total)
        last->result = known_result(record->result);
    else
        return false;
    return true;
}

static void keep_table(JtTable **slot, const JtTable *table, bool *changed)
{
    if (table && !*slot) {
        *slot = jt_table_ref(table);
        *changed = true;
    }
}

static bool update_peak(JtLedger *ledger, JtLedgerEntry *entry, const JtMemoryRecord *record)
{
    bool changed = record->total > entry->peak;
    if (changed) {
        entry->peak = record->total;
        entry->nodes = NAN;
        g_clear_pointer(&entry->arenas, jt_table_unref);
        g_clear_pointer(&entry->phases, jt_table_unref);
    }
    if (record->total < entry->peak)
        return false;
    changed |= isnan(entry->nodes) && !isnan(record->nodes);
    entry->nodes = isnan(entry->nodes) ? record->nodes : entry->nodes;
    keep_table(&entry->arenas, record->arenas, &changed);
    keep_table(&entry->phases, record->phases, &changed);
    if (changed && !entry->estimated) {
        char *bare = bare_key(entry);
        const double *known = g_hash_table_lookup(ledger->exact, bare);
        double peak = fmax(entry->peak, known ? *known : 0);
        g_hash_table_insert(ledger->exact, bare, g_memdup2(&peak, sizeof peak));
    }
    return changed;
}

void jt_ledger_add(const JtMemoryRecord *record, void *data)
{
    JtLedger *ledger = data;
    JtLedgerEntry *entry = entry_for(ledger, record);
    bool changed = is_new_compile(ledger, entry, record);
    if (changed && jt_ledger_is_superseded(ledger, entry)) { /* the exact row has the earlier compiles */
        g_array_set_size(entry->recent, 0);
        entry->count = 0;
        entry->peak = -1;
    }
    if (changed)
        count_compile(entry, record);
    else
        changed = update_last(entry, record);
    if (update_peak(ledger, entry, record) || changed)
        touch(ledger, entry);
    if (entry->estimated) {
        entry->running = true;
        g_ptr_array_add(ledger->running, g_strdup(entry->key));
    }
}

void jt_ledger_end_estimates(JtLedger *ledger)
{
    for (guint i = 0; i < ledger->running->len; i++) {
        JtLedgerEntry *entry = g_hash_table_lookup(ledger->entries, ledger->running->pdata[i]);
        if (entry) {
            entry->running = false;
            touch(ledger, entry);
        }
    }
    g_ptr_array_set_size(ledger->running, 0);
}

void jt_ledger_end_events(JtLedger *ledger)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, ledger->entries);
    for (void *entry = NULL; g_hash_table_iter_next(&entries, NULL, &entry);)
        ((JtLedgerEntry *)entry)->from_events = false;
}

bool jt_ledger_is_superseded(const JtLedger *ledger, const JtLedgerEntry *entry)
{
    /* Faults also count what a compile takes outside its arenas, and what it frees and takes again. */
    const double tolerance = 0.5;
    if (!entry->estimated || entry->running)
        return false;
    g_autofree char *bare = bare_key(entry);
    const double *exact = g_hash_table_lookup(ledger->exact, bare);
    return exact && *exact >= entry->peak * tolerance;
}
