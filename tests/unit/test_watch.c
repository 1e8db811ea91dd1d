#include "core/target/news.h"
#include "core/target/slow_panes.h"
#include "core/target/watch.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"

#include <sys/eventfd.h>

#define SECOND ((gint64)G_USEC_PER_SEC)
#define PATIENCE_SECONDS 10
/* No tick falls within a test, so every sample has a cause that the test gave. */
#define LONG_INTERVAL 1e6

static const JtDemand overview = {.panes = JT_PANE_BIT(0)};
static const JtDemand two_panes = {.panes = JT_PANE_BIT(0) | JT_PANE_BIT(1)};

static JtSettings *settings;
static StandIn *stand_in;
static JtWatch *watch;
static int wake;
static JtCrew *crew;

static int set_up(G_GNUC_UNUSED void **state)
{
    settings = jt_settings_new(jt_plugins);
    settings->policy.interval = LONG_INTERVAL;
    stand_in = stand_in_new(settings, "shop", 4242);
    wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&watch, jt_watch_free);
    g_clear_pointer(&crew, jt_crew_free);
    stand_in_free(stand_in);
    jt_settings_free(settings);
    close(wake);
    return 0;
}

static void await_wake(void)
{
    JtDeadline deadline = jt_deadline(PATIENCE_SECONDS, NULL);
    jt_await_news(wake, -1, PATIENCE_SECONDS);
    assert_false(jt_deadline_passed(&deadline));
}

static GPtrArray *await_snapshots(JtDemand *served)
{
    GPtrArray *snapshots = NULL;
    while (!(snapshots = jt_watch_take_snapshots(watch, served)))
        await_wake();
    return snapshots;
}

static JtReceipt *await_receipt(void)
{
    JtReceipt *receipt = NULL;
    while (!(receipt = jt_watch_take_receipt(watch)))
        await_wake();
    return receipt;
}

static JtTicket ask(const char *action, JtRequestMode mode)
{
    g_autoptr(json_t) body = jt_request_new(action, json_object());
    JtRequest request = jt_request_issue(body, mode, JT_FROM_KEY);
    jt_watch_request(watch, &request);
    return request.ticket;
}

/* A sample that is due begins after the first of two dry runs at the latest, and so is over before the second. */
static guint samples_once_idle(void)
{
    for (int i = 0; i < 2; i++) {
        ask("nothing", JT_DRY_RUN);
        jt_receipt_free(await_receipt());
    }
    return stand_in_count(stand_in, STAND_IN_SAMPLE);
}

static void start(JtDemand demand)
{
    watch = jt_watch_new(stand_in_target(stand_in), demand, wake);
}

static void start_and_take_first(JtDemand demand)
{
    start(demand);
    g_ptr_array_unref(await_snapshots(NULL));
}

static void script(const JtIdentity *identity, JtTargetState state, double unread)
{
    JtSnapshot *snapshot = jt_snapshot_new(identity, state, 0);
    snapshot->unread = unread;
    GPtrArray *snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, snapshot);
    stand_in_script(stand_in, snapshots);
}

TEST(the_first_sample_comes_at_once_and_is_taken_once)
{
    start(two_panes);
    JtDemand served;
    g_autoptr(GPtrArray) snapshots = await_snapshots(&served);
    const JtSnapshot *snapshot = snapshots->pdata[0];
    assert_string_equal(snapshot->identity.id, "shop");
    assert_int_equal(snapshot->panes->len, 2);
    assert_int_equal(served.panes, two_panes.panes);
    assert_int_equal(samples_once_idle(), 1);
    assert_null(jt_watch_take_snapshots(watch, NULL));
}

TEST(ticks_fall_on_multiples_of_the_interval)
{
    assert_int_equal(jt_watch_next_tick(7000, 1000), 8000);
    assert_int_equal(jt_watch_next_tick(7749, 1000), 8000);
    assert_int_equal(jt_watch_next_tick(7751, 1000), 9000);
}

TEST(each_tick_brings_a_sample)
{
    settings->policy.interval = 0.001;
    start(overview);
    stand_in_await_count(stand_in, STAND_IN_SAMPLE, 3);
    assert_int_equal(stand_in_demand(stand_in, 2).panes, overview.panes);
}

TEST(a_demand_for_more_is_served_at_once)
{
    start_and_take_first(overview);
    jt_watch_set_demand(watch, two_panes);
    JtDemand served;
    g_ptr_array_unref(await_snapshots(&served));
    assert_int_equal(served.panes, two_panes.panes);
}

