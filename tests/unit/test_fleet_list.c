/* A stand-in that lists JVMs as a Prometheus does: in the console, and in the tally of `check`. */
#include "core/model/standing.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "core/target/tally.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"
#include "tui/console/console.h"

typedef struct {
    const char *name, *host, *container;
    JtDiagnosis diagnosis;
    const char *rule; /* of its alert, or NULL */
    JtSeverity severity;
    bool stale;
} Jvm;

static const Jvm cart = {.name = "cart", .host = "10.0.0.1:7878", .diagnosis = JT_DIAGNOSIS_CLEAR};
static const Jvm idle = {.name = "idle", .host = "10.0.0.2:7878"};
static const Jvm mail = {
    .name = "mail", .host = "10.0.0.3:8080", .diagnosis = JT_DIAGNOSIS_UNKNOWN, .rule = "ring-full"};
static const Jvm shop = {.name = "shop",
                         .host = "10.0.0.4:7878",
                         .diagnosis = JT_DIAGNOSIS_AT_FAULT,
                         .rule = "compile-memory",
                         .severity = JT_CRITICAL};
static const Jvm calm_shop = {.name = "shop", .host = "10.0.0.4:7878", .diagnosis = JT_DIAGNOSIS_CLEAR};

static JtSettings *settings;
static JtKeys *keys;
static StandIn *prometheus;
static JtConsole *console;

static int set_up(G_GNUC_UNUSED void **state)
{
    settings = jt_settings_new(jt_plugins);
    settings->policy.interval = 0.01;
    keys = jt_keys_new(jt_plugins);
    prometheus = stand_in_new(settings, "prometheus", 0);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&console, jt_console_free);
    stand_in_free(prometheus);
    jt_keys_free(keys);
    jt_settings_free(settings);
    return 0;
}

static JtSnapshot *snapshot_of(const Jvm *jvm)
{
    char *name = (char *)jvm->name;
    JtIdentity identity = {
        .id = name, .name = name, .host = (char *)jvm->host, .runtime = (char *)"hotspot", .address = name};
    JtSnapshot *snapshot = jt_snapshot_new(&identity, JT_TARGET_LIVE, G_USEC_PER_SEC);
    snapshot->closed = true;
    snapshot->diagnosis = jvm->diagnosis;
    JtTable *pane = jt_table_new(jt_targets_plugin.schema);
    pane->state = jvm->stale ? JT_PANE_STALE : JT_PANE_OK;
    pane->reason = g_strdup(jvm->stale ? "no answer" : NULL);
    JtRow *row = jt_table_add(pane, name);
    jt_row_set_text(row, JT_TARGETS_NAME, name);
    jt_row_set_text(row, JT_TARGETS_HOST, jvm->host);
    jt_row_set_text(row, JT_TARGETS_CONTAINER, jvm->container);
    jt_row_set_text(row, JT_TARGETS_ACCESS, "prometheus");
    jt_snapshot_put_pane(snapshot, pane);
    JtAlert alert = {.rule = (char *)jvm->rule,
                     .subject = name,
                     .message = (char *)"it is bad",
                     .severity = jvm->severity,
                     .since = 1};
    if (jvm->rule)
        g_ptr_array_add(snapshot->alerts, jt_alert_copy(&alert));
    jt_snapshot_put_standing(snapshot, jt_targets_plugin.schema);
    return snapshot;
}

static GPtrArray *list_of(const Jvm *jvms, size_t count)
{
    GPtrArray *snapshots = jt_snapshots_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(snapshots, snapshot_of(&jvms[i]));
    return snapshots;
}

#define LIST(...) list_of((const Jvm[]){__VA_ARGS__}, sizeof((const Jvm[]){__VA_ARGS__}) / sizeof(Jvm))

static const JtFleet *fleet(void)
{
    return jt_console_focus(console)->fleet;
}

/* Takes over the list, and returns once the console has it. */
static void show(GPtrArray *snapshots)
{
    stand_in_script(prometheus, snapshots);
    guint samples = stand_in_count(prometheus, STAND_IN_SAMPLE);
    if (!console) {
        g_autoptr(GPtrArray) targets = g_ptr_array_new();
        g_ptr_array_add(targets, stand_in_target(prometheus));
        console = jt_console_new(settings, keys, &(JtConsoleStart){.targets = targets, .pane = JT_NO_PANE});
    }
    stand_in_await_count(prometheus, STAND_IN_SAMPLE, samples + 2);
    jt_console_update(console);
}

