#include "tests/unit/hub_rig.h"

#define CLIENTS 8
#define REQUESTS_EACH 25
/* At the default interval. */
#define WISH_SECONDS 10
#define ABANDONED_SECONDS 60

static void turn(Rig *rig, const char *target, const char *action, Position position)
{
    g_autoptr(JtReceipt) receipt = rig_request(rig, switch_body(target, action, position), JT_FOR_REAL, NULL);
    assert_null(receipt->error);
}

/* One that is polled only while somebody asks for it. */
static int optional_pane(void)
{
    return jt_plugins_index(jt_plugins, &jt_methods_plugin);
}

static JtSnapshot *read_pane(Rig *rig, const char *target, int pane)
{
    JtWish wish = {.selectors = (char *[]){(char *)target, NULL}, .panes = JT_PANE_BIT(pane), .opens = true};
    g_autoptr(GPtrArray) snapshots = jt_hub_read(rig->hub, &wish, NULL);
    assert_int_equal(snapshots->len, 1);
    return jt_snapshot_ref(snapshots->pdata[0]);
}

/* A change is followed at once by a sample, which is made for the hub's present demand. */
static bool is_polled(Rig *rig, StandIn *stand_in, int pane)
{
    turn(rig, stand_in_identity(stand_in)->id, TRACE, OFF);
    guint latest = stand_in_count(stand_in, STAND_IN_SAMPLE) - 1;
    return stand_in_demand(stand_in, latest).panes & JT_PANE_BIT(pane);
}

TEST(a_pane_is_polled_for_its_target_until_nobody_has_asked_for_a_while)
{
    g_autoptr(Rig) rig = rig_new();
    int pane = optional_pane();
    assert_false(is_polled(rig, rig->shop, pane));

    g_autoptr(JtSnapshot) snapshot = read_pane(rig, "app-shop", pane);
    assert_int_equal(jt_snapshot_pane(snapshot, jt_plugins[pane]->schema)->state, JT_PANE_OK);
    assert_false(is_polled(rig, rig->till, pane));
    rig_pass(rig, WISH_SECONDS - 1);
    assert_true(is_polled(rig, rig->shop, pane));
    rig_pass(rig, 1);
    assert_false(is_polled(rig, rig->shop, pane));
}

TEST(a_target_that_hangs_gives_a_reason_and_holds_up_no_other)
{
    g_autoptr(Rig) rig = rig_new();
    int pane = optional_pane();
    const JtSchema *schema = jt_plugins[pane]->schema;
    stand_in_block(rig->shop, STAND_IN_SAMPLE);
    g_autoptr(JtSnapshot) hanging = read_pane(rig, "app-shop", pane);
    assert_string_equal(jt_snapshot_pane(hanging, schema)->reason, "the target has not answered its server yet");
    g_autoptr(JtSnapshot) other = read_pane(rig, "app-till", pane);
    assert_int_equal(jt_snapshot_pane(other, schema)->state, JT_PANE_OK);

    stand_in_release(rig->shop, STAND_IN_SAMPLE);
    g_autoptr(JtSnapshot) recovered = read_pane(rig, "app-shop", pane);
    assert_int_equal(jt_snapshot_pane(recovered, schema)->state, JT_PANE_OK);
}

TEST(a_request_reaches_the_one_target_that_it_picks)
{
    g_autoptr(Rig) rig = rig_new();
    g_autoptr(json_t) body = switch_body("12", TRACE, ON);
    json_object_set_new(body, "ticket", json_integer(7));
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_HTTP);
    g_auto(JtIdentity) picked = {0};
    g_autoptr(JtReceipt) receipt = jt_hub_act(rig->hub, &request, &picked, NULL);
    assert_string_equal(picked.id, "app-till");
    assert_int_equal(receipt->request.ticket, request.ticket);

    const JtRequest *arrived = stand_in_request(rig->till, 0);
    g_autoptr(json_t) expected = switch_body("app-till", TRACE, ON);
    assert_true(json_equal(arrived->body, expected));
    assert_int_equal(arrived->ticket, request.ticket);
    assert_int_equal(arrived->origin, JT_FROM_HTTP);
    assert_text(rig_changes(rig, rig->shop), "");
}

