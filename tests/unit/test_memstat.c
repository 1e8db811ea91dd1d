#include "core/runtime/hotspot/compile_memory/reader.h"
#include "core/runtime/memory_ledger.h"
#include "tests/unit/unit.h"

#define HEADINGS_23 "total NA RA result #nodes limit time type #rc thread method\n"

static const JtLedgerEntry *feed(JtLedger *ledger, const char *text, const char *key)
{
    g_auto(JtMemoryReader) reader;
    jt_memory_reader_init(&reader, jt_ledger_add, ledger);
    jt_memory_reader_text(&reader, text);
    return g_hash_table_lookup(ledger->entries, key);
}

static double arena(const JtLedgerEntry *entry, const char *name)
{
    return jt_row_number(jt_table_find(entry->arenas, name), JT_ARENA_BYTES);
}

TEST(all_four_layouts_read_twice_count_once)
{
    const struct {
        const char *file, *key;
        double peak, nodes, resource, count;
    } cases[] = {
        {"hotspot/memory-22.txt", "c1 Hog::hog([J)J", 29222064, NAN, 28869408, 3},
        {"hotspot/memory-23.txt", "c2 Hog::hog([J)J", 287153536, 9941, 154832080, 1},
        {"hotspot/memory-24.txt", "c2 Hog::hog([J)J", 287448368, 9917, 154864808, 1},
        {"hotspot/memory-25.txt", "c1 Hog::hog([J)J", 30172968, NAN, 29754856, 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JtLedger) ledger = jt_ledger_new();
        g_autofree char *text = read_fixture(cases[i].file);
        feed(ledger, text, "");
        guint64 changes = ledger->changes;
        const JtLedgerEntry *entry = feed(ledger, text, cases[i].key);
        assert_int_equal(ledger->changes, changes);
        assert_number(entry->peak, cases[i].peak);
        assert_number(entry->nodes, cases[i].nodes);
        assert_number(arena(entry, "resource"), cases[i].resource);
        assert_number(entry->count, cases[i].count);
    }
}

TEST(the_peak_stays_when_the_jvm_overwrites_its_row)
{
    g_autoptr(JtLedger) ledger = jt_ledger_new();
    feed(ledger, HEADINGS_23 "9000 5000 3000 err 77 - 2.0 c2 1 0x00007f1 a/B::c(()V) \n", "");
    const JtLedgerEntry *entry =
        feed(ledger, HEADINGS_23 "4K 1K 1K oom 9 20480K 3.0 c2 1933 0x00007f1 a/B::c(()V)\n", "c2 a.B::c()V");
    assert_true(entry->peak == 9000 && entry->nodes == 77 && entry->count == 1933 && entry->hits == 1);
    assert_true(jt_ledger_last(entry)->total == 4096 && entry->limit == 20 * MIB && arena(entry, "other") == 1000);
}

TEST(a_row_cut_anywhere_is_whole_or_absent)
{
    const char *text = HEADINGS_23 "9000 5000 3000 ok 77 - 2.0 c2 1 0x00007f1 a/B::with blanks((I)La/C;)";
    for (size_t length = 0; length <= strlen(text); length++) {
        g_autoptr(JtLedger) ledger = jt_ledger_new();
        g_autofree char *cut = g_strndup(text, length);
        const JtLedgerEntry *entry = feed(ledger, cut, "c2 a.B::with blanks(I)La/C;");
        assert_int_equal(g_hash_table_size(ledger->entries), length == strlen(text));
        assert_int_equal(entry != NULL, length == strlen(text));
    }
}

TEST(an_estimate_gives_way_to_the_jvms_figure)
{
    g_autoptr(JtLedger) ledger = jt_ledger_new();
    JtMemoryRecord estimate = jt_memory_record(JT_RECORD_ESTIMATE);
    estimate.method = (char *)"a.B::c";
    estimate.compiler = (char *)"c2";
    estimate.total = 8000;
    jt_ledger_add(&estimate, ledger);
    const JtLedgerEntry *entry = feed(ledger, HEADINGS_23 "900 0 0 ok 7 - 1.0 c2 1 0x1 a/B::c(()V)\n", "~c2 a.B::c");
    jt_ledger_end_estimates(ledger);
    assert_false(jt_ledger_is_superseded(ledger, entry));
    feed(ledger, HEADINGS_23 "9000 0 0 ok 7 - 2.0 c2 2 0x1 a/B::c(()V)\n", "");
    assert_true(jt_ledger_is_superseded(ledger, entry));
}

TEST(names_that_never_repeat_are_bounded_and_the_largest_stay)
{
    g_autoptr(JtLedger) ledger = jt_ledger_new();
    for (int i = 0; i < JT_LEDGER_MAX_ENTRIES * 3 / 2; i++) {
        g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
        record.method = g_strdup_printf("a.B::m%d", i);
        record.compiler = g_strdup("c2");
        record.total = i ? 1000 : 1e9;
        jt_ledger_add(&record, ledger);
    }
    assert_true(ledger->dropped && g_hash_table_size(ledger->entries) <= JT_LEDGER_MAX_ENTRIES);
    assert_true(g_hash_table_size(ledger->exact) <= JT_LEDGER_MAX_ENTRIES);
    assert_true(g_hash_table_contains(ledger->entries, "c2 a.B::m0"));
}

RUN(T(all_four_layouts_read_twice_count_once), T(the_peak_stays_when_the_jvm_overwrites_its_row),
    T(a_row_cut_anywhere_is_whole_or_absent), T(an_estimate_gives_way_to_the_jvms_figure),
    T(names_that_never_repeat_are_bounded_and_the_largest_stay))
