/* The reader of a JVM's memory, when the image changes or the deadline passes between two reads. */
#include "core/runtime/hotspot/memory/agreement.h"
#include "tests/unit/jvm_rig.h"
#include "tests/unit/unit.h"

static void assert_one_of(const char *text, const char *const *choices)
{
    if (!g_strv_contains(choices, text))
        fail_msg("'%s' was never true", text);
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
        rig_change_before_read(rig, read, replace_plugin);
        rig_update(rig, JT_CHECK_ALL);
        if (rig->change)
            break;
        g_autofree char *code = rig_listed_code(rig);
        assert_one_of(code, truths);
        skips += g_str_equal(code, HOT_CODE);

        const JtNmethod *nmethod = NULL;
        if (rig_find(rig, PLUGIN_C1, &nmethod) == JT_BLOCK_NMETHOD)
            assert_int_equal(nmethod->header.id, 60);
        rig_update(rig, JT_CHECK_ALL);
        assert_text(rig_listed_code(rig), truths[2]);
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
        assert_int_equal(rig_try_to_open(rig), NO_ERROR);
        rig_change_before_read(rig, read, replace_plugin);
        g_autofree char *noted = rig_census(rig);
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
    rig_change_before_read(rig, 4, unload_plugin);
    assert_text(rig_census(rig), APP_CENSUS);
}

TEST(a_new_class_at_an_old_address_has_another_identity)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    JtJavaMethod before;
    JtJavaMethod after;
    assert_true(jt_java_method_locate(rig->vm, rig_begin(rig), AT(methods[PLUGIN_RUN]), &before));
    rig->image->classes[PLUGIN].trace_id |= 0xFFFF; /* Flight Recorder's marks */
    assert_true(jt_java_method_is_still_there(rig->vm, rig_begin(rig), &before));

    image_set_serial(rig->image, PLUGIN, 900);
    assert_false(jt_java_method_is_still_there(rig->vm, rig_begin(rig), &before));
    assert_true(jt_java_method_locate(rig->vm, rig_begin(rig), AT(methods[PLUGIN_RUN]), &after));
    assert_int_not_equal(jt_java_method_identity(&before), jt_java_method_identity(&after));

    rig->image->const_methods[PLUGIN_RUN].bytecodes++; /* an agent has redefined the class */
    assert_false(jt_java_method_is_still_there(rig->vm, rig_begin(rig), &after));
}

static void expire(Rig *rig)
{
    rig->is_late = true;
}

TEST(a_deadline_that_passes_while_opening_is_no_unknown_layout)
{
    for (guint read = 1; read <= 3; read++) {
        g_autoptr(Rig) rig = rig_new(JDK_25);
        rig_change_before_read(rig, read, expire);
        assert_int_equal(rig_try_to_open(rig), JT_ERROR_TIMEOUT);
        assert_int_equal(rig->memory.reads, read);
    }
}

static void check_agreement(Rig *rig)
{
    g_autoptr(GError) error = NULL;
    if (!jt_vm_check_agreement(rig->vm, rig_begin(rig), &error))
        assert_int_equal(error->code, JT_ERROR_TIMEOUT);
}

static void take_census(Rig *rig)
{
    g_autofree char *noted = rig_census(rig);
    g_auto(GStrv) rows = g_strsplit(noted, ", ", -1);
    for (char **row = rows; *row; row++)
        assert_contains(ALL_CENSUS, *row);
}

static void update_code(Rig *rig)
{
    rig_update(rig, JT_CHECK_ALL);
    g_autofree char *code = rig_listed_code(rig);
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
            rig_change_before_read(rig, read, expire);
            jobs[i](rig);
            if (rig->change)
                break;
            assert_int_equal(rig->memory.reads, rig->change_at);
            assert_true(rig_update(rig, JT_CHECK_ALL));
            assert_text(rig_listed_code(rig), ALL_CODE);
        }
    }
}

TEST(a_deadline_ends_a_loop_over_remembered_pages)
{
    g_autoptr(Rig) rig = rig_open(JDK_25);
    JtPeeker *peeker = rig_begin(rig);
    assert_int_equal(jt_peek(peeker, AT(task.id), 4), 50);
    expire(rig);
    for (int peeks = 0; jt_peek(peeker, AT(task.id), 4); peeks++)
        assert_true(peeks < 10000);
    assert_true(jt_peeker_has_expired(peeker));
    assert_false(jt_peek_bytes(peeker, AT(task.id), &(guint32){0}, 4));
}

RUN(T(a_block_that_is_reused_at_any_read_gets_no_wrong_name),
    T(a_class_that_is_replaced_at_any_read_gets_no_wrong_name), T(a_class_that_is_unloaded_during_a_census_is_left_out),
    T(a_new_class_at_an_old_address_has_another_identity), T(a_deadline_that_passes_while_opening_is_no_unknown_layout),
    T(nothing_is_read_or_made_up_after_the_deadline), T(a_deadline_ends_a_loop_over_remembered_pages))