static void type(const char *typed)
{
    for (; *typed; typed++) {
        jt_console_key(console, *typed);
        jt_console_update(console);
    }
}

/* The lines from the tabs on, without the empty ones. */
static char *draw(int width, int height)
{
    g_autoptr(JtCanvas) canvas = jt_canvas_new(width, height, JT_UNICODE);
    jt_console_draw(console, canvas, 0);
    GString *screen = g_string_new(NULL);
    for (int y = 1; y < height; y++) {
        g_autofree char *line = jt_canvas_line(canvas, y);
        if (*line)
            g_string_append_printf(screen, "%s\n", line);
    }
    return g_string_free(screen, FALSE);
}

static void assert_shows(const char *part)
{
    g_autofree char *screen = draw(80, 24);
    assert_contains(screen, part);
}

/* The names in the list's order, with '>' before the selected one. */
static char *order(void)
{
    const JtView *list = &jt_console_focus(console)->views[JT_LIST_PANE];
    GString *names = g_string_new(NULL);
    for (int i = 0; i < (int)list->rows->len; i++)
        g_string_append_printf(names, "%s%s%s", i ? " " : "", i == list->selected ? ">" : "",
                               jt_row_name(list->rows->pdata[i]));
    return g_string_free(names, FALSE);
}

TEST(the_worst_come_first_and_what_was_not_judged_is_not_clear)
{
    show(LIST(cart, idle, mail, shop));
    assert_text(draw(80, 12), "[1 targets] v overview  m more…\n"
                              " 4 JVMs: 1 critical, 1 warning, 1 not judged, 1 with no alert\n"
                              "  HOST           VERDICT   SEVERITY▲  ALERTS  ALERT           NAME\n"
                              ">!10.0.0.4:7878  at-fault  critical        1  compile-memory  shop\n"
                              " !10.0.0.3:8080  unknown   warning         1  ring-full       mail\n"
                              "  10.0.0.1:7878  clear     none            0  -               cart\n"
                              "  10.0.0.2:7878  -         -               -  -               idle\n"
                              " ! compile-memory: it is bad\n"
                              " / filter  <> sort  t threshold  a alerts  Enter open  ? help  q quit\n");
}

TEST(a_pod_stands_for_its_host_where_both_do_not_fit)
{
    Jvm pod = shop;
    pod.container = "payments-production/shop-7d9f8c6b5d-x2k4q/app";
    show(LIST(pod, cart));
    assert_shows(">!shop-7d9f8c6b5d-x2k4q ");
    assert_shows("\n  10.0.0.1:7878 ");
    g_autofree char *narrow = draw(50, 24);
    assert_contains(narrow, "-x2k4q  compile-memory  shop\n");
    g_autofree char *wide = draw(140, 24);
    assert_contains(wide, ">!10.0.0.4:7878  shop-7d9f8c6b5d-x2k4q ");
}

TEST(the_cursor_stays_on_its_jvm_as_the_order_changes)
{
    show(LIST(cart, idle, mail, shop));
    assert_text(order(), ">shop mail cart idle");
    show(LIST(cart, idle, mail, calm_shop));
    assert_text(order(), "mail cart >shop idle");
}

TEST(the_users_sort_outlasts_a_refresh)
{
    show(LIST(cart, idle, mail, shop));
    type("I");
    show(LIST(idle, mail, shop, cart));
    assert_text(order(), "cart mail >shop idle");
}

TEST(stale_figures_keep_an_alert_and_lose_the_all_clear)
{
    Jvm stale_cart = cart;
    Jvm stale_shop = shop;
    stale_cart.stale = stale_shop.stale = true;
    show(LIST(stale_cart, stale_shop));
    assert_shows(" 2 JVMs, stale: 1 critical, 1 not judged\n");
    assert_shows("  10.0.0.1:7878  -         -  ");
}

