/* The rules at the top of fleet.h. */
#include "core/target/discovery.h"
#include "core/target/fleet.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"

#include <poll.h>
#include <sys/eventfd.h>

#define SECOND ((gint64)G_USEC_PER_SEC)
#define DAY (86400 * SECOND)
#define PATIENCE_SECONDS 10
/* No tick falls within a test, so every sample has a cause that the test gave. */
#define LONG_INTERVAL 1e6

static JtSettings *settings;
static GPtrArray *stand_ins;
static GPtrArray *named; /* the targets that the fleet starts with */
static JtFleet *fleet;
static gint64 now;

/* The linker takes these in place of scanner.c, so that a scan finds what the test says, and nothing on this host. */
struct JtScanner {
    GQueue found;
    bool scanned;
    guint left_out;
};

JtScanner *jt_scanner_new(G_GNUC_UNUSED const JtSettings *unused, G_GNUC_UNUSED int wake)
{
    return g_new0(JtScanner, 1);
}

void jt_scanner_free(JtScanner *scanner)
{
    g_queue_clear_full(&scanner->found, (GDestroyNotify)jt_target_free);
    g_free(scanner);
}

JtTarget *jt_scanner_take(JtScanner *scanner)
{
    return g_queue_pop_head(&scanner->found);
}

bool jt_scanner_has_scanned(const JtScanner *scanner)
{
    return scanner->scanned;
}

guint jt_scanner_left_out(const JtScanner *scanner)
{
    return scanner->left_out;
}

static int set_up(G_GNUC_UNUSED void **state)
{
    settings = jt_settings_new(jt_plugins);
    settings->policy.interval = LONG_INTERVAL;
    stand_ins = g_ptr_array_new_with_free_func((GDestroyNotify)stand_in_free);
    named = jt_targets_new();
    now = DAY;
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&fleet, jt_fleet_free);
    g_ptr_array_unref(named);
    g_ptr_array_unref(stand_ins);
    jt_settings_free(settings);
    return 0;
}

static gint64 read_clock(void)
{
    return now;
}

static StandIn *new_stand_in(const char *id)
{
    StandIn *stand_in = stand_in_new(settings, id, 4242);
    g_ptr_array_add(stand_ins, stand_in);
    return stand_in;
}

/* As on the command line, before the fleet starts. */
static StandIn *name_target(const char *id)
{
    StandIn *stand_in = new_stand_in(id);
    g_ptr_array_add(named, stand_in_target(stand_in));
    return stand_in;
}

/* The next update takes it in. */
static StandIn *scan_target(const char *id)
{
    StandIn *stand_in = new_stand_in(id);
    g_queue_push_tail(&fleet->scanner->found, stand_in_target(stand_in));
    return stand_in;
}

static JtSnapshot *served_snapshot(const char *id, JtTargetState state)
{
    JtIdentity identity = {.id = (char *)id, .name = (char *)id, .address = (char *)"http://server.invalid"};
    return jt_snapshot_new(&identity, state, 0);
}

#define LIVE(id) served_snapshot(id, JT_TARGET_LIVE)
#define GONE(id) served_snapshot(id, JT_TARGET_GONE)
/* The stand-in's next sample has these snapshots. */
#define REPORT(stand_in, ...) report(stand_in, (JtSnapshot *[]){__VA_ARGS__, NULL})

static void report(StandIn *stand_in, JtSnapshot *const *each)
{
    GPtrArray *snapshots = jt_snapshots_new();
    for (; *each; each++)
        g_ptr_array_add(snapshots, *each);
    stand_in_script(stand_in, snapshots);
}

/* A worker adds 1 to the eventfd for each sample and each receipt. */
static void await_news(eventfd_t count)
{
    JtDeadline deadline = jt_deadline(PATIENCE_SECONDS, NULL);
    for (eventfd_t seen = 0; seen < count;) {
        eventfd_t more = 0;
        assert_true(jt_wait_fd(fleet->wake, POLLIN, &deadline));
        eventfd_read(fleet->wake, &more);
        seen += more;
    }
}

