/* The guard's events: their forms, their outlets, and a server's book of them. */
#include "core/os/lock.h"
#include "plugins/guard/book.h"
#include "plugins/guard/event_row.h"
#include "plugins/guard/outlet_file.h"
#include "plugins/guard/outlet_program.h"
#include "tests/unit/unit.h"
#include "tui/cli/guard_options.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define PATIENCE 60

static const JtIdentity shop = {.id = (char *)"shop", .pid = 4242, .name = (char *)"Shop", .version = (char *)"21.0.9"};
static const atomic_bool never;

/* Forms */

static JtGuardEvent a_stop(void)
{
    JtGuardEvent event = jt_guard_event(JT_GUARD_STOPPED, &shop, "stopped it");
    event.time = (gint64)86400 * G_USEC_PER_SEC;
    event.method = "a.B::c()V";
    event.cause = JT_BY_COMPILE_MEMORY;
    event.growth = 64 * MIB;
    event.cpu = 1.5;
    return event;
}

TEST(an_event_has_a_form_for_programs_and_one_for_people)
{
    JtGuardEvent event = a_stop();
    g_autoptr(json_t) object = jt_guard_event_json(&event);
    assert_text(jt_json_line(object),
                "{\"time\":\"1970-01-02T00:00:00.000Z\",\"event\":\"stopped\",\"pid\":4242,\"method\":\"a.B::c()V\","
                "\"id\":\"shop\",\"name\":\"Shop\",\"version\":\"21.0.9\",\"host\":null,\"cause\":\"compile-memory\","
                "\"growth\":67108864,\"cpu\":1.5,\"headroom\":null,\"message\":\"stopped it\"}");
    assert_text(jt_guard_event_describe(&event), "1970-01-02T00:00:00.000Z 4242 (Shop): stopped it");

    event.method = NULL;
    g_autoptr(json_t) without = jt_guard_event_json(&event);
    assert_null(json_object_get(without, "method"));
}

TEST(a_target_can_neither_forge_a_line_nor_fill_a_queue)
{
    JtIdentity sly = {.id = (char *)"sly", .pid = 7, .name = (char *)"a\njittop: b\033[2J\377"};
    JtGuardEvent event = jt_guard_event(JT_GUARD_REFUSED, &sly, "c\njittop: d\033[2J\n");
    g_autofree char *text = jt_guard_event_describe(&event);
    assert_null(strstr(text, "\njittop"));
    assert_null(strchr(text, '\033'));
    assert_contains(text, ": c\n  jittop: d");
    assert_true(g_utf8_validate(text, -1, NULL));

    g_autofree char *huge = g_strnfill(1 << 20, '\001');
    sly.name = sly.version = sly.host = huge;
    event.method = event.message = huge;
    g_autoptr(json_t) object = jt_guard_event_json(&event);
    g_autofree char *line = jt_json_line(object);
    g_autofree char *long_text = jt_guard_event_describe(&event);
    assert_true(strlen(line) < JT_OUTLET_ROOM / 2);
    assert_true(strlen(long_text) < JT_OUTLET_ROOM / 2);
}

/* Options */

static char *refusal_of(JtGuardOptions given)
{
    JtGuardPlan plan;
    g_autoptr(GError) error = NULL;
    assert_false(jt_guard_options_read(&given, NULL, &plan, &error));
    assert_true(jt_error_is(error, JT_ERROR_USAGE));
    return g_strdup(error->message);
}

TEST(a_level_is_more_than_zero_or_off)
{
    JtGuardPlan plan;
    JtGuardOptions given = {.compile_memory = (char *)"1.5 G", .compile_time = (char *)"OFF", .dry_run = TRUE};
    assert_true(jt_guard_options_read(&given, NULL, &plan, NULL));
    assert_number(plan.levels.compile_memory, 1536 * MIB);
    assert_number(plan.levels.compile_time, NAN);
    assert_number(plan.levels.headroom, 64 * MIB);
    assert_int_equal(plan.mode, JT_DRY_RUN);
    assert_int_equal(plan.force, JT_UNFORCED);

    assert_text(refusal_of((JtGuardOptions){.compile_memory = (char *)"512"}),
                "--compile-memory: '512' needs a unit, as in 512M or 1.5G");
    assert_text(refusal_of((JtGuardOptions){.compile_time = (char *)"0"}),
                "--compile-time: '0' is not more than zero; to do without this level, say off");
    assert_text(refusal_of((JtGuardOptions){.headroom = (char *)"-1M"}),
                "--headroom: '-1M' is not more than zero; to do without this level, say off");
    assert_text(refusal_of((JtGuardOptions){.headroom = (char *)""}),
                "--headroom: '' is neither off nor a size, such as 512M or 1.5G");
}