TEST(a_request_that_picks_none_or_several_reaches_none)
{
    g_autoptr(Rig) rig = rig_new();
    g_autoptr(GError) none = NULL;
    g_autoptr(GError) several = NULL;
    assert_null(rig_request(rig, switch_body("nobody", TRACE, ON), JT_FOR_REAL, &none));
    assert_true(jt_error_is(none, JT_ERROR_NOT_FOUND));
    assert_null(rig_request(rig, switch_body("app", TRACE, ON), JT_FOR_REAL, &several));
    assert_true(jt_error_is(several, JT_ERROR_REFUSED));
    assert_text(rig_changes(rig, rig->shop), "");
    assert_text(rig_changes(rig, rig->till), "");
}

TEST(a_read_after_a_change_is_of_a_later_sample)
{
    g_autoptr(Rig) rig = rig_new();
    g_autoptr(JtReceipt) receipt = rig_request(rig, switch_body("app-shop", TRACE, ON), JT_FOR_REAL, NULL);
    g_autoptr(JtSnapshot) snapshot = read_pane(rig, "app-shop", 0);
    assert_true(snapshot->time >= receipt->time);
}

/* cmocka's assertions work only on the test's own thread, so a client keeps what it saw. */
typedef struct {
    Rig *rig;
    const char *target;
    int count;
    GThread *thread;
    JtTicket sent[REQUESTS_EACH];
    JtReceipt *receipts[REQUESTS_EACH];
} Client;

/* Its requests turn the trace on and off by turns, so every client sends the same bodies. */
static void *run_client(void *data)
{
    Client *client = data;
    for (int i = 0; i < client->count; i++) {
        g_autoptr(json_t) body = switch_body(client->target, TRACE, i % 2 ? OFF : ON);
        JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_HTTP);
        g_auto(JtIdentity) picked = {0};
        client->sent[i] = request.ticket;
        client->receipts[i] = jt_hub_act(client->rig->hub, &request, &picked, NULL);
    }
    return NULL;
}

static void start_client(Client *client, Rig *rig, const char *target, int count)
{
    *client = (Client){.rig = rig, .target = target, .count = count};
    client->thread = g_thread_new("client", run_client, client);
}

/* Checks that it got the receipts of its own requests. */
static void finish_client(Client *client)
{
    g_thread_join(client->thread);
    for (int i = 0; i < client->count; i++) {
        g_autoptr(JtReceipt) receipt = client->receipts[i];
        assert_null(receipt->error);
        assert_int_equal(receipt->request.ticket, client->sent[i]);
        assert_string_equal(jt_request_target(&receipt->request), client->target);
    }
}

TEST(clients_that_ask_the_same_at_once_each_get_their_own_receipts)
{
    g_autoptr(Rig) rig = rig_new();
    Client clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        start_client(&clients[i], rig, i % 2 ? "app-till" : "app-shop", REQUESTS_EACH);
    g_autoptr(GHashTable) tickets = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int i = 0; i < CLIENTS; i++) {
        finish_client(&clients[i]);
        for (int k = 0; k < REQUESTS_EACH; k++)
            g_hash_table_add(tickets, &clients[i].sent[k]);
    }
    assert_int_equal(g_hash_table_size(tickets), CLIENTS * REQUESTS_EACH);
    assert_int_equal(stand_in_count(rig->shop, STAND_IN_REQUEST), CLIENTS * REQUESTS_EACH / 2);
    assert_int_equal(stand_in_count(rig->till, STAND_IN_REQUEST), CLIENTS * REQUESTS_EACH / 2);

    /* Each ended by turning it on. However their threads woke, the hub must know that it is on. */
    assert_true(stand_in_is_on(rig->shop, TRACE));
    rig_pass(rig, ABANDONED_SECONDS);
    g_autofree char *changes = rig_changes(rig, rig->shop);
    assert_true(g_str_has_suffix(changes, TRACE " on, " TRACE " off (cleanup)"));
}

TEST(a_request_that_hangs_holds_up_none_to_another_target)
{
    g_autoptr(Rig) rig = rig_new();
    Client hanging;
    stand_in_block(rig->shop, STAND_IN_REQUEST);
    start_client(&hanging, rig, "app-shop", 1);
    stand_in_await_blocked(rig->shop, STAND_IN_REQUEST);
    turn(rig, "app-till", TRACE, ON);
    assert_true(stand_in_is_on(rig->till, TRACE));
    assert_false(stand_in_is_on(rig->shop, TRACE));

    stand_in_release(rig->shop, STAND_IN_REQUEST);
    finish_client(&hanging);
    assert_true(stand_in_is_on(rig->shop, TRACE));
}

