/* Which JDKs may be stopped, and where a compile's limit is found, in a made-up stack. */
#include "core/runtime/hotspot/memory/c2_compile.h"
#include "core/runtime/hotspot/stop/releases.h"
#include "tests/unit/unit.h"

#define BASE 0x10000
#define ID 77

typedef struct {
    guint64 phase[2];
    guint32 id;
    guint32 before[11];
    guint32 cold_size, hot_size, slots;
    guint64 limit;
    guint32 after[80];
    guint32 nodes;
    struct {
        guint32 length;
        JtAddress words;
        guint64 capacity;
        JtAddress arena;
    } dead;
    JtAddress blocks;
} Compile;

typedef struct {
    JtMemory memory;
    union {
        guint8 page[4096];
        struct {
            JtAddress env; /* all of the thread */
            guint64 cold_size, hot_size, usual_limit;
            guint32 dead_words[2];
            Compile compile; /* its stack starts here */
            JtAddress task, log, compile_pointer;
        };
    };
    JtVm vm;
    JtJavaThread thread;
    JtPeeker *peeker;
} Rig;

#define AT(member) (BASE + offsetof(Rig, member) - offsetof(Rig, page))

static bool read_page(const JtMemory *memory, JtAddress address, void *bytes, size_t size)
{
    memcpy(bytes, ((const Rig *)memory)->page, size);
    return address == BASE;
}

static void add_flag(Rig *rig, const char *name, JtAddress address)
{
    g_hash_table_insert(rig->vm.flags, (void *)name, g_memdup2(&address, sizeof address));
}

static Rig *rig_new(guint32 cold_size, guint32 hot_size, guint64 limit)
{
    Rig *rig = g_new0(Rig, 1);
    rig->memory.read = read_page;
    rig->env = AT(task);
    rig->compile_pointer = AT(compile);
    rig->cold_size = cold_size;
    rig->hot_size = hot_size;
    rig->usual_limit = 80000;
    rig->compile = (Compile){.id = ID, .cold_size = cold_size, .hot_size = hot_size, .limit = limit};
    rig->thread = (JtJavaThread){.address = BASE, .stack = {.start = AT(compile), .end = BASE + sizeof rig->page}};
    rig->vm.flags = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    add_flag(rig, "MaxInlineSize", AT(cold_size));
    add_flag(rig, "FreqInlineSize", AT(hot_size));
    add_flag(rig, "MaxNodeLimit", AT(usual_limit));
    rig->peeker = jt_peeker_new(&rig->memory);
    return rig;
}

static void rig_free(Rig *rig)
{
    jt_peeker_free(rig->peeker);
    g_hash_table_unref(rig->vm.flags);
    g_free(rig);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

static JtC2Compile read_compile(const Rig *rig)
{
    JtC2Compile compile = {0};
    jt_peeker_begin(rig->peeker, jt_deadline(60, NULL));
    jt_c2_compile_read(&rig->vm, rig->peeker, &rig->thread, ID, &compile);
    return compile;
}

TEST(the_limit_is_found_whatever_has_set_it)
{
    const guint64 limits[] = {80000, 240000, 15000, 1, 1000000000};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Rig) rig = rig_new(35, 325, limits[i]);
        assert_int_equal(read_compile(rig).limit_address, AT(compile.limit));
        assert_int_equal(read_compile(rig).limit, limits[i]);
    }
}

TEST(two_places_that_fit_are_none_unless_one_has_the_usual_limit)
{
    g_autoptr(Rig) rig = rig_new(35, 325, 15000);
    memcpy(rig->compile.after, (guint32[]){35, 325, 0, 0, 9}, 5 * sizeof(guint32));
    assert_int_equal(read_compile(rig).limit_address, 0);
    rig->compile.limit = 80000;
    assert_int_equal(read_compile(rig).limit_address, AT(compile.limit));
}

TEST(sizes_of_zero_do_not_mark_an_unusual_limit)
{
    g_autoptr(Rig) rig = rig_new(0, 0, 15000);
    assert_int_equal(read_compile(rig).limit_address, 0);
}

TEST(another_compile_or_one_off_the_stack_is_left_alone)
{
    g_autoptr(Rig) rig = rig_new(35, 325, 80000);
    rig->compile.id++;
    assert_int_equal(read_compile(rig).limit_address, 0);
    rig->compile.id--;
    rig->thread.stack.start = AT(task);
    assert_int_equal(read_compile(rig).limit_address, 0);
    rig->thread.stack = (JtAddressRange){.start = AT(compile), .end = AT(compile_pointer)};
    assert_int_equal(read_compile(rig).limit_address, 0);
}