static void take_news(eventfd_t count)
{
    await_news(count);
    jt_fleet_update(fleet);
}

static void launch(JtFleetPlan plan)
{
    plan.targets = named;
    plan.clock = read_clock;
    fleet = jt_fleet_new(settings, plan);
}

/* Also takes in each target's first sample. */
static void start(JtFleetPlan plan)
{
    launch(plan);
    take_news(fleet->watches->len);
}

static void take_in_scanned_target(void)
{
    jt_fleet_update(fleet);
    take_news(1);
}

/* In place of a tick: a new position is a demand that every watch serves at once. */
static void sample_again(void)
{
    fleet->plan.position.steps++;
    jt_fleet_demand(fleet, 0);
    take_news(fleet->watches->len);
}

static void let_pass(gint64 time)
{
    now += time;
    jt_fleet_update(fleet);
}

static char *listed_ids(void)
{
    g_autoptr(GPtrArray) snapshots = jt_fleet_snapshots(fleet);
    GString *ids = g_string_new(NULL);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        g_string_append_printf(ids, "%s%s", i ? " " : "", snapshot->identity.id);
    }
    return g_string_free(ids, FALSE);
}

static JtDemand latest_demand(StandIn *stand_in)
{
    return stand_in_demand(stand_in, stand_in_count(stand_in, STAND_IN_SAMPLE) - 1);
}

/* The index of a pane that an open target is not asked for while nobody looks at it. */
static int pane_on_demand(const JtDemand *standing)
{
    int pane = 0;
    while (standing->panes & JT_PANE_BIT(pane))
        pane++;
    assert_true(pane < jt_plugins_count(jt_plugins));
    return pane;
}

TEST(a_named_target_is_open_and_listed_before_it_answers)
{
    StandIn *shop = name_target("shop");
    stand_in_block(shop, STAND_IN_SAMPLE);
    launch((JtFleetPlan){.drawn = true});
    jt_fleet_update(fleet);
    const JtMember *member = jt_fleet_find(fleet, "shop");
    assert_true(member->open);
    assert_int_equal(member->snapshot->panes->len, 0);
    assert_ptr_equal(jt_fleet_owner(fleet, jt_table_row(fleet->merged[0], 0)), member);

    stand_in_release(shop, STAND_IN_SAMPLE);
    take_news(1);
    assert_true(member->snapshot->panes->len > 0);
    assert_true(member->served.open);
}

TEST(freeing_ends_the_samples_under_way_and_frees_every_target)
{
    StandIn *stuck = name_target("stuck");
    StandIn *idle = name_target("idle");
    stand_in_block(stuck, STAND_IN_SAMPLE);
    launch((JtFleetPlan){0});
    stand_in_await_blocked(stuck, STAND_IN_SAMPLE);
    g_clear_pointer(&fleet, jt_fleet_free);
    assert_true(stand_in_target_is_freed(stuck));
    assert_true(stand_in_target_is_freed(idle));
}

TEST(a_scan_adds_new_targets_closed)
{
    name_target("shop");
    start((JtFleetPlan){.everything = true});
    assert_false(jt_fleet_has_scanned(fleet));
    StandIn *twin = scan_target("shop");
    StandIn *other = scan_target("other");
    fleet->scanner->scanned = true;
    take_in_scanned_target();
    assert_true(jt_fleet_has_scanned(fleet));
    assert_text(listed_ids(), "shop other");
    assert_true(stand_in_target_is_freed(twin));
    assert_false(jt_fleet_find(fleet, "other")->open);
    assert_false(latest_demand(other).open);
    assert_int_equal(latest_demand(other).panes, JT_PANE_BIT(0));
}