TEST(what_clients_have_abandoned_is_switched_off_once_and_in_order)
{
    g_autoptr(Rig) rig = rig_new();
    turn(rig, "app-shop", RECORDING, ON);
    turn(rig, "app-shop", TRACE, ON);
    turn(rig, "app-shop", RECORDING, ON);
    const char *expected =
        RECORDING " on, " TRACE " on, " RECORDING " on, " RECORDING " off (cleanup), " TRACE " off (cleanup)";
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), expected);
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), expected);
    assert_text(rig_changes(rig, rig->till), "");
    g_autofree char *log = rig_log();
    assert_contains(log, "no client is left, so " TRACE " on app-shop done: ");
}

TEST(a_client_that_reads_a_target_keeps_its_switches_on)
{
    g_autoptr(Rig) rig = rig_new();
    turn(rig, "app-shop", TRACE, ON);
    turn(rig, "app-till", TRACE, ON);
    rig_pass(rig, ABANDONED_SECONDS - 1);
    jt_snapshot_unref(read_pane(rig, "app-shop", 0));
    rig_pass(rig, ABANDONED_SECONDS - 1);
    assert_text(rig_changes(rig, rig->shop), TRACE " on");
    assert_text(rig_changes(rig, rig->till), TRACE " on, " TRACE " off (cleanup)");
}

TEST(a_switch_that_a_client_turned_off_is_not_undone)
{
    g_autoptr(Rig) rig = rig_new();
    turn(rig, "app-shop", TRACE, ON);
    turn(rig, "app-shop", TRACE, OFF);
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " TRACE " off");
}

TEST(a_dry_run_tells_of_the_undo_and_neither_adds_nor_removes_one)
{
    g_autoptr(Rig) rig = rig_new();
    g_autoptr(JtReceipt) receipt = rig_request(rig, switch_body("app-shop", RECORDING, ON), JT_DRY_RUN, NULL);
    assert_contains(receipt->outcome.notes->pdata[0], "So does the server");
    turn(rig, "app-shop", TRACE, ON);
    jt_receipt_free(rig_request(rig, switch_body("app-shop", TRACE, OFF), JT_DRY_RUN, NULL));
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " TRACE " off (cleanup)");
}

TEST(a_switch_that_a_client_failed_to_turn_off_is_still_undone)
{
    g_autoptr(Rig) rig = rig_new();
    turn(rig, "app-shop", TRACE, ON);
    stand_in_fail(rig->shop, JT_ERROR_TIMEOUT, "it is frozen");
    g_autoptr(JtReceipt) receipt = rig_request(rig, switch_body("app-shop", TRACE, OFF), JT_FOR_REAL, NULL);
    assert_true(jt_error_is(receipt->error, JT_ERROR_TIMEOUT));
    stand_in_recover(rig->shop);
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), TRACE " on, " TRACE " off, " TRACE " off (cleanup)");
}

TEST(an_undo_that_fails_is_logged_and_stops_no_other)
{
    g_autoptr(Rig) rig = rig_new();
    turn(rig, "app-shop", TRACE, ON);
    turn(rig, "app-shop", RECORDING, ON);
    stand_in_fail(rig->shop, JT_ERROR_TIMEOUT, "it is\nfrozen");
    const char *expected = TRACE " on, " RECORDING " on, " TRACE " off (cleanup), " RECORDING " off (cleanup)";
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), expected);
    g_autofree char *log = rig_log();
    assert_contains(log, TRACE " on app-shop failed: it is frozen\n");
    assert_contains(log, RECORDING " on app-shop failed: it is frozen\n");

    stand_in_recover(rig->shop);
    rig_pass(rig, ABANDONED_SECONDS);
    assert_text(rig_changes(rig, rig->shop), expected);
}

RUN(T(a_pane_is_polled_for_its_target_until_nobody_has_asked_for_a_while),
    T(a_target_that_hangs_gives_a_reason_and_holds_up_no_other), T(a_request_reaches_the_one_target_that_it_picks),
    T(a_request_that_picks_none_or_several_reaches_none), T(a_read_after_a_change_is_of_a_later_sample),
    T(clients_that_ask_the_same_at_once_each_get_their_own_receipts),
    T(a_request_that_hangs_holds_up_none_to_another_target),
    T(what_clients_have_abandoned_is_switched_off_once_and_in_order),
    T(a_client_that_reads_a_target_keeps_its_switches_on), T(a_switch_that_a_client_turned_off_is_not_undone),
    T(a_dry_run_tells_of_the_undo_and_neither_adds_nor_removes_one),
    T(a_switch_that_a_client_failed_to_turn_off_is_still_undone), T(an_undo_that_fails_is_logged_and_stops_no_other))
