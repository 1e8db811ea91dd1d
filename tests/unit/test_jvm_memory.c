/* The reader of a JVM's memory, on made-up images: sound ones, damaged ones, and ones that change while they are read.
 */
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/memory/agreement.h"
#include "core/runtime/hotspot/memory/census.h"
#include "core/runtime/hotspot/memory/code_heap.h"
#include "core/runtime/hotspot/memory/code_map.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "tests/unit/jvm_image.h"
#include "tests/unit/unit.h"

#define AT(part) image_address(rig->image, &rig->image->part)
#define NO_ERROR (-1)

#define HOT_CODE "10 com.acme.App::hot(I)J, 20 com.acme.App::hot(I)J, 30 com.acme.App::hot(I)J"
#define ALL_CODE HOT_CODE ", 40 com.acme.Plugin::run()V"
#define APP_CENSUS "com.acme.App::barred()V 401 barred, com.acme.App::hot(I)J 3, com.acme.App::huge()V 0 huge"
#define ALL_CENSUS APP_CENSUS ", com.acme.Plugin::run()V 5"

static const ImageRelease releases[] = {JDK_8, JDK_25};

typedef struct Rig {
    ImageMemory memory;
    JvmImage *image;
    JtVm *vm;
    JtPeeker *peeker;
    JtCodeMap *map;
    atomic_bool is_late;
    void (*change)(struct Rig *rig); /* NULL once it has been made */
    guint change_at;
} Rig;

static void change_if_due(ImageMemory *memory)
{
    Rig *rig = (Rig *)memory;
    if (!rig->change || memory->reads != rig->change_at)
        return;
    rig->change(rig);
    rig->change = NULL;
}

/* Counts from 1, and from now. */
static void change_before_read(Rig *rig, guint read, void (*change)(Rig *rig))
{
    rig->change = change;
    rig->change_at = rig->memory.reads + read;
}

static Rig *rig_new(ImageRelease release)
{
    Rig *rig = g_new0(Rig, 1);
    rig->image = image_new(release);
    rig->memory = image_memory(rig->image);
    rig->memory.before_read = change_if_due;
    rig->memory.watched = (JtAddressRange){AT(java_heap), AT(java_heap) + sizeof rig->image->java_heap};
    return rig;
}

static void rig_free(Rig *rig)
{
    assert_false(rig->memory.has_read_watched);
    g_clear_pointer(&rig->map, jt_code_map_free);
    g_clear_pointer(&rig->peeker, jt_peeker_free);
    g_clear_pointer(&rig->vm, jt_vm_free);
    image_free(rig->image);
    g_free(rig);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

static JtPeeker *begin(Rig *rig)
{
    rig->is_late = false;
    jt_peeker_begin(rig->peeker, jt_deadline(3600, &rig->is_late));
    return rig->peeker;
}

/* Returns the code of the error. */
static int try_to_open(Rig *rig)
{
    g_autoptr(GError) error = NULL;
    rig->vm = jt_vm_open(&rig->memory.memory, IMAGE_BASE, jt_deadline(3600, &rig->is_late), &error);
    if (!rig->vm)
        return error->code;
    rig->peeker = jt_vm_new_peeker(rig->vm);
    rig->map = jt_code_map_new(rig->vm, rig->peeker);
    return NO_ERROR;
}

static Rig *rig_open(ImageRelease release)
{
    Rig *rig = rig_new(release);
    assert_int_equal(try_to_open(rig), NO_ERROR);
    return rig;
}

static bool update(Rig *rig, JtMapEffort effort)
{
    begin(rig);
    return jt_code_map_update(rig->map, effort, 1);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *join_sorted(GPtrArray *rows)
{
    g_ptr_array_sort(rows, by_text);
    g_ptr_array_add(rows, NULL);
    return g_strjoinv(", ", (char **)rows->pdata);
}

static char *describe_code(const GPtrArray *nmethods)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < nmethods->len; i++) {
        const JtNmethod *nmethod = nmethods->pdata[i];
        g_ptr_array_add(rows, g_strdup_printf("%u %s", nmethod->header.id, nmethod->method.name));
    }
    return join_sorted(rows);
}

static char *listed_code(const Rig *rig)
{
    g_autoptr(GPtrArray) list = jt_code_map_list(rig->map);
    return describe_code(list);
}

