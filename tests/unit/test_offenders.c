/* What the guard remembers, the patterns that it excludes, and its mark in a directive. */
#include "core/runtime/ceiling.h"
#include "core/runtime/exclusion.h"
#include "plugins/guard/offenders.h"
#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define RENDER "com.acme.Report::render(I)V"

static const JtApplication shop = {.name = "com.acme.Shop", .version = "21.0.10", .user = 1000};

static char *path_of(const char *file)
{
    g_autofree char *directory = jt_offenders_path();
    return g_build_filename(directory, file, NULL);
}

static GPtrArray *files_in(const char *path)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *file = NULL; directory && (file = g_dir_read_name(directory));)
        g_ptr_array_add(files, g_strdup(file));
    return files;
}

static GPtrArray *stored_files(void)
{
    g_autofree char *path = jt_offenders_path();
    return files_in(path);
}

static guint count_files(void)
{
    g_autoptr(GPtrArray) files = stored_files();
    return files->len;
}

static int empty_store(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) files = stored_files();
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = path_of(files->pdata[i]);
        unlink(path);
    }
    g_autofree char *directory = jt_offenders_path();
    g_autofree char *parent = g_path_get_dirname(directory);
    rmdir(directory);
    rmdir(parent);
    return 0;
}

static void put_file(const char *file, const char *text)
{
    g_autofree char *directory = jt_offenders_path();
    g_autofree char *path = path_of(file);
    g_mkdir_with_parents(directory, 0700);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* An entry of a given age, with no wait for the disk. */
static void put_entry(const JtApplication *application, int number)
{
    g_autofree char *group = jt_offender_group(application);
    g_autofree char *file = g_strdup_printf("%s-%d.json", group, number);
    g_autofree char *text =
        g_strdup_printf("{\"format\":1,\"application\":\"%s\",\"version\":\"%s\",\"user\":%u,\"method\":\"a.B::m%d\","
                        "\"reason\":\"stopped\",\"time\":\"%s\"}",
                        application->name, application->version, application->user, number,
                        jt_format_timestamp((number + 1LL) * G_USEC_PER_SEC).text);
    put_file(file, text);
}

static guint count_remembered(const JtApplication *application)
{
    g_auto(JtOffenders) offenders = jt_offenders_read(application);
    return offenders.list->len;
}

static const JtOffender *at(const JtOffenders *offenders, guint index)
{
    assert_true(index < offenders->list->len);
    return offenders->list->pdata[index];
}

static JtProcess *start_process(void)
{
    pid_t pid = fork();
    if (pid == 0) {
        alarm(120);
        pause();
        _exit(0);
    }
    JtProcess *process = jt_process_open(pid, NULL);
    assert_non_null(process);
    return process;
}

static void end_process(const JtProcess *process)
{
    kill(process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
}

TEST(a_stopped_method_is_for_one_application_version_and_user)
{
    assert_true(jt_offenders_add_stopped(&shop, RENDER, 1 * MIB, NULL));
    assert_true(jt_offenders_add_stopped(&shop, RENDER, 2 * MIB, NULL));
    g_auto(JtOffenders) offenders = jt_offenders_read(&shop);
    assert_int_equal(count_files(), 1);
    assert_string_equal(at(&offenders, 0)->pattern, RENDER);
    assert_number(at(&offenders, 0)->growth, 2 * MIB);
    assert_int_equal(count_remembered(&(JtApplication){"com.acme.Shop2", shop.version, shop.user}), 0);
    assert_int_equal(count_remembered(&(JtApplication){shop.name, "21.0.11", shop.user}), 0);
    assert_int_equal(count_remembered(&(JtApplication){shop.name, shop.version, 1001}), 0);

    struct stat about;
    g_autofree char *path = path_of(at(&offenders, 0)->file);
    assert_true(stat(path, &about) == 0 && (about.st_mode & 077) == 0);
    assert_true(jt_offenders_forget(at(&offenders, 0), NULL));
    assert_int_equal(count_files(), 0);
}

TEST(a_name_from_a_target_is_only_text)
{
    JtApplication odd = {.name = "../../\xff\n\"x", .user = 4000000000U};
    assert_true(jt_offenders_add_stopped(&odd, RENDER, NAN, NULL));
    assert_int_equal(count_remembered(&odd), 1);
    g_autofree char *long_name = g_strnfill(70000, 'x');
    g_autofree char *long_signature = g_strconcat("a.B::c(L", long_name, ";)V", NULL);
    assert_false(jt_offenders_add_stopped(&(JtApplication){.name = long_name}, RENDER, NAN, NULL));
    assert_true(jt_offenders_add_stopped(&shop, long_signature, NAN, NULL));
    g_auto(JtOffenders) offenders = jt_offenders_read(&shop);
    assert_string_equal(at(&offenders, 0)->pattern, "a.B::c");
}

TEST(a_note_counts_only_once_its_process_has_ended)
{
    g_autoptr(JtProcess) process = start_process();
    assert_true(jt_offenders_suspect(&shop, process, RENDER, 40 * MIB, NULL));
    assert_true(jt_offenders_suspect(&shop, process, "a.B::innocent", 40 * MIB, NULL));
    guint while_alive = count_remembered(&shop);
    jt_offenders_acquit(&shop, process, "a.B::innocent");
    end_process(process);
    assert_int_equal(while_alive, 0);
    g_auto(JtOffenders) offenders = jt_offenders_read(&shop);
    assert_int_equal(offenders.list->len, 1);
    assert_int_equal(at(&offenders, 0)->offence, JT_OFFENCE_KILLED);

    assert_true(jt_offenders_add_stopped(&shop, RENDER, NAN, NULL));
    assert_int_equal(count_files(), 1);
}

TEST(a_note_from_another_container_counts_once_its_guard_is_gone)
{
    JtOffenderProcess elsewhere = {.pid = getpid(), .id = (char *)"another", .place = (char *)"elsewhere"};
    g_autoptr(JtOffender) note = jt_offender_new(&shop, RENDER, &elsewhere, NULL);
    g_autofree char *directory = jt_offenders_path();
    int held = jt_offender_write(note, directory, NULL);
    assert_int_equal(count_remembered(&shop), 0);
    close(held);
    assert_int_equal(count_remembered(&shop), 1);
}

TEST(an_application_keeps_its_newest_methods)
{
    for (int number = 0; number < JT_MOST_OFFENDERS_OF_APPLICATION + 2; number++)
        put_entry(&shop, number);
    assert_int_equal(count_remembered(&shop), JT_MOST_OFFENDERS_OF_APPLICATION);
    assert_true(jt_offenders_add_stopped(&shop, RENDER, NAN, NULL));
    g_auto(JtOffenders) offenders = jt_offenders_read(&shop);
    assert_int_equal(count_files(), JT_MOST_OFFENDERS_OF_APPLICATION);
    assert_string_equal(at(&offenders, 0)->pattern, RENDER);
    assert_string_equal(at(&offenders, JT_MOST_OFFENDERS_OF_APPLICATION - 1)->pattern, "a.B::m3");
}

TEST(a_full_store_makes_room_at_the_cost_of_its_largest_user)
{
    put_entry(&shop, 0);
    for (int number = 1; number <= JT_MOST_OFFENDERS; number++) {
        g_autofree char *name = g_strdup_printf("app%d", number);
        put_entry(&(JtApplication){name, "17", 1001}, number);
    }
    assert_true(jt_offenders_add_stopped(&shop, RENDER, NAN, NULL));
    assert_int_equal(count_files(), JT_MOST_OFFENDERS);
    assert_int_equal(count_remembered(&shop), 2);
    assert_int_equal(count_remembered(&(JtApplication){"app2", "17", 1001}), 0);
    assert_int_equal(count_remembered(&(JtApplication){"app3", "17", 1001}), 1);
}

TEST(a_file_that_cannot_be_used_is_named_and_left)
{
    put_entry(&shop, 0);
    g_autofree char *huge = g_strnfill(1 << 20, ' ');
    const char *texts[] = {"", "{\"format\":1,\"appl", "[]", "{\"format\":1}", "{\"format\":2}", huge};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        put_file("odd.json", texts[i]);
        g_auto(JtOffenders) offenders = jt_offenders_read(NULL);
        assert_true(offenders.list->len == 1 && offenders.skipped->len == 1);
        assert_contains(offenders.skipped->pdata[0], "/guard/odd.json: ");
    }
    g_autofree char *pipe = path_of("pipe");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_true(jt_offenders_add_stopped(&shop, RENDER, NAN, NULL));
    g_auto(JtOffenders) offenders = jt_offenders_read(NULL);
    assert_int_equal(offenders.skipped->len, 2);
}

TEST(the_format_is_read_and_written_as_pinned)
{
    g_autoptr(GPtrArray) files = files_in(FIXTURES "/guard");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = g_build_filename("guard", files->pdata[i], NULL);
        g_autofree char *text = read_fixture(name);
        put_file(files->pdata[i], text);
    }
    g_auto(JtOffenders) offenders = jt_offenders_read(&shop);
    assert_string_equal(at(&offenders, 0)->pattern, "com.acme.Rules::evaluate");
    assert_int_equal(at(&offenders, 0)->offence, JT_OFFENCE_KILLED);
    assert_string_equal(at(&offenders, 1)->pattern, RENDER);
    assert_number(at(&offenders, 1)->growth, 512 * MIB);

    empty_store(NULL);
    g_autofree char *directory = jt_offenders_path();
    for (guint i = 0; i < offenders.list->len; i++) {
        const JtOffender *pinned = at(&offenders, i);
        const JtOffenderProcess *process = pinned->process.id ? &pinned->process : NULL;
        g_autoptr(JtOffender) again = jt_offender_new(&shop, pinned->method, process, NULL);
        again->time = pinned->time;
        again->growth = pinned->growth;
        close(jt_offender_write(again, directory, NULL));
        g_autofree char *name = g_build_filename("guard", again->file, NULL);
        g_autofree char *path = path_of(again->file);
        g_autofree char *written = NULL;
        assert_true(g_file_get_contents(path, &written, NULL, NULL));
        assert_text(read_fixture(name), written);
    }
}

