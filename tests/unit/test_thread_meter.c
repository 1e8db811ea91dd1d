/* The meter of threads, on a made-up folder of /proc. */
#include "core/os/thread_meter.h"
#include "core/runtime/hotspot/usage/gc_counters.h"
#include "core/runtime/hotspot/usage/thread_kinds.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define MOST_THREADS 3000

/* Threads have the ids from 1 on, and CPU is in ticks of 10 ms. */
typedef struct {
    char *folder;
    JtProcess process;
    JtThreadMeter meter;
    GArray *watched;
    int count, total;
    int ticks[MOST_THREADS + 1];
    double now;
} Rig;

static void write_stat(const Rig *rig, const char *path, int ticks)
{
    g_autofree char *text = g_strdup_printf("1 (t) S 0 0 0 0 0 0 0 0 0 0 %d 0 0 0 0 0 %d 0 5 0 9\n", ticks, rig->count);
    g_auto(JtFd) fd = openat(rig->process.directory, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

static void run_thread(Rig *rig, int id, int ticks)
{
    g_autofree char *folder = g_strdup_printf("task/%d", id);
    g_autofree char *path = g_strconcat(folder, "/stat", NULL);
    mkdirat(rig->process.directory, folder, 0700);
    rig->ticks[id] += ticks;
    rig->total += ticks;
    write_stat(rig, path, rig->ticks[id]);
}

static void end_thread(const Rig *rig, int id)
{
    g_autofree char *folder = g_strdup_printf("task/%d", id);
    g_autofree char *path = g_strconcat(folder, "/stat", NULL);
    unlinkat(rig->process.directory, path, 0);
    unlinkat(rig->process.directory, folder, AT_REMOVEDIR);
}

static void look_after(Rig *rig, double seconds)
{
    rig->now += seconds;
    write_stat(rig, "stat", rig->total);
    assert_true(jt_process_refresh(&rig->process, NULL));
    jt_thread_meter_update(&rig->meter, &rig->process, rig->watched, rig->now);
}

/* Each thread has used a second before the first look. */
static Rig *rig_new(int count)
{
    Rig *rig = g_new0(Rig, 1);
    rig->folder = g_dir_make_tmp(NULL, NULL);
    rig->process.directory = open(rig->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    rig->watched = g_array_new(FALSE, FALSE, sizeof(pid_t));
    rig->count = count;
    mkdirat(rig->process.directory, "task", 0700);
    for (int id = 1; id <= count; id++)
        run_thread(rig, id, 100);
    look_after(rig, 1000);
    return rig;
}

static void rig_free(Rig *rig)
{
    for (int id = 1; id <= rig->count; id++)
        end_thread(rig, id);
    unlinkat(rig->process.directory, "stat", 0);
    unlinkat(rig->process.directory, "task", AT_REMOVEDIR);
    close(rig->process.directory);
    g_rmdir(rig->folder);
    g_free(rig->folder);
    g_array_unref(rig->watched);
    jt_thread_meter_clear(&rig->meter);
    g_free(rig);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

static const JtMeteredThread *thread_of(const Rig *rig, int id)
{
    return g_hash_table_lookup(rig->meter.threads, GINT_TO_POINTER(id));
}

static void spin(Rig *rig, int id, int seconds)
{
    for (int i = 0; i < seconds; i++) {
        run_thread(rig, id, 100);
        look_after(rig, 1);
    }
}

TEST(lately_is_five_seconds_and_unknown_at_first)
{
    g_autoptr(Rig) rig = rig_new(3);
    assert_number(rig->meter.seconds, NAN);
    assert_number(thread_of(rig, 2)->lately, 0);
    spin(rig, 2, 20);
    assert_number(rig->meter.seconds, 5);
    assert_number(thread_of(rig, 2)->lately, 5);
    for (int remaining = 4; remaining >= 0; remaining--) {
        look_after(rig, 1);
        assert_number(thread_of(rig, 2)->lately, remaining);
        assert_number(rig->meter.lately, remaining);
    }
}

TEST(the_window_fits_any_interval)
{
    g_autoptr(Rig) rig = rig_new(1);
    for (int i = 0; i < 200; i++) {
        run_thread(rig, 1, 5);
        look_after(rig, 0.1);
        assert_true(fabs(thread_of(rig, 1)->lately / rig->meter.seconds - 0.5) < 1e-6);
    }
    assert_true(rig->meter.seconds >= 4.4 && rig->meter.seconds <= 5.6);
    run_thread(rig, 1, 300);
    look_after(rig, 30);
    assert_true(rig->meter.seconds >= 30 && rig->meter.seconds < 31);
    assert_true(thread_of(rig, 1)->lately >= 3 && thread_of(rig, 1)->lately < 3.5);
}

TEST(sleeping_threads_are_not_read_while_the_busy_explain_the_cpu)
{
    g_autoptr(Rig) rig = rig_new(50);
    spin(rig, 2, 1);
    guint64 surveyed_in = thread_of(rig, 3)->read_in;
    spin(rig, 2, 30);
    assert_int_equal(thread_of(rig, 3)->read_in, surveyed_in);
    spin(rig, 3, 1);
    assert_number(thread_of(rig, 3)->lately, 1);
}

TEST(an_idle_process_leaves_the_version_alone)
{
    g_autoptr(Rig) rig = rig_new(5);
    guint64 version = rig->meter.version;
    for (int i = 0; i < 100; i++)
        look_after(rig, 1);
    assert_int_equal(rig->meter.version, version);
}

TEST(a_survey_of_thousands_waits_and_puts_the_cpu_where_it_was_used)
{
    g_autoptr(Rig) rig = rig_new(MOST_THREADS);
    spin(rig, 1, 1);
    spin(rig, 7, 2);
    assert_number(thread_of(rig, 7)->lately, 0);
    look_after(rig, 1);
    assert_number(thread_of(rig, 7)->lately, 2);
    for (int i = 0; i < 3; i++)
        look_after(rig, 1);
    assert_number(thread_of(rig, 7)->lately, 1);
}

TEST(cpu_from_long_ago_is_not_counted_as_recent)
{
    g_autoptr(Rig) rig = rig_new(200);
    look_after(rig, 10);
    for (int i = 0; i < 19; i++) {
        assert_number(thread_of(rig, 5)->stat.cpu, 1);
        run_thread(rig, 5, 1);
        look_after(rig, 10);
    }
    assert_number(thread_of(rig, 5)->stat.cpu, 1.19);
    assert_number(thread_of(rig, 5)->lately, 0.01);
}

TEST(a_thread_that_has_ended_keeps_its_cpu_until_that_is_past)
{
    g_autoptr(Rig) rig = rig_new(3);
    spin(rig, 2, 2);
    end_thread(rig, 2);
    spin(rig, 1, 1);
    assert_true(thread_of(rig, 2)->ended);
    assert_number(thread_of(rig, 2)->lately, 2);
    spin(rig, 1, 4);
    assert_null(thread_of(rig, 2));
}

TEST(a_watched_thread_is_read_however_little_it_runs)
{
    g_autoptr(Rig) rig = rig_new(100);
    look_after(rig, 1);
    g_array_append_vals(rig->watched, &(pid_t){9}, 1);
    run_thread(rig, 9, 1);
    run_thread(rig, 10, 1);
    look_after(rig, 1);
    assert_number(thread_of(rig, 9)->lately, 0.01);
    assert_number(thread_of(rig, 10)->lately, 0);
}

TEST(a_name_must_be_hotspots_own_to_give_a_kind)
{
    assert_int_equal(jt_thread_kind_of("ZWorkerYoung#3"), JT_THREAD_GC);
    assert_int_equal(jt_thread_kind_of("TruffleCompiler"), JT_THREAD_COMPILER);
    assert_int_equal(jt_thread_kind_of("Attach Listener"), JT_THREAD_VM);
    const char *const others[] = {"ZooKeeper", "ZStatistics", "G1 uploader", "VM Thread pool", "Finalizer", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_int_equal(jt_thread_kind_of(others[i]), JT_THREAD_APPLICATION);
}

TEST(the_vm_threads_work_is_divided_by_the_time_of_its_operations)
{
    JtPauses before = {.collections = 10, .operations = 20};
    assert_number(jt_pauses_gc_share(&before, &(JtPauses){.collections = 13, .operations = 24}), 0.75);
    assert_number(jt_pauses_gc_share(&before, &(JtPauses){.collections = 10, .operations = 24}), 0);
    assert_number(jt_pauses_gc_share(&before, &(JtPauses){.collections = 10, .operations = 20, .is_collecting = true}),
                  1);
    assert_number(jt_pauses_gc_share(&before, &(JtPauses){.collections = NAN, .operations = NAN}), NAN);
}

RUN(T(lately_is_five_seconds_and_unknown_at_first), T(the_window_fits_any_interval),
    T(sleeping_threads_are_not_read_while_the_busy_explain_the_cpu), T(an_idle_process_leaves_the_version_alone),
    T(a_survey_of_thousands_waits_and_puts_the_cpu_where_it_was_used), T(cpu_from_long_ago_is_not_counted_as_recent),
    T(a_thread_that_has_ended_keeps_its_cpu_until_that_is_past), T(a_watched_thread_is_read_however_little_it_runs),
    T(a_name_must_be_hotspots_own_to_give_a_kind), T(the_vm_threads_work_is_divided_by_the_time_of_its_operations))