/* Outlets */

/* A drain that keeps what it is given, once its gate is open. */
typedef struct {
    GMutex mutex;
    GCond changed;
    GString *text;
    bool is_shut;
    bool is_entered;
    bool is_freed;
} Basin;

static bool deliver_to_basin(void *state, const char *line, G_GNUC_UNUSED const atomic_bool *abandoned, GError **error)
{
    Basin *basin = state;
    JT_LOCK(&basin->mutex);
    basin->is_entered = true;
    g_cond_broadcast(&basin->changed);
    while (basin->is_shut)
        g_cond_wait(&basin->changed, &basin->mutex);
    if (g_str_has_prefix(line, "bad"))
        return jt_fail(error, JT_ERROR_FAILED, "it is full");
    g_string_append(basin->text, line);
    return true;
}

static void set_flag(Basin *basin, bool *flag, bool value)
{
    JT_LOCK(&basin->mutex);
    *flag = value;
    g_cond_broadcast(&basin->changed);
}

static void await_flag(Basin *basin, const bool *flag)
{
    JT_LOCK(&basin->mutex);
    while (!*flag)
        g_cond_wait(&basin->changed, &basin->mutex);
}

static void note_freed(void *state)
{
    Basin *basin = state;
    set_flag(basin, &basin->is_freed, true);
}

static JtOutlet *outlet_to(Basin *basin, JtOutlet *complaints)
{
    basin->text = g_string_new(NULL);
    JtDrain drain = {.name = "the basin", .deliver = deliver_to_basin, .free = note_freed, .state = basin};
    return jt_outlet_new(drain, complaints);
}

static char *close_basin(JtOutlet *outlet, Basin *basin)
{
    jt_outlet_close(outlet, jt_deadline(PATIENCE, NULL));
    return g_string_free(basin->text, FALSE);
}

static void put_numbered(JtOutlet *outlet, int count)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *line = g_strdup_printf("%01023d\n", i);
        jt_outlet_put(outlet, line);
    }
}

TEST(a_stalled_outlet_keeps_the_latest_lines_and_counts_the_rest)
{
    static Basin heard;
    static Basin slow = {.is_shut = true};
    JtOutlet *complaints = outlet_to(&heard, NULL);
    JtOutlet *outlet = outlet_to(&slow, complaints);
    jt_outlet_put(outlet, "first\n");
    await_flag(&slow, &slow.is_entered);
    put_numbered(outlet, JT_OUTLET_ROOM / 1024 + 44);
    set_flag(&slow, &slow.is_shut, false);

    g_autofree char *text = close_basin(outlet, &slow);
    assert_int_equal(strlen(text), strlen("first\n") + JT_OUTLET_ROOM);
    assert_int_equal(strtol(text + strlen("first\n"), NULL, 10), 44);
    assert_text(close_basin(complaints, &heard),
                "jittop: the basin is missing events: it does not keep up\njittop: the basin has missed 44 events\n");
}

TEST(an_outlet_with_nobody_to_complain_to_tells_its_own_drain)
{
    static Basin slow = {.is_shut = true};
    JtOutlet *outlet = outlet_to(&slow, NULL);
    jt_outlet_put(outlet, "first\n");
    await_flag(&slow, &slow.is_entered);
    put_numbered(outlet, JT_OUTLET_ROOM / 1024 + 1);
    set_flag(&slow, &slow.is_shut, false);
    g_autofree char *text = close_basin(outlet, &slow);
    assert_true(g_str_has_suffix(text, "\njittop: the basin has missed 1 event\n"));
}