TEST(a_scan_opens_what_is_followed_and_passes_over_the_rest)
{
    g_autoptr(GPtrArray) followed = g_ptr_array_new();
    g_ptr_array_add(followed, (void *)"SHOP");
    start((JtFleetPlan){.followed = followed});
    StandIn *shop = scan_target("com.acme.Shop");
    StandIn *other = scan_target("other");
    take_in_scanned_target();
    assert_text(listed_ids(), "com.acme.Shop");
    assert_true(latest_demand(shop).open);
    assert_true(stand_in_target_is_freed(other));
}

TEST(members_come_and_go_with_their_watchs_reports)
{
    StandIn *server = name_target("server");
    REPORT(server, LIVE("a"), LIVE("b"));
    REPORT(server, LIVE("b"), LIVE("c"));
    start((JtFleetPlan){.everything = true});
    assert_text(listed_ids(), "a b");
    assert_null(jt_fleet_find(fleet, "server"));

    sample_again();
    assert_text(listed_ids(), "b c");
    assert_null(jt_fleet_find(fleet, "a"));
    assert_false(stand_in_target_is_freed(server));
}

TEST(a_held_member_is_unlisted_but_stays_until_it_is_let_go)
{
    StandIn *server = name_target("server");
    REPORT(server, LIVE("a"), LIVE("b"));
    REPORT(server, LIVE("b"));
    start((JtFleetPlan){.drawn = true});
    JtMember *selected = NULL;
    JtMember *in_dialog = NULL;
    jt_member_hold(&selected, jt_fleet_find(fleet, "a"));
    jt_member_hold(&in_dialog, selected);
    sample_again();
    assert_text(listed_ids(), "b");
    assert_int_equal(jt_table_length(fleet->merged[0]), 1);

    jt_member_hold(&selected, jt_fleet_find(fleet, "b"));
    jt_fleet_update(fleet);
    assert_ptr_equal(jt_fleet_find(fleet, "a"), in_dialog);
    jt_member_hold(&in_dialog, NULL);
    jt_fleet_update(fleet);
    assert_null(jt_fleet_find(fleet, "a"));
}

TEST(a_process_that_two_watches_report_stays_with_the_one_that_lists_it)
{
    StandIn *first = name_target("first");
    StandIn *second = name_target("second");
    REPORT(first, LIVE("shared"), LIVE("a"));
    REPORT(second, LIVE("shared"), LIVE("b"));
    start((JtFleetPlan){0});
    assert_text(listed_ids(), "shared a b");
    assert_ptr_equal(jt_fleet_find(fleet, "shared")->watch, jt_fleet_find(fleet, "a")->watch);

    REPORT(first, LIVE("a"));
    sample_again();
    assert_ptr_equal(jt_fleet_find(fleet, "shared")->watch, jt_fleet_find(fleet, "b")->watch);
}

TEST(a_closed_member_goes_with_its_watch_ten_seconds_after_its_end)
{
    start((JtFleetPlan){.everything = true, .drawn = true});
    StandIn *shop = scan_target("shop");
    take_in_scanned_target();
    let_pass(DAY);
    stand_in_end(shop);
    sample_again();
    let_pass(10 * SECOND);
    assert_text(listed_ids(), "shop");

    let_pass(1);
    assert_int_equal(fleet->members->len, 0);
    assert_int_equal(jt_table_length(fleet->merged[0]), 0);
    assert_int_equal(fleet->watches->len, 0);
    assert_true(stand_in_target_is_freed(shop));
}

TEST(an_open_member_goes_five_minutes_after_the_first_word_of_its_end)
{
    stand_in_end(name_target("shop"));
    start((JtFleetPlan){.everything = true});
    gint64 ended_at = jt_fleet_find(fleet, "shop")->ended_at;
    let_pass(300 * SECOND);
    sample_again();
    assert_text(listed_ids(), "shop");
    assert_true(jt_fleet_find(fleet, "shop")->ended_at <= ended_at);
    let_pass(1);
    assert_null(jt_fleet_find(fleet, "shop"));
}