static char *census(Rig *rig)
{
    g_autoptr(GArray) list = jt_census_take(rig->vm, begin(rig));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < list->len; i++) {
        const JtNotedMethod *noted = &g_array_index(list, JtNotedMethod, i);
        const char *huge = noted->is_huge ? " huge" : "";
        const char *barred = noted->standing.given_up ? " barred" : "";
        g_ptr_array_add(rows,
                        g_strdup_printf("%s %u%s%s", noted->method.name, noted->standing.invalidations, huge, barred));
    }
    return join_sorted(rows);
}

static char *name_of(Rig *rig, ImageMethodId id)
{
    JtJavaMethod method = {0};
    jt_java_method_read(rig->vm, begin(rig), AT(methods[id]), &method);
    return method.name;
}

static guint count_threads(Rig *rig)
{
    g_autoptr(GArray) threads = jt_java_threads_read(rig->vm, begin(rig));
    return threads->len;
}

static bool read_task(Rig *rig, ImageThreadId id, JtCompilerKind kind, JtRunningTask *task)
{
    g_autoptr(GArray) threads = jt_java_threads_read(rig->vm, begin(rig));
    const JtJavaThread *thread = jt_java_threads_find(threads, rig->image->os_threads[id].id);
    assert_non_null(thread);
    return jt_running_task_read(rig->vm, rig->peeker, thread, kind, task);
}

static JtBlockKind find(Rig *rig, ImageBlockId block, const JtNmethod **nmethod)
{
    begin(rig);
    return jt_code_map_find(rig->map, AT(blocks[block]) + 100, nmethod);
}

static void assert_one_of(const char *text, const char *const *choices)
{
    if (!g_strv_contains(choices, text))
        fail_msg("'%s' was never true", text);
}

TEST(a_sound_image_tells_its_settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        assert_true(jt_vm_check_agreement(rig->vm, begin(rig), NULL));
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
        assert_int_equal(count_threads(rig), THREAD_COUNT);
        assert_false(read_task(rig, IDLE_COMPILER, JT_BUILT_IN_COMPILER, &task));
        assert_true(read_task(rig, BUSY_COMPILER, JT_JVMCI_COMPILER, &task));
        assert_true(read_task(rig, BUSY_COMPILER, JT_BUILT_IN_COMPILER, &task));
        assert_int_equal(task.id, 50);
        assert_int_equal(task.tier, 4);
        assert_int_equal(task.method, AT(methods[APP_COMPILING]));
        assert_text(name_of(rig, APP_COMPILING), "com.acme.App::compiling([Ljava/lang/String;)V");

        rig->image->threads[MAIN_THREAD].env = AT(stacks[BUSY_COMPILER]);
        assert_false(read_task(rig, MAIN_THREAD, JT_BUILT_IN_COMPILER, &task));
    }
}

TEST(a_sound_image_tells_its_heaps)
{
    JtVmCodeHeaps heaps;
    g_autoptr(Rig) old = rig_open(JDK_8);
    assert_true(jt_vm_code_heaps_read(old->vm, begin(old), &heaps));
    assert_int_equal(heaps.count, 1);
    assert_string_equal(heaps.heaps[0].name, "code cache");
    assert_number(heaps.heaps[0].size, 12 * 128);
    assert_number(heaps.heaps[0].used, 5 * 128);
    assert_number(heaps.heaps[0].times_full, NAN);

    g_autoptr(Rig) rig = rig_open(JDK_25);
    image_free_block(rig->image, HOT_C1);
    rig->image->heaps[1].times_full = 2;
    assert_true(jt_vm_code_heaps_read(rig->vm, begin(rig), &heaps));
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
        assert_true(update(rig, JT_CHECK_ALL));
        assert_text(listed_code(rig), ALL_CODE);
        assert_text(describe_code(jt_code_map_changes(rig->map)), ALL_CODE);
        assert_text(census(rig), ALL_CENSUS);
        assert_contains(jt_standing_read(rig->vm, begin(rig), AT(methods[APP_BARRED])).given_up,
                        "PerMethodRecompilationCutoff");

        const JtNmethod *nmethod = NULL;
        assert_int_equal(find(rig, INTERPRETER, &nmethod), JT_BLOCK_OTHER);
        assert_int_equal(find(rig, HOT_OSR, &nmethod), JT_BLOCK_NMETHOD);
        assert_int_equal(nmethod->header.osr_bci, 7);
        assert_int_equal(nmethod->header.tier, 4);
        assert_int_equal(nmethod->header.code_size, 60);
        assert_int_equal(nmethod->standing.invalidations, 3);
    }
}