TEST(an_exclusion_is_never_far_wider_than_its_method)
{
    const char *const cases[][2] = {
        {"a.B::<init>(I)V", "a.B::<init>(I)V"},
        {"a.B::lambda$main$0", "a.B::lambda$main$0"},
        {"a.Größe::计算", "a.Größe::计算"},
        {"a.B::renders a report()V", "a.B::renders*()V"},
        {"a.B$$Lambda/0x000000006c0728e0::get()I", "a.B$$Lambda*::get()I"},
        {"a.B$$Lambda$14/0x0000000800c01200::get", "a.B$$Lambda*::get"},
        {"a.B$$Lambda$14::get", "a.B$$Lambda*::get"},
        {"a.Rule/0x000000006c0728e0::run", "a.Rule+0x*::run"},
        {"java.lang.invoke.LambdaForm$MH/0x000000006c0728e0::invoke", "(null)"},
        {"a.B::a b", "(null)"},
        {"a.B:: b", "(null)"},
        {"com.acme. B::run", "(null)"},
        {"*::*", "(null)"},
        {"java.util*::hash*", "(null)"},
        {"Name", "(null)"},
        {"(unknown)", "(null)"},
        {"", "(null)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text(jt_exclusion_pattern(cases[i][0], NULL), cases[i][1]);
}

TEST(a_tag_carries_the_guard_after_the_parts_that_every_release_reads)
{
    JtCeiling ceiling = {.kind = JT_NODES, .value = 15000, .bailouts = 3, .by_guard = true};
    assert_text(jt_ceiling_tag(&ceiling), "nodes_15000_3_guard");
    assert_true(jt_ceiling_read_tag("nodes_15000_3", &ceiling) && !ceiling.by_guard);
    assert_true(jt_ceiling_read_tag("exclude_1_-_guard_later", &ceiling) && ceiling.by_guard);
}

#define STORE(name) cmocka_unit_test_teardown(name, empty_store)

int main(void)
{
    g_autofree char *home = g_dir_make_tmp("jittop-offenders-XXXXXX", NULL);
    g_setenv("XDG_STATE_HOME", home, TRUE);
    const struct CMUnitTest tests[] = {
        STORE(a_stopped_method_is_for_one_application_version_and_user),
        STORE(a_name_from_a_target_is_only_text),
        STORE(a_note_counts_only_once_its_process_has_ended),
        STORE(a_note_from_another_container_counts_once_its_guard_is_gone),
        STORE(an_application_keeps_its_newest_methods),
        STORE(a_full_store_makes_room_at_the_cost_of_its_largest_user),
        STORE(a_file_that_cannot_be_used_is_named_and_left),
        STORE(the_format_is_read_and_written_as_pinned),
        T(an_exclusion_is_never_far_wider_than_its_method),
        T(a_tag_carries_the_guard_after_the_parts_that_every_release_reads),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(home);
    return failures;
}
