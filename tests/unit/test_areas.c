/* Where a JVM's RSS is: its mappings, the division between two measurements, and Native Memory Tracking's text. */
#include "core/runtime/hotspot/usage/division.h"
#include "core/runtime/hotspot/usage/nmt.h"
#include "tests/unit/unit.h"

#define MAPPING(range, access, name, rss) range " " access " 00000000 00:00 0    " name "\nRss:  " #rss " kB\n"

static JtMappedAreas measure(const char *text, JtLandmarks landmarks)
{
    FILE *smaps = fmemopen((void *)text, strlen(text), "r");
    g_autoptr(GArray) mappings = jt_memory_mappings_parse(smaps, NULL);
    fclose(smaps);
    assert_non_null(mappings);
    return jt_areas_measure(mappings, &landmarks);
}

TEST(mappings_are_sorted_by_their_look)
{
    /* clang-format off */
    const char *smaps =
        MAPPING("4b000000-4be00000", "rw-p", "/jdk/lib/server/classes.jsa", 12288)
        MAPPING("4be00000-4c000000", "---p", "", 0)
        MAPPING("4c000000-4c100000", "rw-p", "", 1024)
        MAPPING("4c100000-8c000000", "---p", "", 0)
        MAPPING("fc000000-fe000000", "rw-p", "", 20480)
        MAPPING("fe000000-100000000", "---p", "", 0)
        MAPPING("7f0000000000-7f0000300000", "rwxp", "", 2048)
        MAPPING("7f0000400000-7f0000404000", "---p", "", 0)
        MAPPING("7f0000404000-7f0000500000", "rw-p", "", 512)
        MAPPING("7f0003ff0000-7f0004000000", "---p", "", 0)
        MAPPING("7f0004000000-7f0004400000", "rw-p", "", 4096);
    /* clang-format on */
    JtMappedAreas areas = measure(smaps, (JtLandmarks){.heap_size = 64 * MIB});
    assert_number(areas.heap, 20 * MIB);
    assert_number(areas.archive, 12 * MIB);
    assert_number(areas.code, 2 * MIB);
    assert_number(areas.stacks, 0.5 * MIB);
    assert_number(areas.total, 39.5 * MIB);
    assert_number(measure(smaps, (JtLandmarks){.heap_size = NAN}).heap, NAN);
}

TEST(a_heap_that_two_ranges_fit_is_unknown)
{
    const char *one = MAPPING("7f0000000000-7f0040000000", "rw-p", "", 1024);
    g_autofree char *two = g_strconcat(one, MAPPING("7f1000000000-7f1040000000", "rw-p", "", 2048), NULL);
    assert_number(measure(one, (JtLandmarks){.heap_size = 1024 * MIB}).heap, MIB);
    assert_number(measure(two, (JtLandmarks){.heap_size = 1024 * MIB}).heap, NAN);
    assert_number(measure(two, (JtLandmarks){.heap = {0x7f1000000000, 0x7f1040000000}}).heap, 2 * MIB);
}

TEST(a_buffer_that_the_kernel_has_joined_to_a_stack_is_no_stack)
{
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(JtAddressRange));
    g_array_append_vals(stacks, &(JtAddressRange){0x7f0000100000, 0x7f0000200000}, 1);
    const char *smaps = MAPPING("7f0000100000-7f0000600000", "rw-p", "", 4196);
    assert_number(measure(smaps, (JtLandmarks){.stacks = stacks}).stacks, 100 * 1024);
}

TEST(a_page_that_zgc_maps_twice_counts_once)
{
    /* clang-format off */
    const char *smaps =
        MAPPING("40000000000-40000400000", "rw-s", "/memfd:java_heap (deleted)", 4096) "Pss: 2048 kB\nPss_Dirty: 1 kB\n"
        MAPPING("80000000000-80000400000", "rw-s", "/memfd:java_heap (deleted)", 4096) "Pss: 2048 kB\n";
    /* clang-format on */
    JtMappedAreas areas = measure(smaps, (JtLandmarks){0});
    assert_number(areas.heap, 4 * MIB);
    assert_number(areas.total, 4 * MIB);
    assert_number(areas.repeats, 4 * MIB);
}

TEST(a_mapping_that_is_listed_again_counts_once)
{
    const char *smaps = MAPPING("1000-2000", "rw-p", "", 4) MAPPING("1000-3000", "rw-p", "", 8);
    assert_number(measure(smaps, (JtLandmarks){0}).total, 8192);
}

/* A JVM with a heap of 1000M at most, whose mappings take 0.1 s to measure. Sizes are in megabytes. */
typedef struct {
    double seconds, heap, native, compiling;
} Moment;

typedef struct {
    JtDivision division;
    JtAreaUse areas[JT_AREAS];
    bool has_measured, is_current;
} Watch;

static void look(Watch *watch, Moment moment)
{
    JtMemorySigns signs = {
        .seconds = moment.seconds,
        .rss = (moment.heap + moment.native) * MIB,
        .heap_size = 1000 * MIB,
        .compiling = moment.compiling * MIB,
    };
    JtMappedAreas mapped = {.total = signs.rss, .heap = moment.heap * MIB};
    watch->has_measured = jt_division_look(&watch->division, &signs);
    if (watch->has_measured)
        jt_division_measure(&watch->division, &signs, &mapped, NAN, 0.1);
    watch->is_current = jt_division_fill(&watch->division, &signs, watch->areas);
}