TEST(an_update_tells_only_what_changed)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    update(rig, JT_CHECK_ALL);
    update(rig, JT_CHECK_ALL);
    assert_text(describe_code(jt_code_map_changes(rig->map)), "");

    rig->image->blocks[HOT_C2].blob.state = 1;
    image_compile(rig->image, SPARE_BLOCK, APP_COMPILING, 50, 4);
    image_free_block(rig->image, PLUGIN_C1);
    update(rig, JT_CHECK_ALL);
    assert_text(describe_code(jt_code_map_changes(rig->map)),
                "30 com.acme.App::hot(I)J, 50 com.acme.App::compiling([Ljava/lang/String;)V");
    assert_text(listed_code(rig), HOT_CODE ", 50 com.acme.App::compiling([Ljava/lang/String;)V");
}

TEST(lists_that_loop_give_each_item_once)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        JvmImage *image = rig->image;
        image->classes[OBJECT + 1].next_sibling = AT(classes[APP]);
        image->classes[PLUGIN].first_subclass = AT(classes[OBJECT]);
        image->classes[PLUGIN].next_sibling = AT(classes[PLUGIN]);
        image->method_arrays[APP].items[image->method_arrays[APP].length++] = AT(methods[APP_HOT]);
        assert_text(census(rig), ALL_CENSUS);

        image->statics.thread_count = G_MAXINT32;
        image->threads[IDLE_COMPILER].next = AT(threads[MAIN_THREAD]);
        assert_int_equal(count_threads(rig), THREAD_COUNT);
    }
}

TEST(huge_lengths_give_what_is_there_or_nothing)
{
    g_autoptr(Rig) rig = rig_new(JDK_25);
    JvmImage *image = rig->image;
    image->statics.flag_count = G_MAXUINT32;
    image->library.header.e_phnum = G_MAXUINT16;
    assert_int_equal(try_to_open(rig), NO_ERROR);
    assert_number(jt_vm_flag(rig->vm, begin(rig), "UseCompiler", JT_BOOL_FLAG), 1);

    memcpy(image->spare, image->thread_items, sizeof image->thread_items);
    image->thread_list = (ImageList){.length = G_MAXUINT32, .items = AT(spare)};
    assert_int_equal(count_threads(rig), THREAD_COUNT);

    image->method_arrays[PLUGIN].length = G_MAXUINT32;
    assert_text(census(rig), APP_CENSUS);

    image->blocks[PLUGIN_C1].length = G_MAXUINT32;
    update(rig, JT_CHECK_ALL);
    assert_text(listed_code(rig), HOT_CODE);

    image->method_names[APP_HOT].length = G_MAXUINT16;
    assert_null(name_of(rig, APP_HOT));
    image->const_methods[APP_HUGE].name_index = G_MAXUINT16;
    assert_null(name_of(rig, APP_HUGE));

    image->statics.counters_top = G_MAXUINT64;
    assert_null(jt_vm_copy_counters(rig->vm, begin(rig), JT_PERFDATA_MAX_SIZE, &(size_t){0}));
    image->heap_list.length = G_MAXINT32;
    assert_false(update(rig, JT_CHECK_ALL));
}

/* Another class takes the addresses of Plugin and its method, and that method's code takes the same block. */
static void replace_plugin(Rig *rig)
{
    JvmImage *image = rig->image;
    image_set_serial(image, PLUGIN, 900);
    image_set_symbol(&image->class_names[PLUGIN], "org/other/Task");
    image_set_symbol(&image->method_names[PLUGIN_RUN], "call");
    image_set_symbol(&image->signatures[PLUGIN_RUN], "(J)I");
    image->method_data[PLUGIN_RUN].invalidations = 1;
    image_compile(image, PLUGIN_C1, PLUGIN_RUN, 60, 3);
}

/* Its memory stays as it was. */
static void unload_plugin(Rig *rig)
{
    rig->image->classes[APP].first_subclass = 0;
    image_free_block(rig->image, PLUGIN_C1);
}