TEST(a_failure_is_told_once)
{
    static Basin heard;
    static Basin full;
    JtOutlet *complaints = outlet_to(&heard, NULL);
    JtOutlet *outlet = outlet_to(&full, complaints);
    for (int i = 0; i < 3; i++)
        jt_outlet_put(outlet, "bad\n");
    jt_outlet_put(outlet, "good\n");
    assert_text(close_basin(outlet, &full), "good\n");
    assert_text(close_basin(complaints, &heard),
                "jittop: the basin is missing events: it is full\njittop: the basin has missed 3 events\n");
}

TEST(a_stuck_outlet_is_left_behind_and_frees_itself_later)
{
    static Basin heard;
    static Basin stuck = {.is_shut = true};
    JtOutlet *complaints = outlet_to(&heard, NULL);
    JtOutlet *outlet = outlet_to(&stuck, complaints);
    put_numbered(outlet, 3);
    await_flag(&stuck, &stuck.is_entered);
    jt_outlet_close(outlet, jt_deadline(0, NULL));
    assert_text(close_basin(complaints, &heard), "jittop: the basin has missed 3 events\n");

    set_flag(&stuck, &stuck.is_shut, false);
    await_flag(&stuck, &stuck.is_freed);
    await_flag(&heard, &heard.is_freed);
    g_string_free(stuck.text, TRUE);
}

static void *put_some(void *outlet)
{
    put_numbered(outlet, 50);
    return NULL;
}

TEST(lines_from_several_threads_all_arrive)
{
    static Basin basin;
    JtOutlet *outlet = outlet_to(&basin, NULL);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("putter", put_some, outlet);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    g_autofree char *text = close_basin(outlet, &basin);
    assert_int_equal(strlen(text), 4 * 50 * 1024);
}

/* Drains. Each test runs in an empty folder. */

static int enter_folder(void **state)
{
    *state = g_dir_make_tmp("jittop-events-XXXXXX", NULL);
    return chdir(*state);
}

static int remove_folder(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) entries = g_dir_open(".", 0, NULL);
    for (const char *name = g_dir_read_name(entries); name; name = g_dir_read_name(entries))
        g_unlink(name);
    return chdir("/") || g_rmdir(folder);
}

#define IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, remove_folder)

static char *contents(const char *path)
{
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* The error's message, or "done". */
static char *deliver(const JtDrain *drain, const char *line)
{
    g_autoptr(GError) error = NULL;
    if (drain->deliver(drain->state, line, &never, &error))
        return g_strdup("done");
    return g_strdup(error->message);
}

TEST(a_log_is_appended_to_and_survives_rotation)
{
    g_file_set_contents("log", "old\n", -1, NULL);
    JtDrain log;
    assert_true(jt_drain_to_log("log", &log, NULL));
    assert_text(deliver(&log, "one\n"), "done");
    assert_int_equal(g_rename("log", "log.1"), 0);
    assert_text(deliver(&log, "two\n"), "done");
    assert_text(contents("log.1"), "old\none\n");
    assert_text(contents("log"), "two\n");
    assert_int_equal(truncate("log", 0), 0);
    assert_text(deliver(&log, "three\n"), "done");
    assert_text(contents("log"), "three\n");
    log.free(log.state);
    assert_false(jt_drain_to_log("missing/log", &log, NULL));
}

TEST(a_full_disk_leaves_no_half_line)
{
    JtDrain log;
    assert_true(jt_drain_to_log("log", &log, NULL));
    assert_text(deliver(&log, "one\n"), "done");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 6, .rlim_max = usual.rlim_max});
    char *failure = deliver(&log, "two\n");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_text(failure, g_strerror(EFBIG));
    assert_text(deliver(&log, "three\n"), "done");
    assert_text(contents("log"), "one\nthree\n");
    log.free(log.state);
}