TEST(a_demand_for_no_more_waits_for_the_tick)
{
    start_and_take_first(two_panes);
    jt_watch_set_demand(watch, two_panes);
    jt_watch_set_demand(watch, overview);
    assert_int_equal(samples_once_idle(), 1);
}

TEST(a_new_focus_is_served_at_once)
{
    start_and_take_first((JtDemand){.server.focus = "one"});
    jt_watch_set_demand(watch, (JtDemand){.server.focus = "another"});
    assert_int_equal(samples_once_idle(), 2);
    assert_string_equal(stand_in_demand(stand_in, 1).server.focus, "another");
}

TEST(a_demand_that_comes_during_a_sample_gets_the_next)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    start(overview);
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    jt_watch_set_demand(watch, two_panes);
    stand_in_release(stand_in, STAND_IN_SAMPLE);
    assert_int_equal(samples_once_idle(), 2);

    JtDemand served;
    g_autoptr(GPtrArray) latest = jt_watch_take_snapshots(watch, &served);
    assert_int_equal(served.panes, two_panes.panes);
    assert_int_equal(((const JtSnapshot *)latest->pdata[0])->panes->len, 2);
}

TEST(a_file_is_read_on_without_a_wait)
{
    script(stand_in_identity(stand_in), JT_TARGET_FILE, 0.6);
    script(stand_in_identity(stand_in), JT_TARGET_FILE, 0.3);
    script(stand_in_identity(stand_in), JT_TARGET_FILE, 0);
    start(overview);
    stand_in_await_count(stand_in, STAND_IN_SAMPLE, 3);
    assert_int_equal(samples_once_idle(), 3);
}

TEST(a_halted_file_waits_for_the_tick)
{
    script(stand_in_identity(stand_in), JT_TARGET_FILE, 0.6);
    start_and_take_first((JtDemand){.halted = true});
    assert_int_equal(samples_once_idle(), 1);
}

/* With this interval, a tick is due whenever the worker looks. */
TEST(a_target_that_has_ended_gets_no_more_ticks)
{
    settings->policy.interval = 2e-6;
    stand_in_end(stand_in);
    start_and_take_first(overview);
    assert_int_equal(samples_once_idle(), 1);
}

TEST(a_server_is_polled_on_when_its_first_process_has_ended)
{
    settings->policy.interval = 0.001;
    script(&(JtIdentity){.id = (char *)"first", .name = (char *)"first"}, JT_TARGET_GONE, 0);
    start_and_take_first(overview);
    g_autoptr(GPtrArray) later = await_snapshots(NULL);
    assert_int_equal(((const JtSnapshot *)later->pdata[0])->state, JT_TARGET_GONE);
}

TEST(requests_run_in_order_and_each_gives_its_receipt)
{
    start_and_take_first(overview);
    JtTicket first_ticket = ask("first", JT_DRY_RUN);
    JtTicket second_ticket = ask("second", JT_FOR_REAL);
    g_autoptr(JtReceipt) first = await_receipt();
    g_autoptr(JtReceipt) second = await_receipt();
    assert_int_equal(first->request.ticket, first_ticket);
    assert_int_equal(first->request.mode, JT_DRY_RUN);
    assert_string_equal(first->outcome.summary, "first");
    assert_int_equal(second->request.ticket, second_ticket);
    assert_int_equal(second->request.origin, JT_FROM_KEY);
    assert_string_equal(jt_request_action(&second->request), "second");
    assert_null(second->error);
    assert_null(jt_watch_take_receipt(watch));
}

TEST(a_failure_is_in_the_receipt)
{
    stand_in_fail(stand_in, JT_ERROR_REFUSED, "it would crash");
    start(overview);
    ask("cap", JT_FOR_REAL);
    g_autoptr(JtReceipt) receipt = await_receipt();
    assert_true(jt_error_is(receipt->error, JT_ERROR_REFUSED));
}

TEST(a_change_is_read_back_at_once_and_a_dry_run_is_not)
{
    start_and_take_first(overview);
    assert_int_equal(samples_once_idle(), 1);
    ask("cap", JT_FOR_REAL);
    jt_receipt_free(await_receipt());
    assert_int_equal(samples_once_idle(), 2);
}

TEST(a_request_goes_before_a_sample_that_is_due)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    stand_in_block(stand_in, STAND_IN_REQUEST);
    start(overview);
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    jt_watch_set_demand(watch, two_panes);
    ask("cap", JT_DRY_RUN);
    stand_in_release(stand_in, STAND_IN_SAMPLE);
    stand_in_await_blocked(stand_in, STAND_IN_REQUEST);
    assert_int_equal(stand_in_count(stand_in, STAND_IN_SAMPLE), 1);
}