TEST(a_block_that_is_reused_at_any_read_gets_no_wrong_name)
{
    const char *const truths[] = {HOT_CODE, ALL_CODE, HOT_CODE ", 60 org.other.Task::call(J)I", NULL};
    guint skips = 0;
    for (guint read = 1;; read++) {
        g_autoptr(Rig) rig = rig_open(JDK_25);
        change_before_read(rig, read, replace_plugin);
        update(rig, JT_CHECK_ALL);
        if (rig->change)
            break;
        g_autofree char *code = listed_code(rig);
        assert_one_of(code, truths);
        skips += g_str_equal(code, HOT_CODE);

        const JtNmethod *nmethod = NULL;
        if (find(rig, PLUGIN_C1, &nmethod) == JT_BLOCK_NMETHOD)
            assert_int_equal(nmethod->header.id, 60);
        update(rig, JT_CHECK_ALL);
        assert_text(listed_code(rig), truths[2]);
    }
    assert_true(skips > 0);
}

static void remove_serials(Rig *rig)
{
    for (ImageClassId id = OBJECT; id < CLASS_COUNT; id++)
        image_set_serial(rig->image, id, 0);
}

static void replace_plugin_at_each_read_of_a_census(void (*prepare)(Rig *rig))
{
    const char *const truths[] = {APP_CENSUS, ALL_CENSUS, APP_CENSUS ", org.other.Task::call(J)I 1", NULL};
    guint skips = 0;
    for (guint read = 1;; read++) {
        g_autoptr(Rig) rig = rig_new(JDK_25);
        if (prepare)
            prepare(rig);
        assert_int_equal(try_to_open(rig), NO_ERROR);
        change_before_read(rig, read, replace_plugin);
        g_autofree char *noted = census(rig);
        if (rig->change)
            break;
        assert_one_of(noted, truths);
        skips += g_str_equal(noted, APP_CENSUS);
    }
    assert_true(skips > 0);
}

TEST(a_class_that_is_replaced_at_any_read_gets_no_wrong_name)
{
    replace_plugin_at_each_read_of_a_census(NULL);
    replace_plugin_at_each_read_of_a_census(remove_serials);
}

TEST(a_class_that_is_unloaded_during_a_census_is_left_out)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    change_before_read(rig, 4, unload_plugin);
    assert_text(census(rig), APP_CENSUS);
}

TEST(a_new_class_at_an_old_address_has_another_identity)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    JtJavaMethod before;
    JtJavaMethod after;
    assert_true(jt_java_method_locate(rig->vm, begin(rig), AT(methods[PLUGIN_RUN]), &before));
    rig->image->classes[PLUGIN].trace_id |= 0xFFFF; /* Flight Recorder's marks */
    assert_true(jt_java_method_is_still_there(rig->vm, begin(rig), &before));

    image_set_serial(rig->image, PLUGIN, 900);
    assert_false(jt_java_method_is_still_there(rig->vm, begin(rig), &before));
    assert_true(jt_java_method_locate(rig->vm, begin(rig), AT(methods[PLUGIN_RUN]), &after));
    assert_int_not_equal(jt_java_method_identity(&before), jt_java_method_identity(&after));

    rig->image->const_methods[PLUGIN_RUN].bytecodes++; /* an agent has redefined the class */
    assert_false(jt_java_method_is_still_there(rig->vm, begin(rig), &after));
}

TEST(a_missing_or_misfitting_field_is_refused)
{
    for (int fault = 0; fault < 5; fault++) {
        g_autoptr(Rig) rig = rig_new(JDK_25);
        ImageFieldEntry *field = image_field(rig->image, "Method", "_constMethod");
        if (fault == 0)
            field->name = image_text(rig->image, "_renamed");
        else if (fault == 1)
            field->type = image_text(rig->image, "u4");
        else if (fault == 2)
            field->is_static = true;
        else if (fault == 3)
            field->offset = sizeof(ImageMethod) - 4;
        else
            field->offset = G_MAXUINT64 - 3;
        assert_int_equal(try_to_open(rig), JT_ERROR_UNSUPPORTED);
    }
}

TEST(what_is_no_started_jvm_is_refused)
{
    g_autoptr(Rig) narrow = rig_new(JDK_25);
    narrow->image->library.header.e_ident[EI_CLASS] = ELFCLASS32;
    assert_int_equal(try_to_open(narrow), JT_ERROR_UNSUPPORTED);

    g_autoptr(Rig) stripped = rig_new(JDK_25);
    stripped->image->library.hash.chain[5] = 1;
    assert_int_equal(try_to_open(stripped), JT_ERROR_UNSUPPORTED);

    g_autoptr(Rig) starting = rig_new(JDK_25);
    starting->image->statics.thread_count = 1;
    assert_int_equal(try_to_open(starting), JT_ERROR_TIMEOUT);

    g_autoptr(Rig) boundless = rig_new(JDK_25);
    boundless->image->collected_heap.reserved.length = G_MAXUINT64 / 8;
    assert_int_equal(try_to_open(boundless), JT_ERROR_UNSUPPORTED);
}