static char *read_fifo_once(const char *path)
{
    g_auto(JtFd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    JtDeadline deadline = jt_deadline(PATIENCE, NULL);
    char *text = g_malloc0(100);
    while (read(fd, text, 99) <= 0)
        assert_true(jt_deadline_pause(&deadline));
    return text;
}

TEST(lines_wait_for_the_next_reader_of_a_fifo)
{
    assert_int_equal(mkfifo("fifo", 0600), 0);
    JtDrain log;
    assert_true(jt_drain_to_log("fifo", &log, NULL));
    JtOutlet *outlet = jt_outlet_new(log, NULL);
    jt_outlet_put(outlet, "one\n");
    assert_text(read_fifo_once("fifo"), "one\n");
    jt_outlet_put(outlet, "two\n");
    assert_text(read_fifo_once("fifo"), "two\n");
    jt_outlet_close(outlet, jt_deadline(PATIENCE, NULL));
}

static JtDrain script(const char *text, double seconds)
{
    g_file_set_contents("script", text, -1, NULL);
    g_chmod("script", 0700);
    JtDrain drain;
    assert_true(jt_drain_to_program("./script", seconds, &drain, NULL));
    return drain;
}

static char *run_script(const char *text, double seconds)
{
    JtDrain drain = script(text, seconds);
    char *result = deliver(&drain, "$(line)\n");
    drain.free(drain.state);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    return result;
}

TEST(a_program_gets_the_line_and_nothing_else_of_ours)
{
    g_auto(JtFd) inheritable = dup2(STDERR_FILENO, 77);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, SIG_IGN);
    assert_true(inheritable >= 0);

    assert_text(run_script("#!/bin/sh\ncat >input; [ $# = 0 ] && [ ! -e /proc/$$/fd/77 ]", PATIENCE), "done");
    assert_text(contents("input"), "$(line)\n");
    assert_text(run_script("#!/bin/sh\n[ /proc/$$/fd/1 -ef /proc/$$/fd/2 ]", PATIENCE), "done");
    assert_text(run_script("#!/bin/sh\nkill -TERM $$", PATIENCE), "it was ended by signal 15");
    assert_text(run_script("#!/bin/sh\nkill -USR1 $$", PATIENCE), "it was ended by signal " G_STRINGIFY(SIGUSR1));
    pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
}

TEST(a_script_without_a_first_line_is_explained)
{
    if (g_getenv("UNDER_QEMU_USER")) /* test_unit.py has the reason */
        skip();
    assert_text(run_script("exit 0", PATIENCE), "it cannot be run; a script needs a first line such as #!/bin/sh");
}

TEST(a_program_that_fails_or_hangs_is_reported)
{
    assert_text(run_script("#!/bin/sh\nexit 3", PATIENCE), "it exited with status 3");
    assert_text(run_script("#!/bin/sh\nsleep 600", 0.05), "it was killed after 50ms");

    JtDrain drain;
    g_autoptr(GError) error = NULL;
    g_chmod("script", 0600);
    assert_false(jt_drain_to_program("./script", PATIENCE, &drain, &error));
    assert_string_equal(error->message, "--exec cannot run './script': it is not an executable file");
}