TEST(only_the_selected_jvm_has_a_history)
{
    show(LIST(cart, idle, mail, shop));
    show(LIST(cart, idle, mail, shop));
    assert_non_null(jt_fleet_find(fleet(), "shop")->history);
    assert_null(jt_fleet_find(fleet(), "mail")->history);
    type("j");
    show(LIST(cart, idle, mail, shop));
    assert_null(jt_fleet_find(fleet(), "shop")->history);
}

TEST(the_page_of_alerts_is_bounded_and_follows_the_filter)
{
    GPtrArray *many = LIST(shop);
    for (int i = 0; i < 150; i++) {
        JtFigure name = jt_format(JT_ID, 1000 + i);
        Jvm jvm = mail;
        jvm.name = name.text;
        g_ptr_array_add(many, snapshot_of(&jvm));
    }
    show(many);
    type("a");
    assert_shows("Alerts of shop on 10.0.0.4:7878");
    type("G");
    assert_shows("And 50 more with alerts.");
    type("a/114\na");
    assert_shows("Only those that pass the list's filter, 114\n");
    assert_shows("Alerts of 1141 on");
}

TEST(a_change_is_refused_at_once)
{
    show(LIST(cart, shop));
    type("X");
    assert_shows("Prometheus only lists this JVM.");
    type("c");
    assert_shows("Prometheus only lists this JVM.");
    assert_int_equal(stand_in_count(prometheus, STAND_IN_REQUEST), 0);
}

TEST(any_keys_at_any_size_draw_within_bounds)
{
    Jvm pod = mail;
    pod.container = "日本/注文サービス-7d9f8c6b5d-x2k4q/\033[2J";
    show(LIST(cart, idle, pod, shop));
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int i = 0; i < 1000; i++) {
        type(PICK(random, "j", "k", "<", ">", "I", "a", "n", "1", "v", "|", "\n", "\033", "?", "m"));
        g_autofree char *screen = draw(g_rand_int_range(random, 1, 130), g_rand_int_range(random, 1, 30));
        assert_true(g_utf8_validate(screen, -1, NULL));
        assert_null(strchr(screen, '\033'));
    }
}

/* Takes over the list. */
static void add_to_tally(JtTally *tally, GPtrArray *snapshots)
{
    jt_tally_add(tally, snapshots);
    g_ptr_array_unref(snapshots);
}

TEST(a_check_keeps_an_alert_that_prometheus_no_longer_has)
{
    g_autoptr(JtTally) tally = jt_tally_new(jt_plugins);
    add_to_tally(tally, LIST(shop, cart));
    add_to_tally(tally, LIST(cart, calm_shop));
    const JtSnapshot *whole = ((const JtTallyEntry *)tally->entries->pdata[0])->snapshot;
    assert_int_equal(jt_snapshot_standing(whole), JT_STANDS_CRITICAL);
    assert_int_equal(whole->diagnosis, JT_DIAGNOSIS_AT_FAULT);
    assert_int_equal(whole->alerts->len, 1);
    assert_true(((const JtAlert *)whole->alerts->pdata[0])->until > 0);
}

TEST(a_check_fails_if_no_jvm_is_judged_at_its_end)
{
    g_autoptr(JtTally) tally = jt_tally_new(jt_plugins);
    add_to_tally(tally, LIST(idle));
    assert_false(jt_tally_check_read(tally, NULL));
    add_to_tally(tally, LIST(idle, cart));
    assert_true(jt_tally_check_read(tally, NULL));
    Jvm stale_cart = cart;
    stale_cart.stale = true;
    add_to_tally(tally, LIST(idle, stale_cart));
    assert_false(jt_tally_check_read(tally, NULL));
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN(FRESH(the_worst_come_first_and_what_was_not_judged_is_not_clear),
    FRESH(a_pod_stands_for_its_host_where_both_do_not_fit), FRESH(the_cursor_stays_on_its_jvm_as_the_order_changes),
    FRESH(the_users_sort_outlasts_a_refresh), FRESH(stale_figures_keep_an_alert_and_lose_the_all_clear),
    FRESH(only_the_selected_jvm_has_a_history), FRESH(the_page_of_alerts_is_bounded_and_follows_the_filter),
    FRESH(a_change_is_refused_at_once), FRESH(any_keys_at_any_size_draw_within_bounds),
    T(a_check_keeps_an_alert_that_prometheus_no_longer_has), T(a_check_fails_if_no_jvm_is_judged_at_its_end))