TEST(freeing_cuts_a_sample_short_and_drops_the_requests_behind_it)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    start(overview);
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    ask("cap", JT_FOR_REAL);
    g_clear_pointer(&watch, jt_watch_free);
    assert_true(stand_in_target_is_freed(stand_in));
    assert_int_equal(stand_in_count(stand_in, STAND_IN_REQUEST), 0);
}

TEST(stopping_lets_a_change_finish)
{
    stand_in_block(stand_in, STAND_IN_REQUEST);
    JtTarget *target = stand_in_target(stand_in);
    watch = jt_watch_new(target, overview, wake);
    ask("cap", JT_FOR_REAL);
    stand_in_await_blocked(stand_in, STAND_IN_REQUEST);
    jt_watch_stop(watch);
    assert_false(target->cancelled);
    stand_in_release(stand_in, STAND_IN_REQUEST);
    g_autoptr(JtReceipt) receipt = await_receipt();
    assert_null(receipt->error);
}

TEST(stopping_cancels_a_dry_run)
{
    stand_in_block(stand_in, STAND_IN_REQUEST);
    start(overview);
    ask("cap", JT_DRY_RUN);
    stand_in_await_blocked(stand_in, STAND_IN_REQUEST);
    jt_watch_stop(watch);
    g_autoptr(JtReceipt) receipt = await_receipt();
    assert_true(jt_error_is(receipt->error, JT_ERROR_TIMEOUT));
}

TEST(a_watch_on_order_takes_no_sample_of_its_own)
{
    settings->policy.interval = 2e-6;
    script(stand_in_identity(stand_in), JT_TARGET_FILE, 0.6);
    watch = jt_watch_new_on_order(stand_in_target(stand_in), wake);
    ask("cap", JT_FOR_REAL);
    jt_receipt_free(await_receipt());
    assert_int_equal(samples_once_idle(), 0);

    jt_watch_order_sample(watch, two_panes);
    g_ptr_array_unref(await_snapshots(NULL));
    assert_int_equal(samples_once_idle(), 1);
    assert_int_equal(stand_in_demand(stand_in, 0).panes, two_panes.panes);
}

TEST(a_cancelled_sample_still_gives_its_snapshots)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    watch = jt_watch_new_on_order(stand_in_target(stand_in), wake);
    jt_watch_order_sample(watch, overview);
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    jt_watch_cancel(watch);
    g_autoptr(GPtrArray) snapshots = await_snapshots(NULL);
    assert_int_equal(snapshots->len, 1);
}

static void start_on_crew(void)
{
    crew = jt_crew_new();
    watch = jt_watch_new_on_crew(stand_in_target(stand_in), overview, wake, crew);
}

TEST(a_crew_samples_at_each_tick)
{
    settings->policy.interval = 0.001;
    start_on_crew();
    for (int i = 0; i < 3; i++)
        g_ptr_array_unref(await_snapshots(NULL));
}

TEST(a_watch_leaves_its_crew_once_the_sample_there_is_over)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    start_on_crew();
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    jt_watch_set_demand(watch, two_panes);
    assert_int_equal(stand_in_count(stand_in, STAND_IN_SAMPLE), 1);
    stand_in_release(stand_in, STAND_IN_SAMPLE);
    assert_int_equal(samples_once_idle(), 2);
    assert_int_equal(stand_in_demand(stand_in, 1).panes, two_panes.panes);
}

TEST(a_watch_that_began_on_a_crew_runs_requests_and_ticks_on)
{
    settings->policy.interval = 0.001;
    start_on_crew();
    ask("cap", JT_DRY_RUN);
    jt_receipt_free(await_receipt());
    stand_in_await_count(stand_in, STAND_IN_SAMPLE, stand_in_count(stand_in, STAND_IN_SAMPLE) + 3);
    assert_int_equal(stand_in_count(stand_in, STAND_IN_REQUEST), 1);
}

TEST(freeing_cuts_a_crews_sample_short)
{
    stand_in_block(stand_in, STAND_IN_SAMPLE);
    start_on_crew();
    stand_in_await_blocked(stand_in, STAND_IN_SAMPLE);
    g_clear_pointer(&watch, jt_watch_free);
    assert_true(stand_in_target_is_freed(stand_in));
}