TEST(a_hold_outlasts_that_time_and_keeps_the_watch)
{
    StandIn *shop = name_target("shop");
    stand_in_end(shop);
    start((JtFleetPlan){.everything = true});
    JtMember *held = NULL;
    jt_member_hold(&held, jt_fleet_find(fleet, "shop"));
    let_pass(DAY);
    assert_false(stand_in_target_is_freed(shop));
    jt_member_hold(&held, NULL);
    jt_fleet_update(fleet);
    assert_true(stand_in_target_is_freed(shop));
}

TEST(a_fleet_that_does_not_scan_keeps_what_has_ended)
{
    stand_in_end(name_target("shop"));
    start((JtFleetPlan){0});
    let_pass(DAY);
    assert_text(listed_ids(), "shop");
    assert_true(jt_member_has_ended(jt_fleet_find(fleet, "shop")));
}

/* The second server has nothing that the first does not list. */
static StandIn *start_with_needless_watch(JtFleetPlan plan)
{
    StandIn *first = name_target("first");
    StandIn *second = name_target("second");
    REPORT(first, LIVE("shared"));
    REPORT(second, LIVE("shared"));
    start(plan);
    assert_int_equal(fleet->members->len, 1);
    return second;
}

TEST(a_fleet_that_scans_frees_a_watch_with_its_last_member)
{
    assert_true(stand_in_target_is_freed(start_with_needless_watch((JtFleetPlan){.everything = true})));
}

TEST(any_other_fleet_keeps_its_watches)
{
    assert_false(stand_in_target_is_freed(start_with_needless_watch((JtFleetPlan){0})));
}

TEST(a_servers_member_that_has_ended_stays_as_long_as_the_server_lists_it)
{
    StandIn *server = name_target("server");
    REPORT(server, GONE("a"), LIVE("b"));
    REPORT(server, LIVE("b"));
    start((JtFleetPlan){.everything = true});
    let_pass(DAY);
    assert_text(listed_ids(), "a b");
    sample_again();
    assert_null(jt_fleet_find(fleet, "a"));
}

TEST(a_drawn_fleet_keeps_an_open_members_last_data_for_good)
{
    stand_in_end(name_target("shop"));
    start((JtFleetPlan){.everything = true, .drawn = true});
    let_pass(DAY);
    assert_text(listed_ids(), "shop");
}

TEST(also_when_its_server_forgets_it_unless_it_is_closed_or_replayed)
{
    JtSnapshot *closed = GONE("closed");
    closed->closed = true;
    JtSnapshot *replayed = GONE("replayed");
    replayed->timeline = jt_timeline_new();
    StandIn *server = name_target("server");
    REPORT(server, GONE("open"), closed, replayed, LIVE("b"));
    REPORT(server, LIVE("b"));
    start((JtFleetPlan){.drawn = true});
    assert_text(listed_ids(), "open closed replayed b");
    sample_again();
    assert_text(listed_ids(), "open b");
    assert_int_equal(jt_table_length(fleet->merged[0]), 2);
}

TEST(what_a_member_wants_is_served_at_once_when_it_is_open)
{
    StandIn *shop = name_target("shop");
    start((JtFleetPlan){.everything = true});
    StandIn *other = scan_target("other");
    take_in_scanned_target();
    JtDemand standing = latest_demand(shop);
    int pane = pane_on_demand(&standing);
    JtMember *member = jt_fleet_find(fleet, "other");
    member->wanted = JT_PANE_BIT(pane);
    sample_again();
    assert_false(jt_member_was_asked(member, pane));

    member->open = true;
    jt_fleet_demand(fleet, 0);
    take_news(1);
    assert_true(jt_member_was_asked(member, pane));
    assert_int_equal(latest_demand(other).panes, standing.panes | JT_PANE_BIT(pane));
    assert_int_equal(latest_demand(shop).panes, standing.panes);
}

