/* The reader of a JVM's memory, on made-up images that are sound. */
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/memory/agreement.h"
#include "core/runtime/hotspot/memory/census.h"
#include "core/runtime/hotspot/memory/code_heap.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "tests/unit/jvm_rig.h"
#include "tests/unit/unit.h"

static bool read_task(Rig *rig, ImageThreadId id, JtCompilerKind kind, JtRunningTask *task)
{
    g_autoptr(GArray) threads = jt_java_threads_read(rig->vm, rig_begin(rig));
    const JtJavaThread *thread = jt_java_threads_find(threads, rig->image->os_threads[id].id);
    assert_non_null(thread);
    return jt_running_task_read(rig->vm, rig->peeker, thread, kind, task);
}

TEST(a_sound_image_tells_its_settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        assert_true(jt_vm_check_agreement(rig->vm, rig_begin(rig), NULL));
        assert_number(jt_vm_flag(rig->vm, rig->peeker, "UseCompiler", JT_BOOL_FLAG), 1);
        assert_number(jt_vm_flag(rig->vm, rig->peeker, "PerMethodRecompilationCutoff", JT_INTX_FLAG), 400);
        assert_number(jt_vm_flag(rig->vm, rig->peeker, "NoSuchFlag", JT_BOOL_FLAG), NAN);
        assert_text(jt_vm_command(rig->vm, rig->peeker), "com.acme.App --fast");

        size_t length = 0;
        char *copy = jt_vm_copy_counters(rig->vm, rig->peeker, JT_PERFDATA_MAX_SIZE, &length);
        g_autoptr(JtPerfData) counters = jt_perfdata_new(copy, length, NULL);
        assert_number(jt_perfdata_number(counters, "compiles"), 77);
    }
}

TEST(a_sound_image_tells_its_running_compile)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        JtRunningTask task;
        assert_int_equal(rig_count_threads(rig), THREAD_COUNT);
        assert_false(read_task(rig, IDLE_COMPILER, JT_BUILT_IN_COMPILER, &task));
        assert_true(read_task(rig, BUSY_COMPILER, JT_JVMCI_COMPILER, &task));
        assert_true(read_task(rig, BUSY_COMPILER, JT_BUILT_IN_COMPILER, &task));
        assert_int_equal(task.id, 50);
        assert_int_equal(task.tier, 4);
        assert_int_equal(task.method, AT(methods[APP_COMPILING]));
        assert_text(rig_name_of(rig, APP_COMPILING), "com.acme.App::compiling([Ljava/lang/String;)V");

        rig->image->threads[MAIN_THREAD].env = AT(stacks[BUSY_COMPILER]);
        assert_false(read_task(rig, MAIN_THREAD, JT_BUILT_IN_COMPILER, &task));
    }
}

TEST(a_sound_image_tells_its_heaps)
{
    JtVmCodeHeaps heaps;
    g_autoptr(Rig) old = rig_open(JDK_8);
    assert_true(jt_vm_code_heaps_read(old->vm, rig_begin(old), &heaps));
    assert_int_equal(heaps.count, 1);
    assert_string_equal(heaps.heaps[0].name, "code cache");
    assert_number(heaps.heaps[0].size, 12 * 128);
    assert_number(heaps.heaps[0].used, 5 * 128);
    assert_number(heaps.heaps[0].times_full, NAN);

    g_autoptr(Rig) rig = rig_open(JDK_25);
    image_free_block(rig->image, HOT_C1);
    rig->image->heaps[1].times_full = 2;
    assert_true(jt_vm_code_heaps_read(rig->vm, rig_begin(rig), &heaps));
    assert_int_equal(heaps.count, 3);
    assert_string_equal(heaps.heaps[1].name, "profiled nmethods");
    assert_number(heaps.heaps[1].size, 4 * 128);
    assert_number(heaps.heaps[1].used, 128);
    assert_number(heaps.heaps[1].most_used, 2 * 128);
    assert_number(heaps.heaps[1].times_full, 2);
}

TEST(a_sound_image_tells_its_code_and_its_census)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        assert_true(rig_update(rig, JT_CHECK_ALL));
        assert_text(rig_listed_code(rig), ALL_CODE);
        assert_text(describe_code(jt_code_map_changes(rig->map)), ALL_CODE);
        assert_text(rig_census(rig), ALL_CENSUS);
        assert_contains(jt_standing_read(rig->vm, rig_begin(rig), AT(methods[APP_BARRED])).given_up,
                        "PerMethodRecompilationCutoff");

        const JtNmethod *nmethod = NULL;
        assert_int_equal(rig_find(rig, INTERPRETER, &nmethod), JT_BLOCK_OTHER);
        assert_int_equal(rig_find(rig, HOT_OSR, &nmethod), JT_BLOCK_NMETHOD);
        assert_int_equal(nmethod->header.osr_bci, 7);
        assert_int_equal(nmethod->header.tier, 4);
        assert_int_equal(nmethod->header.code_size, 60);
        assert_int_equal(nmethod->standing.invalidations, 3);
    }
}

TEST(an_update_tells_only_what_changed)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    rig_update(rig, JT_CHECK_ALL);
    rig_update(rig, JT_CHECK_ALL);
    assert_text(describe_code(jt_code_map_changes(rig->map)), "");

    rig->image->blocks[HOT_C2].blob.state = 1;
    image_compile(rig->image, SPARE_BLOCK, APP_COMPILING, 50, 4);
    image_free_block(rig->image, PLUGIN_C1);
    rig_update(rig, JT_CHECK_ALL);
    assert_text(describe_code(jt_code_map_changes(rig->map)),
                "30 com.acme.App::hot(I)J, 50 com.acme.App::compiling([Ljava/lang/String;)V");
    assert_text(rig_listed_code(rig), HOT_CODE ", 50 com.acme.App::compiling([Ljava/lang/String;)V");
}

/* With JITTOP_PIN set, it writes them. */
TEST(the_fuzzers_seeds_are_these_images)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(JvmImage) image = image_new(releases[i]);
        const char *name = releases[i] == JDK_8 ? "image-8" : "image-25";
        g_autofree char *path = g_build_filename(FIXTURES, "..", "fuzz", "corpus", "jvm-memory", name, NULL);
        if (g_getenv("JITTOP_PIN"))
            assert_true(g_file_set_contents(path, (const char *)image, sizeof *image, NULL));
        g_autofree char *seed = NULL;
        size_t length = 0;
        assert_true(g_file_get_contents(path, &seed, &length, NULL));
        assert_int_equal(length, sizeof *image);
        assert_true(memcmp(seed, (const char *)image, length) == 0);
    }
}

RUN(T(a_sound_image_tells_its_settings), T(a_sound_image_tells_its_running_compile), T(a_sound_image_tells_its_heaps),
    T(a_sound_image_tells_its_code_and_its_census), T(an_update_tells_only_what_changed),
    T(the_fuzzers_seeds_are_these_images))