TEST(figures_that_disagree_are_refused)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    JvmImage *image = rig->image;
    ImageCodeHeap *heap = &image->heaps[1];
    const struct {
        guint64 *word, value;
    } faults[] = {
        {&heap->segment_size, 128},
        {&heap->reserved_segments, 9},
        {&heap->segments, 9},
        {&heap->free_segments, 9},
        {&heap->most_used, 513},
        {&heap->memory.high, heap->memory.high_boundary + 64},
        {&heap->name, image->heaps[0].name},
        {&heap->name, image_text(image, "CodeHeap '\033[2J'")},
        {&heap->name, image_text(image, "CodeHeap ''")},
        {&image->interpreter.start, AT(spare)},
        {&image->classes[OBJECT].name, AT(class_names[APP])},
        {&image->thread_list.items, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        guint64 sound = *faults[i].word;
        *faults[i].word = faults[i].value;
        if (jt_vm_check_agreement(rig->vm, begin(rig), NULL))
            fail_msg("fault %zu was accepted", i);
        *faults[i].word = sound;
        assert_true(jt_vm_check_agreement(rig->vm, begin(rig), NULL));
    }
    heap->memory = image->heaps[2].memory;
    assert_false(jt_vm_check_agreement(rig->vm, begin(rig), NULL));
}

/* Freeing a rig checks that none of it was read. */
TEST(a_pointer_into_the_java_heap_is_not_followed)
{
    g_autoptr(Rig) rig = rig_new(JDK_25);
    JvmImage *image = rig->image;
    image->flags[USE_COMPILER].address = AT(java_heap);
    image->flags[RECOMPILATION_CUTOFF].name = AT(java_heap[0].body);
    image->statics.command = AT(java_heap[0].body);
    image->statics.counters_start = AT(spare);
    image->statics.counters_top = AT(java_heap) + 1;
    image->classes[PLUGIN].name = AT(java_heap);
    image->thread_items[MAIN_THREAD] = AT(java_heap);
    assert_int_equal(try_to_open(rig), NO_ERROR);

    assert_number(jt_vm_flag(rig->vm, begin(rig), "UseCompiler", JT_BOOL_FLAG), NAN);
    assert_null(jt_vm_command(rig->vm, rig->peeker));
    assert_null(jt_vm_copy_counters(rig->vm, rig->peeker, JT_PERFDATA_MAX_SIZE, &(size_t){0}));
    assert_int_equal(count_threads(rig), THREAD_COUNT - 1);
    assert_text(census(rig), APP_CENSUS);
    update(rig, JT_CHECK_ALL);
    assert_text(listed_code(rig), HOT_CODE);
}

TEST(names_are_decoded_or_left_out)
{
    static const struct {
        const char *klass, *name, *signature, *expected;
    } cases[] = {
        {"a/Caf\xc3\xa9", "\xe6\x97\xa5", "()V", "a.Café::日()V"},
        {"A", "\xed\xa0\xbd\xed\xb8\x80", "()V", "A::😀()V"},
        {"A", "x\xed\xa0\xbd", "()V", "A::x\\ud83d()V"},
        {"A", "x\xc0\x80", "()V", "A::x\\u0000()V"},
        {"a/B$$Lambda+0x0123", "run", "()V", "a.B$$Lambda/0x0123::run()V"},
        {"A", "x\xc3", "()V"},
        {"A", "x\xc3y", "()V"},
        {"A", "\x80", "()V"},
        {"A", "\xf0\x9f\x98\x80", "()V"},
        {"A", "", "()V"},
        {"A", "a/b", "()V"},
        {"a.B", "run", "()V"},
        {"[I", "run", "()V"},
        {"A", "run", "V"},
        {"A", "run", "(I"},
    };
    g_autoptr(Rig) rig = rig_open(JDK_25);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        image_set_symbol(&rig->image->class_names[PLUGIN], cases[i].klass);
        image_set_symbol(&rig->image->method_names[PLUGIN_RUN], cases[i].name);
        image_set_symbol(&rig->image->signatures[PLUGIN_RUN], cases[i].signature);
        assert_text(name_of(rig, PLUGIN_RUN), cases[i].expected ? cases[i].expected : "(null)");
    }
    rig->image->method_names[APP_HOT].body[1] = '\0';
    assert_null(name_of(rig, APP_HOT));

    rig->image->statics.command = image_text(rig->image, "App \xff");
    assert_text(jt_vm_command(rig->vm, begin(rig)), "App \xef\xbf\xbd");
}