TEST(a_server_is_asked_for_a_pane_of_one_member_or_of_all)
{
    StandIn *server = name_target("server");
    REPORT(server, LIVE("a"), LIVE("b"));
    start((JtFleetPlan){0});
    JtDemand standing = latest_demand(server);
    int pane = pane_on_demand(&standing);
    jt_fleet_find(fleet, "b")->wanted = JT_PANE_BIT(pane);
    sample_again();
    assert_false(jt_member_was_asked(jt_fleet_find(fleet, "a"), pane));
    assert_true(jt_member_was_asked(jt_fleet_find(fleet, "b"), pane));

    fleet->plan.position.steps++;
    jt_fleet_demand(fleet, JT_PANE_BIT(pane));
    take_news(1);
    assert_true(jt_member_was_asked(jt_fleet_find(fleet, "a"), pane));
}

TEST(the_opening_action_goes_once_to_each_running_jvm)
{
    JtSnapshot *each[] = {GONE("ended"), LIVE("jvm"), LIVE("program"), NULL};
    for (int i = 0; each[i]; i++) {
        each[i]->identity.runtime = g_strdup(g_str_equal(each[i]->identity.id, "program") ? "probe" : "hotspot");
        g_ptr_array_add(each[i]->panes, jt_table_new(jt_plugins[0]->schema));
    }
    StandIn *server = name_target("server");
    report(server, each);
    start((JtFleetPlan){.opening = "trace"});
    jt_fleet_demand(fleet, 0);
    take_news(2); /* the receipt, and the sample after a change */
    sample_again();
    assert_int_equal(stand_in_count(server, STAND_IN_REQUEST), 1);
    const JtRequest *request = stand_in_request(server, 0);
    assert_string_equal(jt_request_action(request), "trace");
    assert_string_equal(jt_request_target(request), "jvm");
    assert_int_equal(request->origin, JT_FROM_COMMAND);
}

TEST(the_list_says_how_many_targets_are_left_out_while_any_are)
{
    launch((JtFleetPlan){.everything = true, .drawn = true});
    scan_target("shop");
    jt_fleet_update(fleet);
    take_news(1);
    fleet->scanner->left_out = 7;
    jt_fleet_update(fleet);
    assert_true(g_str_has_prefix(fleet->merged[0]->partial, "7 more targets are left out"));
    fleet->scanner->left_out = 0;
    jt_fleet_update(fleet);
    assert_null(fleet->merged[0]->partial);
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN(FRESH(a_named_target_is_open_and_listed_before_it_answers),
    FRESH(freeing_ends_the_samples_under_way_and_frees_every_target), FRESH(a_scan_adds_new_targets_closed),
    FRESH(a_scan_opens_what_is_followed_and_passes_over_the_rest), FRESH(members_come_and_go_with_their_watchs_reports),
    FRESH(a_held_member_is_unlisted_but_stays_until_it_is_let_go),
    FRESH(a_process_that_two_watches_report_stays_with_the_one_that_lists_it),
    FRESH(a_closed_member_goes_with_its_watch_ten_seconds_after_its_end),
    FRESH(an_open_member_goes_five_minutes_after_the_first_word_of_its_end),
    FRESH(a_hold_outlasts_that_time_and_keeps_the_watch), FRESH(a_fleet_that_does_not_scan_keeps_what_has_ended),
    FRESH(a_fleet_that_scans_frees_a_watch_with_its_last_member), FRESH(any_other_fleet_keeps_its_watches),
    FRESH(a_servers_member_that_has_ended_stays_as_long_as_the_server_lists_it),
    FRESH(a_drawn_fleet_keeps_an_open_members_last_data_for_good),
    FRESH(also_when_its_server_forgets_it_unless_it_is_closed_or_replayed),
    FRESH(what_a_member_wants_is_served_at_once_when_it_is_open),
    FRESH(a_server_is_asked_for_a_pane_of_one_member_or_of_all),
    FRESH(the_list_says_how_many_targets_are_left_out_while_any_are),
    FRESH(the_opening_action_goes_once_to_each_running_jvm))
