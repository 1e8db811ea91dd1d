/* The reader of a JVM's memory, on made-up images that are damaged. */
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/memory/agreement.h"
#include "tests/unit/jvm_rig.h"
#include "tests/unit/unit.h"

TEST(lists_that_loop_give_each_item_once)
{
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++) {
        g_autoptr(Rig) rig = rig_open(releases[i]);
        JvmImage *image = rig->image;
        image->classes[OBJECT + 1].next_sibling = AT(classes[APP]);
        image->classes[PLUGIN].first_subclass = AT(classes[OBJECT]);
        image->classes[PLUGIN].next_sibling = AT(classes[PLUGIN]);
        image->method_arrays[APP].items[image->method_arrays[APP].length++] = AT(methods[APP_HOT]);
        assert_text(rig_census(rig), ALL_CENSUS);

        image->statics.thread_count = G_MAXINT32;
        image->threads[IDLE_COMPILER].next = AT(threads[MAIN_THREAD]);
        assert_int_equal(rig_count_threads(rig), THREAD_COUNT);
    }
}

TEST(huge_lengths_give_what_is_there_or_nothing)
{
    g_autoptr(Rig) rig = rig_new(JDK_25);
    JvmImage *image = rig->image;
    image->statics.flag_count = G_MAXUINT32;
    image->library.header.e_phnum = G_MAXUINT16;
    assert_int_equal(rig_try_to_open(rig), NO_ERROR);
    assert_number(jt_vm_flag(rig->vm, rig_begin(rig), "UseCompiler", JT_BOOL_FLAG), 1);

    memcpy(image->spare, image->thread_items, sizeof image->thread_items);
    image->thread_list = (ImageList){.length = G_MAXUINT32, .items = AT(spare)};
    assert_int_equal(rig_count_threads(rig), THREAD_COUNT);

    image->method_arrays[PLUGIN].length = G_MAXUINT32;
    assert_text(rig_census(rig), APP_CENSUS);

    image->blocks[PLUGIN_C1].length = G_MAXUINT32;
    rig_update(rig, JT_CHECK_ALL);
    assert_text(rig_listed_code(rig), HOT_CODE);

    image->method_names[APP_HOT].length = G_MAXUINT16;
    assert_null(rig_name_of(rig, APP_HOT));
    image->const_methods[APP_HUGE].name_index = G_MAXUINT16;
    assert_null(rig_name_of(rig, APP_HUGE));

    image->statics.counters_top = G_MAXUINT64;
    assert_null(jt_vm_copy_counters(rig->vm, rig_begin(rig), JT_PERFDATA_MAX_SIZE, &(size_t){0}));
    image->heap_list.length = G_MAXINT32;
    assert_false(rig_update(rig, JT_CHECK_ALL));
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
        assert_int_equal(rig_try_to_open(rig), JT_ERROR_UNSUPPORTED);
    }
}

TEST(what_is_no_started_jvm_is_refused)
{
    g_autoptr(Rig) narrow = rig_new(JDK_25);
    narrow->image->library.header.e_ident[EI_CLASS] = ELFCLASS32;
    assert_int_equal(rig_try_to_open(narrow), JT_ERROR_UNSUPPORTED);

    g_autoptr(Rig) stripped = rig_new(JDK_25);
    stripped->image->library.hash.chain[5] = 1;
    assert_int_equal(rig_try_to_open(stripped), JT_ERROR_UNSUPPORTED);

    g_autoptr(Rig) starting = rig_new(JDK_25);
    starting->image->statics.thread_count = 1;
    assert_int_equal(rig_try_to_open(starting), JT_ERROR_TIMEOUT);

    g_autoptr(Rig) boundless = rig_new(JDK_25);
    boundless->image->collected_heap.reserved.length = G_MAXUINT64 / 8;
    assert_int_equal(rig_try_to_open(boundless), JT_ERROR_UNSUPPORTED);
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
        if (jt_vm_check_agreement(rig->vm, rig_begin(rig), NULL))
            fail_msg("fault %zu was accepted", i);
        *faults[i].word = sound;
        assert_true(jt_vm_check_agreement(rig->vm, rig_begin(rig), NULL));
    }
    heap->memory = image->heaps[2].memory;
    assert_false(jt_vm_check_agreement(rig->vm, rig_begin(rig), NULL));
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
    assert_int_equal(rig_try_to_open(rig), NO_ERROR);

    assert_number(jt_vm_flag(rig->vm, rig_begin(rig), "UseCompiler", JT_BOOL_FLAG), NAN);
    assert_null(jt_vm_command(rig->vm, rig->peeker));
    assert_null(jt_vm_copy_counters(rig->vm, rig->peeker, JT_PERFDATA_MAX_SIZE, &(size_t){0}));
    assert_int_equal(rig_count_threads(rig), THREAD_COUNT - 1);
    assert_text(rig_census(rig), APP_CENSUS);
    rig_update(rig, JT_CHECK_ALL);
    assert_text(rig_listed_code(rig), HOT_CODE);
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
        assert_text(rig_name_of(rig, PLUGIN_RUN), cases[i].expected ? cases[i].expected : "(null)");
    }
    rig->image->method_names[APP_HOT].body[1] = '\0';
    assert_null(rig_name_of(rig, APP_HOT));

    rig->image->statics.command = image_text(rig->image, "App \xff");
    assert_text(jt_vm_command(rig->vm, rig_begin(rig)), "App \xef\xbf\xbd");
}

TEST(a_name_that_escapes_would_make_too_long_is_left_out)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    const guint16 length = 2048;
    guint8 *body = rig->image->spare + sizeof length;
    memcpy(rig->image->spare, &length, sizeof length);
    rig->image->classes[PLUGIN].name = AT(spare);
    memset(body, 'a', length);
    g_autofree char *plain = rig_name_of(rig, PLUGIN_RUN);
    assert_int_equal(strlen(plain), length + strlen("::run()V"));

    for (size_t i = 0; i < length; i += 2) {
        body[i] = 0xC0;
        body[i + 1] = 0x80;
    }
    assert_null(rig_name_of(rig, PLUGIN_RUN));
}

RUN(T(lists_that_loop_give_each_item_once), T(huge_lengths_give_what_is_there_or_nothing),
    T(a_missing_or_misfitting_field_is_refused), T(what_is_no_started_jvm_is_refused),
    T(figures_that_disagree_are_refused), T(a_pointer_into_the_java_heap_is_not_followed),
    T(names_are_decoded_or_left_out), T(a_name_that_escapes_would_make_too_long_is_left_out))