TEST(a_name_that_escapes_would_make_too_long_is_left_out)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    const guint16 length = 2048;
    guint8 *body = rig->image->spare + sizeof length;
    memcpy(rig->image->spare, &length, sizeof length);
    rig->image->classes[PLUGIN].name = AT(spare);
    memset(body, 'a', length);
    g_autofree char *plain = name_of(rig, PLUGIN_RUN);
    assert_int_equal(strlen(plain), length + strlen("::run()V"));

    for (size_t i = 0; i < length; i += 2) {
        body[i] = 0xC0;
        body[i + 1] = 0x80;
    }
    assert_null(name_of(rig, PLUGIN_RUN));
}

static void expire(Rig *rig)
{
    rig->is_late = true;
}

TEST(a_deadline_that_passes_while_opening_is_no_unknown_layout)
{
    for (guint read = 1; read <= 3; read++) {
        g_autoptr(Rig) rig = rig_new(JDK_25);
        change_before_read(rig, read, expire);
        assert_int_equal(try_to_open(rig), JT_ERROR_TIMEOUT);
        assert_int_equal(rig->memory.reads, read);
    }
}

static void check_agreement(Rig *rig)
{
    g_autoptr(GError) error = NULL;
    if (!jt_vm_check_agreement(rig->vm, begin(rig), &error))
        assert_int_equal(error->code, JT_ERROR_TIMEOUT);
}

static void take_census(Rig *rig)
{
    g_autofree char *noted = census(rig);
    g_auto(GStrv) rows = g_strsplit(noted, ", ", -1);
    for (char **row = rows; *row; row++)
        assert_contains(ALL_CENSUS, *row);
}

static void update_code(Rig *rig)
{
    update(rig, JT_CHECK_ALL);
    g_autofree char *code = listed_code(rig);
    g_auto(GStrv) rows = g_strsplit(code, ", ", -1);
    for (char **row = rows; *row; row++)
        assert_contains(ALL_CODE, *row);
}

TEST(nothing_is_read_or_made_up_after_the_deadline)
{
    void (*const jobs[])(Rig *) = {check_agreement, take_census, update_code};
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        for (guint read = 1;; read++) {
            g_autoptr(Rig) rig = rig_open(JDK_25);
            change_before_read(rig, read, expire);
            jobs[i](rig);
            if (rig->change)
                break;
            assert_int_equal(rig->memory.reads, rig->change_at);
            assert_true(update(rig, JT_CHECK_ALL));
            assert_text(listed_code(rig), ALL_CODE);
        }
    }
}

TEST(a_deadline_ends_a_loop_over_remembered_pages)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    JtPeeker *peeker = begin(rig);
    assert_int_equal(jt_peek(peeker, AT(task.id), 4), 50);
    expire(rig);
    for (int peeks = 0; jt_peek(peeker, AT(task.id), 4); peeks++)
        assert_true(peeks < 10000);
    assert_true(jt_peeker_has_expired(peeker));
    assert_false(jt_peek_bytes(peeker, AT(task.id), &(guint32){0}, 4));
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
    T(lists_that_loop_give_each_item_once), T(huge_lengths_give_what_is_there_or_nothing),
    T(a_block_that_is_reused_at_any_read_gets_no_wrong_name),
    T(a_class_that_is_replaced_at_any_read_gets_no_wrong_name), T(a_class_that_is_unloaded_during_a_census_is_left_out),
    T(a_new_class_at_an_old_address_has_another_identity), T(a_missing_or_misfitting_field_is_refused),
    T(what_is_no_started_jvm_is_refused), T(figures_that_disagree_are_refused),
    T(a_pointer_into_the_java_heap_is_not_followed), T(names_are_decoded_or_left_out),
    T(a_name_that_escapes_would_make_too_long_is_left_out),
    T(a_deadline_that_passes_while_opening_is_no_unknown_layout), T(nothing_is_read_or_made_up_after_the_deadline),
    T(a_deadline_ends_a_loop_over_remembered_pages), T(the_fuzzers_seeds_are_these_images))