static double megabytes(const Watch *watch, JtMemoryArea area)
{
    return watch->areas[area].rss / MIB;
}

TEST(a_measurement_waits_for_a_move_and_for_its_cost)
{
    Watch watch = {0};
    const struct {
        Moment moment;
        bool measures;
    } steps[] = {
        {{0, 500, 100}, true},    {{9000, 500, 101}, false}, {{9001, 500, 110}, true}, {{9100, 500, 120}, false},
        {{9101, 500, 200}, true}, {{9102, 500, 300}, false}, {{9112, 500, 300}, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        look(&watch, steps[i].moment);
        assert_int_equal(watch.has_measured, steps[i].measures);
    }
}

TEST(growth_that_may_be_the_heaps_is_left_out_until_it_is_measured)
{
    Watch watch = {0};
    look(&watch, (Moment){0, 500, 100});
    look(&watch, (Moment){1, 800, 100});
    assert_false(watch.is_current);
    assert_number(megabytes(&watch, JT_AREA_HEAP), 500);
    assert_number(megabytes(&watch, JT_AREA_OTHER), 100);
}

TEST(growth_beside_a_full_heap_is_others_at_once)
{
    Watch watch = {0};
    look(&watch, (Moment){0, 1000, 100});
    look(&watch, (Moment){1, 1000, 400, .compiling = 50});
    assert_true(watch.is_current && !watch.has_measured);
    assert_number(megabytes(&watch, JT_AREA_COMPILER), 50);
    assert_number(megabytes(&watch, JT_AREA_OTHER), 350);
}

TEST(a_large_compiles_memory_is_the_compilers_until_it_is_given_back)
{
    Watch watch = {0};
    look(&watch, (Moment){0, 500, 100});
    look(&watch, (Moment){1, 500, 400, .compiling = 300});
    look(&watch, (Moment){30, 500, 400});
    assert_number(megabytes(&watch, JT_AREA_COMPILER), 300);
    look(&watch, (Moment){60, 500, 500});
    assert_number(megabytes(&watch, JT_AREA_COMPILER), 300);
    assert_number(megabytes(&watch, JT_AREA_OTHER), 200);
    look(&watch, (Moment){90, 500, 200});
    assert_number(megabytes(&watch, JT_AREA_COMPILER), 0);
}

TEST(small_compiles_are_not_blamed_for_a_leak_beside_them)
{
    Watch watch = {0};
    for (int i = 0; i < 20; i++)
        look(&watch, (Moment){30.0 * i, 500, 100 + 100.0 * i, .compiling = 10.0 * (i % 2)});
    assert_number(megabytes(&watch, JT_AREA_COMPILER), 10);
}

TEST(tracking_is_read_in_any_scale)
{
    g_autoptr(GArray) categories = jt_nmt_parse("77:\r\nTotal: reserved=9GB, committed=3GB\r\n"
                                                "-    Java Heap (reserved=2GB, committed=1GB)\r\n"
                                                "               (mmap: reserved=2GB, committed=1GB)\r\n"
                                                "-     Compiler (reserved=300MB +20MB, committed=300MB +20MB)\r\n"
                                                "-  Arena Chunk (reserved=2048KB, committed=2048KB)\r\n"
                                                "-     Internal (reserved=4096, committed=4096, readonly=0)\r\n"
                                                "-     Internal (reserved=1KB, committed=1KB)\r\n"
                                                "-          Cut (reserved=1KB, comm",
                                                8);
    assert_int_equal(categories->len, 4);
    assert_number(g_array_index(categories, JtMemoryCategory, 0).reserved, 2048 * MIB);
    assert_number(jt_nmt_committed(categories, JT_AREA_HEAP), 1024 * MIB);
    assert_number(jt_nmt_committed(categories, JT_AREA_COMPILER), 302 * MIB);
    assert_number(jt_nmt_committed(categories, JT_AREA_OTHER), 4096);
    assert_number(jt_nmt_committed(categories, JT_AREA_CODE), NAN);
    assert_contains(g_array_index(categories, JtMemoryCategory, 3).holds, "direct buffers");

    g_autoptr(GArray) none = jt_nmt_parse("Native memory tracking is not enabled\n", 21);
    assert_int_equal(none->len, 0);
}

RUN(T(mappings_are_sorted_by_their_look), T(a_heap_that_two_ranges_fit_is_unknown),
    T(a_buffer_that_the_kernel_has_joined_to_a_stack_is_no_stack), T(a_page_that_zgc_maps_twice_counts_once),
    T(a_mapping_that_is_listed_again_counts_once), T(a_measurement_waits_for_a_move_and_for_its_cost),
    T(growth_that_may_be_the_heaps_is_left_out_until_it_is_measured), T(growth_beside_a_full_heap_is_others_at_once),
    T(a_large_compiles_memory_is_the_compilers_until_it_is_given_back),
    T(small_compiles_are_not_blamed_for_a_leak_beside_them), T(tracking_is_read_in_any_scale))