TEST(stuck_targets_hold_up_no_other_on_their_crew)
{
    enum { STUCK = 12 };
    settings->policy.interval = 0.001;
    start_on_crew();
    StandIn *stuck[STUCK];
    JtWatch *watches[STUCK];
    for (int i = 0; i < STUCK; i++) {
        stuck[i] = stand_in_new(settings, "stuck", i + 1);
        stand_in_block(stuck[i], STAND_IN_SAMPLE);
        watches[i] = jt_watch_new_on_crew(stand_in_target(stuck[i]), overview, wake, crew);
    }
    for (int i = 0; i < STUCK; i++)
        stand_in_await_blocked(stuck[i], STAND_IN_SAMPLE);
    stand_in_await_count(stand_in, STAND_IN_SAMPLE, stand_in_count(stand_in, STAND_IN_SAMPLE) + 5);
    for (int i = 0; i < STUCK; i++) {
        assert_int_equal(stand_in_count(stuck[i], STAND_IN_SAMPLE), 1);
        stand_in_release(stuck[i], STAND_IN_SAMPLE);
    }
    for (int i = 0; i < STUCK; i++) {
        stand_in_await_count(stuck[i], STAND_IN_SAMPLE, 3);
        jt_watch_free(watches[i]);
        stand_in_free(stuck[i]);
    }
}

/* The slow pane's table in a sample at that time. */
static JtTable *sample_slow_pane(JtSlowPanes *slow, JtTarget *target, gint64 now)
{
    JtDemand demand = {.panes = two_panes.panes, .slow = JT_PANE_BIT(1)};
    JtDemand trimmed = jt_slow_panes_trim(slow, demand, now);
    g_autoptr(GPtrArray) snapshots = jt_target_sample(target, &trimmed, (JtMoment){0});
    jt_slow_panes_complete(slow, snapshots, &trimmed, jt_plugins, now);
    const JtTable *pane = jt_snapshot_pane(snapshots->pdata[0], jt_plugins[1]->schema);
    assert_non_null(pane);
    return jt_table_ref(pane);
}

TEST(slow_panes_are_read_often_at_first_and_then_every_ten_seconds)
{
    g_auto(JtSlowPanes) slow = {0};
    g_autoptr(JtTarget) target = stand_in_target(stand_in);
    g_autoptr(JtTable) at_start = sample_slow_pane(&slow, target, 50 * SECOND);
    g_autoptr(JtTable) early = sample_slow_pane(&slow, target, 51 * SECOND);
    assert_ptr_not_equal(early, at_start);
    g_autoptr(JtTable) first = sample_slow_pane(&slow, target, 100 * SECOND);
    g_autoptr(JtTable) repeated = sample_slow_pane(&slow, target, 110 * SECOND - 1);
    g_autoptr(JtTable) fresh = sample_slow_pane(&slow, target, 110 * SECOND);
    assert_ptr_equal(repeated, first);
    assert_int_equal(stand_in_demand(stand_in, 3).panes, overview.panes);
    assert_ptr_not_equal(fresh, first);
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN(FRESH(the_first_sample_comes_at_once_and_is_taken_once), FRESH(ticks_fall_on_multiples_of_the_interval),
    FRESH(each_tick_brings_a_sample), FRESH(a_demand_for_more_is_served_at_once),
    FRESH(a_demand_for_no_more_waits_for_the_tick), FRESH(a_new_focus_is_served_at_once),
    FRESH(a_demand_that_comes_during_a_sample_gets_the_next), FRESH(a_file_is_read_on_without_a_wait),
    FRESH(a_halted_file_waits_for_the_tick), FRESH(a_target_that_has_ended_gets_no_more_ticks),
    FRESH(a_server_is_polled_on_when_its_first_process_has_ended),
    FRESH(requests_run_in_order_and_each_gives_its_receipt), FRESH(a_failure_is_in_the_receipt),
    FRESH(a_change_is_read_back_at_once_and_a_dry_run_is_not), FRESH(a_request_goes_before_a_sample_that_is_due),
    FRESH(freeing_cuts_a_sample_short_and_drops_the_requests_behind_it), FRESH(stopping_lets_a_change_finish),
    FRESH(stopping_cancels_a_dry_run), FRESH(a_watch_on_order_takes_no_sample_of_its_own),
    FRESH(a_cancelled_sample_still_gives_its_snapshots), FRESH(a_crew_samples_at_each_tick),
    FRESH(a_watch_leaves_its_crew_once_the_sample_there_is_over),
    FRESH(a_watch_that_began_on_a_crew_runs_requests_and_ticks_on), FRESH(freeing_cuts_a_crews_sample_short),
    FRESH(stuck_targets_hold_up_no_other_on_their_crew),
    FRESH(slow_panes_are_read_often_at_first_and_then_every_ten_seconds))