TEST(live_nodes_leave_out_the_dead_and_end_with_the_optimiser)
{
    g_autoptr(Rig) rig = rig_new(35, 325, 80000);
    rig->vm.layout.compile.nodes = (JtField){.place = offsetof(Compile, nodes), .width = 4};
    rig->vm.layout.compile.blocks = (JtField){.place = offsetof(Compile, blocks), .width = 8};
    rig->dead_words[0] = 0xFF;
    rig->dead_words[1] = 0x3;
    rig->compile.nodes = 60;
    rig->compile.dead.length = 2;
    rig->compile.dead.words = AT(dead_words);
    JtC2Compile compile = read_compile(rig);
    assert_number(jt_c2_compile_live_nodes(&rig->vm, rig->peeker, &rig->thread, &compile), NAN);
    rig->compile.dead.arena = AT(compile);
    compile = read_compile(rig);
    assert_number(jt_c2_compile_live_nodes(&rig->vm, rig->peeker, &rig->thread, &compile), 50);
    rig->compile.blocks = BASE;
    compile = read_compile(rig);
    assert_number(jt_c2_compile_live_nodes(&rig->vm, rig->peeker, &rig->thread, &compile), NAN);
}

/* The reason, or "" where a stop is allowed. */
static char *refusal_of(const char *version, JtMachine machine)
{
    g_autoptr(GError) error = NULL;
    return g_strdup(jt_stop_check_release(version, machine, &error) ? "" : error->message);
}

TEST(the_update_number_decides)
{
    const char *const allowed[] = {"17.0.11", "17.0.18", "17.0.12.1", "21.0.2", "21.0.10", "22", "24.0.2", "25"};
    const char *const risky[] = {"1.8.0_472", "11.0.30", "17", "17.0.9", "17.0.10", "17.0.4.1", "21", "21.0.1"};
    const char *const unmeasured[] = {"9.0.4", "18.0.2", "20", "26", "", "unknown"};
    const char *emulated = "a stop has not been measured under an emulator, and may crash the JVM";
    for (size_t i = 0; i < G_N_ELEMENTS(allowed); i++)
        assert_text(refusal_of(allowed[i], JT_X86_64), JT_OWN_MACHINE == JT_X86_64 ? "" : emulated);
    for (size_t i = 0; i < G_N_ELEMENTS(risky); i++) {
        g_autofree char *refusal = refusal_of(risky[i], JT_OWN_MACHINE);
        assert_contains(refusal, "1 stop in 150");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unmeasured); i++) {
        assert_false(jt_stop_check_release(unmeasured[i], JT_OWN_MACHINE, NULL));
        assert_contains(jt_stop_risk(unmeasured[i], JT_OWN_MACHINE), "nobody has measured");
    }
    assert_false(jt_stop_check_release(NULL, JT_OWN_MACHINE, NULL));
}

TEST(only_x86_64_is_measured)
{
    assert_text(refusal_of("25", JT_ARM64), "a stop has not been measured on arm64, and may crash the JVM");
    assert_false(jt_stop_check_release("25", JT_OTHER_MACHINE, NULL));
    assert_contains(jt_stop_risk("25", JT_ARM64), "nobody has measured how often on this kind of CPU");
    assert_contains(jt_stop_risk("11.0.30", JT_ARM64), "1 stop in 150");
}

TEST(a_forced_stop_spares_fragile_loops_on_every_machine)
{
    assert_true(jt_stop_must_spare_loops("17.0.18"));
    assert_true(jt_stop_must_spare_loops("21.0.10"));
    assert_false(jt_stop_must_spare_loops("25"));
}

RUN(T(the_limit_is_found_whatever_has_set_it), T(two_places_that_fit_are_none_unless_one_has_the_usual_limit),
    T(sizes_of_zero_do_not_mark_an_unusual_limit), T(another_compile_or_one_off_the_stack_is_left_alone),
    T(live_nodes_leave_out_the_dead_and_end_with_the_optimiser), T(the_update_number_decides),
    T(only_x86_64_is_measured), T(a_forced_stop_spares_fragile_loops_on_every_machine))