TEST(closing_kills_a_hanging_program_with_its_children)
{
    assert_int_equal(mkfifo("fifo", 0600), 0);
    g_auto(JtFd) fifo = open("fifo", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    JtOutlet *outlet = jt_outlet_new(script("#!/bin/sh\nexec >fifo; sleep 600 & echo; wait", 600), NULL);
    jt_outlet_put(outlet, "line\n");
    JtDeadline deadline = jt_deadline(PATIENCE, NULL);
    assert_true(jt_wait_fd(fifo, POLLIN, &deadline));
    jt_outlet_close(outlet, jt_deadline(0, NULL));
    assert_true(jt_wait_fd(fifo, POLLHUP, &deadline));
}

/* The book */

static gint64 now;

static gint64 read_clock(void)
{
    return now;
}

static void add(JtGuardBook *book, JtGuardEventKind kind, const JtIdentity *target)
{
    JtGuardEvent event = jt_guard_event(kind, target, "words");
    jt_guard_book_add(book, &event);
}

static guint count_targets(JtGuardBook *book)
{
    g_autoptr(GArray) totals = jt_guard_book_totals(book);
    return totals->len;
}

TEST(a_book_keeps_the_latest_events_and_counts_all)
{
    g_autoptr(JtGuardBook) book = jt_guard_book_new(read_clock);
    assert_null(jt_guard_book_read(book, shop.id));
    add(book, JT_GUARD_GUARDING, &shop);
    g_autoptr(JtTable) first = jt_guard_book_read(book, shop.id);
    for (int i = 0; i < 150; i++)
        add(book, JT_GUARD_STOPPED, &shop);
    add(book, JT_GUARD_UNHEEDED, &shop);

    g_autoptr(JtTable) pane = jt_guard_book_read(book, shop.id);
    assert_int_equal(jt_table_length(first), 1);
    assert_int_equal(jt_table_length(pane), JT_BOOK_EVENTS);
    assert_true(jt_guard_row_is(jt_table_row(pane, 0), JT_GUARD_UNHEEDED));
    assert_string_equal(pane->partial, "the latest 100 of 152 events");
    g_autoptr(GArray) totals = jt_guard_book_totals(book);
    assert_int_equal(g_array_index(totals, JtGuardTotals, 0).counts[JT_GUARD_STOPPED], 150);
}

TEST(a_book_forgets_only_jvms_that_are_not_watched)
{
    g_autoptr(JtGuardBook) book = jt_guard_book_new(read_clock);
    add(book, JT_GUARD_GUARDING, &shop);
    for (int pid = 1; pid <= JT_BOOK_ENDED + 10; pid++) {
        JtFigure id = jt_format(JT_ID, pid);
        add(book, JT_GUARD_ENDED, &(JtIdentity){.id = id.text, .pid = pid});
    }
    assert_int_equal(count_targets(book), JT_BOOK_ENDED + 1);
    assert_null(jt_guard_book_read(book, "10"));
    now += JT_BOOK_ENDED_US + 1;
    assert_int_equal(count_targets(book), 1);

    for (int pid = 1; pid <= JT_BOOK_UNWATCHED + 10; pid++) {
        JtFigure id = jt_format(JT_ID, pid);
        add(book, JT_GUARD_REFUSED, &(JtIdentity){.id = id.text, .pid = pid});
        jt_guard_book_await_end(book, id.text, jt_deadline(3600, NULL));
    }
    assert_int_equal(count_targets(book), JT_BOOK_UNWATCHED + 1);
}

static void *end_shop(void *book)
{
    add(book, JT_GUARD_ENDED, &shop);
    return NULL;
}

TEST(the_last_sample_waits_for_the_last_event)
{
    g_autoptr(JtGuardBook) book = jt_guard_book_new(read_clock);
    jt_guard_book_await_end(book, shop.id, jt_deadline(3600, NULL));
    add(book, JT_GUARD_GUARDING, &shop);
    jt_guard_book_await_end(book, shop.id, jt_deadline(0, NULL));
    GThread *guard = g_thread_new("guard", end_shop, book);
    jt_guard_book_await_end(book, shop.id, jt_deadline(PATIENCE, NULL));
    g_autoptr(JtTable) pane = jt_guard_book_read(book, shop.id);
    assert_true(jt_guard_row_is(jt_table_row(pane, 0), JT_GUARD_ENDED));
    g_thread_join(guard);
}

RUN(T(an_event_has_a_form_for_programs_and_one_for_people), T(a_target_can_neither_forge_a_line_nor_fill_a_queue),
    T(a_level_is_more_than_zero_or_off), T(a_stalled_outlet_keeps_the_latest_lines_and_counts_the_rest),
    T(an_outlet_with_nobody_to_complain_to_tells_its_own_drain), T(a_failure_is_told_once),
    T(a_stuck_outlet_is_left_behind_and_frees_itself_later), T(lines_from_several_threads_all_arrive),
    IN_FOLDER(a_log_is_appended_to_and_survives_rotation), IN_FOLDER(a_full_disk_leaves_no_half_line),
    IN_FOLDER(lines_wait_for_the_next_reader_of_a_fifo), IN_FOLDER(a_program_gets_the_line_and_nothing_else_of_ours),
    IN_FOLDER(a_script_without_a_first_line_is_explained), IN_FOLDER(a_program_that_fails_or_hangs_is_reported),
    IN_FOLDER(closing_kills_a_hanging_program_with_its_children), T(a_book_keeps_the_latest_events_and_counts_all),
    T(a_book_forgets_only_jvms_that_are_not_watched), T(the_last_sample_waits_for_the_last_event))
