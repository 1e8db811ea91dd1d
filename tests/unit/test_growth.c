#include "core/runtime/hotspot/compiles/growth.h"
#include "tests/unit/unit.h"

/* One look at a JVM with one C2 thread. A fault brings one byte. */
typedef struct {
    double id; /* of the running compile, or 0 */
    guint64 faults;
    double cpu, finished;
    double expected;
    double footprint;
} Step;

static void play(const Step *steps, size_t count)
{
    JtGrowth *growth = jt_growth_new();
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(JtThread));
        g_autoptr(GArray) compiles = g_array_new(FALSE, FALSE, sizeof(JtQueueEntry));
        JtThread thread = {7, {"C2 CompilerThre", .minor_faults = steps[i].faults, .cpu = steps[i].cpu}};
        g_array_append_val(threads, thread);
        JtQueueEntry compile = {.id = steps[i].id, .running = true, .thread = &thread};
        g_array_append_vals(compiles, &compile, steps[i].id != 0);
        jt_growth_update(
            growth, &(JtGrowthReading){(double)i, threads, steps[i].finished, 0, {.small_page = 1}, steps[i].footprint},
            compiles);
        assert_number(compiles->len ? g_array_index(compiles, JtQueueEntry, 0).growth : NAN, steps[i].expected);
    }
    jt_growth_free(growth);
}

#define PLAY(...) play((Step[]){__VA_ARGS__}, sizeof((Step[]){__VA_ARGS__}) / sizeof(Step))

TEST(a_compile_on_an_idle_thread_owns_every_fault)
{
    PLAY({0, 10, 5, 5, NAN}, {1, 80, 5.9, 5, 70}, {1, 230, 6.9, 5, 220});
}

TEST(a_compile_has_grown_no_more_than_the_process)
{
    const guint64 mega = 1 << 20;
    PLAY({0, 0, 5, 5, NAN, 100 * MIB}, {1, 30 * mega, 6, 5, 30 * MIB, 500 * MIB}, {0, 30 * mega, 6, 6, NAN, 100 * MIB},
         {2, 430 * mega, 7, 6, 20 * MIB, 120 * MIB}, {2, 800 * mega, 8, 6, 20 * MIB, 60 * MIB},
         {2, 900 * mega, 9, 6, 50 * MIB, 110 * MIB});
}

TEST(a_large_compile_between_two_looks_is_not_blamed_on_the_next)
{
    PLAY({0, 10, 5, 5, NAN}, {2, 210, 5.9, 5.8, NAN}, {2, 213, 6.9, 5.8, 3});
}

TEST(small_compiles_in_the_gap_stop_mattering_once_it_has_run_long)
{
    PLAY({0, 0, 5, 5, NAN}, {2, 70, 5.9, 5.3, NAN}, {2, 90, 6.5, 5.3, 20}, {2, 200, 7.5, 5.3, 200});
}

TEST(the_tail_of_the_compile_before_is_never_counted)
{
    PLAY({1, 100, 1, 0, 100}, {2, 200, 2, 0, NAN}, {2, 205, 60, 0, 5});
}

TEST(a_first_look_at_an_old_thread_knows_nothing)
{
    PLAY({9, 90000, 300, 299, NAN}, {9, 90040, 301, 299, 40});
    PLAY({9, 500, 3, NAN, NAN});
}

TEST(a_fault_is_huge_only_where_no_other_thread_explains_the_growth)
{
    const double small = 4096;
    const double huge = 2 * MIB;
    /* The heap took 100 huge pages, and the compile 500 small ones. */
    assert_number(jt_paging_bytes(&(JtPaging){small, huge, 100 * huge + 500 * small, 600}, 500), 500 * small);
    /* The compile took 40 huge pages and 10 small ones, and the heap 100 huge ones. */
    assert_number(jt_paging_bytes(&(JtPaging){small, huge, 140 * huge + 10 * small, 150}, 50), 40 * huge + 10 * small);
    /* The kernel made 8 huge pages out of sparse ones. */
    assert_number(jt_paging_bytes(&(JtPaging){small, huge, 8 * huge, 20, 8}, 20), 20 * small);
    assert_number(jt_paging_bytes(&(JtPaging){small, huge, -90 * huge, 20}, 20), 20 * small);
    assert_number(jt_paging_bytes(&(JtPaging){small, huge, NAN, 20}, 20), 20 * small);
    assert_number(jt_paging_bytes(&(JtPaging){NAN}, 0), NAN);
}

TEST(the_queue_names_threads_and_compilers)
{
    g_autoptr(GArray) compiles =
        jt_queue_parse("Current compiles: \n"
                       "C2 CompilerThread1  2995 % !   4       a.B::a test @ 7 (362 bytes)\n\n"
                       "C1 compile queue:\nEmpty\n\nC2 compile queue:\n2987    b        s.b::n (10 bytes)\n",
                       NULL);
    const JtQueueEntry *first = &g_array_index(compiles, JtQueueEntry, 0);
    const JtQueueEntry *last = &g_array_index(compiles, JtQueueEntry, compiles->len - 1);
    assert_string_equal(first->thread_name, "C2 CompilerThread1");
    assert_string_equal(first->method, "a.B::a test");
    assert_true(first->running && first->osr && first->tier == 4 && first->bytecodes == 362);
    assert_string_equal(last->method, "s.b::n");
    assert_true(!last->running && isnan(last->tier) && g_str_equal(last->compiler, "c2"));
}

TEST(a_threads_number_is_its_rank_by_age)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(JtThread));
    g_array_append_vals(threads,
                        (JtThread[]){{5, {"C2 CompilerThre"}}, {6, {"C1 CompilerThre"}}, {9, {"C2 CompilerThre"}}}, 3);
    assert_int_equal(jt_threads_find_named(threads, "C2 CompilerThread1")->id, 9);
    assert_int_equal(jt_threads_find_named(threads, "C1 CompilerThread0")->id, 6);
    assert_null(jt_threads_find_named(threads, "C2 CompilerThread2"));
}

RUN(T(a_compile_has_grown_no_more_than_the_process), T(a_compile_on_an_idle_thread_owns_every_fault),
    T(a_large_compile_between_two_looks_is_not_blamed_on_the_next),
    T(small_compiles_in_the_gap_stop_mattering_once_it_has_run_long),
    T(the_tail_of_the_compile_before_is_never_counted), T(a_first_look_at_an_old_thread_knows_nothing),
    T(a_fault_is_huge_only_where_no_other_thread_explains_the_growth), T(the_queue_names_threads_and_compilers),
    T(a_threads_number_is_its_rank_by_age))
