/* Types keys at a console on a stand-in JVM with made-up findings, and looks at the overview and the tabs. */
#include "core/model/query.h"
#include "core/model/text.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"
#include "tui/console/console.h"

#define PRICING "com.acme.shop.Pricing::applyRules"
#define ESC "\033"

static JtSettings *settings;
static JtKeys *keys;
static StandIn *shop;
static JtSnapshot *snapshot; /* what it will report, until the console is opened */
static JtConsole *console;

static int make_shop(G_GNUC_UNUSED void **state)
{
    settings = jt_settings_new(jt_plugins);
    keys = jt_keys_new(jt_plugins);
    shop = stand_in_new(settings, "shop", 4242);
    snapshot = jt_snapshot_new(stand_in_identity(shop), JT_TARGET_LIVE, 0);
    jt_set_text(&snapshot->identity.runtime, "hotspot");
    snapshot->diagnosis = JT_DIAGNOSIS_CLEAR;
    jt_set_text(&snapshot->summary, "It is not the JIT.");
    jt_snapshot_put_pane(snapshot, jt_table_new(jt_targets_plugin.schema));
    jt_snapshot_put_pane(snapshot, jt_table_new(jt_overview_plugin.schema));
    return 0;
}

static int close_shop(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&console, jt_console_free);
    g_clear_pointer(&snapshot, jt_snapshot_unref);
    stand_in_free(shop);
    jt_keys_free(keys);
    jt_settings_free(settings);
    return 0;
}

/* `cells` is such as "name=main|cpu=97%". */
static void add_row(const JtPlugin *plugin, const char *key, const char *cells)
{
    const JtSchema *schema = plugin->schema;
    if (!jt_snapshot_pane(snapshot, schema))
        jt_snapshot_put_pane(snapshot, jt_table_new(schema));
    JtRow *row = jt_table_add((JtTable *)jt_snapshot_pane(snapshot, schema), key);
    g_auto(GStrv) each = g_strsplit(cells, "|", -1);
    for (char **cell = each; *cell; cell++) {
        g_auto(GStrv) parts = g_strsplit(*cell, "=", 2);
        int column = jt_schema_find(schema, parts[0]);
        assert_true(column >= 0);
        double number = 0;
        if (jt_unit_is_text(schema->columns[column].unit))
            jt_row_set_text(row, column, parts[1]);
        else if (jt_parse(schema->columns[column].unit, parts[1], &number, NULL))
            jt_row_set(row, column, number);
        else
            fail_msg("cannot read %s", *cell);
    }
}

static void add_usage(void)
{
    add_row(&jt_targets_plugin, "shop",
            "name=shop|cpu=142%|rss=1736M|memory_limit=2G|calm=2h|recent_rate=0.3|code_cache=31%");
    add_row(&jt_threads_plugin, "1", "name=C2 CompilerThread0|kind=compiler|cpu=98%");
    add_row(&jt_threads_plugin, "2", "name=report-7|kind=application|cpu=41%");
    add_row(&jt_threads_plugin, "3", "name=GC Thread#0|kind=gc|cpu=3%");
    add_row(&jt_memory_plugin, "heap", "area=heap|rss=900M|change=0|seconds=45s");
    add_row(&jt_memory_plugin, "compiler", "area=compiler|rss=612M|change=600M|seconds=45s");
    add_row(&jt_memory_plugin, "other", "area=other|rss=224M");
}

static void add_findings(void)
{
    snapshot->diagnosis = JT_DIAGNOSIS_AT_FAULT;
    jt_set_text(&snapshot->summary, "The JIT is at fault: one compile is taking the container's memory.");
    add_row(&jt_memstat_plugin, "large", "method=a.B::c|compiler=c2|peak=700M|result=ok");
    add_row(&jt_memstat_plugin, "pricing", "method=" PRICING "|compiler=c2|peak=612M|result=running");
    add_row(&jt_overview_plugin, "1",
            "severity=critical|rule=compile-memory|subject=" PRICING "|method=" PRICING "|pane=memstat|row=pricing|"
            "evidence=C2 has taken ~612M in 4 s, and 300M remain.|advice=`jittop stop 4242` stops it, and "
            "`jittop ceiling set 4242 '" PRICING "' --nodes 15000` caps it");
    add_row(&jt_overview_plugin, "2",
            "severity=note|rule=busy-thread|subject=report-7|pane=threads|row=ended|evidence=It uses 41% of a core.");
}

static void add_many_findings(void)
{
    for (int i = 0; i < 30; i++) {
        g_autofree char *cells =
            g_strdup_printf("severity=warning|subject=subject %d|advice=Advice %d.|evidence=Evidence "
                            "%d is long enough to wrap on a narrow screen, and to wrap again there.",
                            i, i, i);
        add_row(&jt_overview_plugin, jt_format(JT_ID, 100 + i).text, cells);
    }
}

static void open_console(void)
{
    GPtrArray *report = jt_snapshots_new();
    g_ptr_array_add(report, g_steal_pointer(&snapshot));
    stand_in_script(shop, report);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, stand_in_target(shop));
    console = jt_console_new(settings, keys, &(JtConsoleStart){.targets = targets, .pane = JT_NO_PANE});
    JtDeadline deadline = jt_deadline(60, NULL);
    do
        jt_console_update(console);
    while (!jt_focus_view(jt_console_focus(console))->table && jt_deadline_pause(&deadline));
}

static void type(const char *typed)
{
    for (; *typed; typed++) {
        jt_console_key(console, *typed);
        jt_console_update(console);
    }
}

/* So many lines from the tabs on. */
static char *draw_lines(int width, int height, JtCharset charset, int count)
{
    g_autoptr(JtCanvas) canvas = jt_canvas_new(width, height, charset);
    jt_console_draw(console, canvas, 0);
    GString *screen = g_string_new(NULL);
    for (int y = 1; y < MIN(1 + count, height); y++) {
        g_autofree char *line = jt_canvas_line(canvas, y);
        g_string_append_printf(screen, "%s\n", line);
    }
    return g_string_free(screen, FALSE);
}

static bool shows_at(int width, int height, const char *text)
{
    g_autofree char *screen = draw_lines(width, height, JT_UNICODE, height);
    return strstr(screen, text);
}

static bool shows(const char *text)
{
    return shows_at(80, 24, text);
}

static bool is_seen_in_any_demand(const JtPlugin *plugin)
{
    guint32 seen = 0;
    for (guint i = 0; i < stand_in_count(shop, STAND_IN_SAMPLE); i++)
        seen |= stand_in_demand(shop, i).panes & ~stand_in_demand(shop, i).unseen;
    return seen & JT_PANE_BIT(jt_plugins_index(jt_plugins, plugin));
}

TEST(the_first_screen_has_the_verdict_the_gauges_and_the_findings)
{
    add_usage();
    add_findings();
    open_console();
    assert_text(draw_lines(80, 24, JT_UNICODE, 11),
                " 1 targets [v overview] 2 memstat  3 compiles  4 deopts  8 profile  0 limits  m…\n"
                " The JIT is at fault: one compile is taking the container's memory.\n"
                " CPU  142%          app ██▋░░░░░░ 41%   JIT ██████▎░░ 98%   GC ▎░░░░░░░░ 3.0%\n"
                " RSS  1.7G of 2.0G  heap █████████▍ 900M  compiler ██████▍ 612M  other ██▍ 224M\n"
                " JIT  calm for 2h00m, 0.3 compiles/s   code cache ███░░░░░░░ 31%\n"
                "── Findings: 2 ─────────────────────────────────────────────────────────────────\n"
                ">! com.acme.shop.Pricing::applyRules                             compile-memory\n"
                "     C2 has taken ~612M in 4 s, and 300M remain.\n"
                "     X stops it, and c caps it\n"
                " * report-7                                                         busy-thread\n"
                "     It uses 41% of a core.\n");
    assert_true(shows("Hottest threads (T)") && shows("JIT C2 CompilerThread0") && shows("+600M in 45s"));
    assert_true(shows(" X stop  / filter  c ceiling  x exclude  Enter evidence  m panes  ? help  q quit"));
}

TEST(a_small_ascii_screen_keeps_the_verdict_and_the_advice)
{
    add_usage();
    add_findings();
    open_console();
    assert_text(draw_lines(40, 10, JT_ASCII, 9), " 1 targets [v overview] 2 memstat  m>\n"
                                                 " The JIT is at fault: one compile is\n"
                                                 " taking the container's memory.\n"
                                                 "-- Findings: 2 -------------------------\n"
                                                 ">! com.acme.shop.Pricing::applyRules\n"
                                                 "   C2 has taken ~612M in 4 s, and 300M\n"
                                                 "   remain.\n"
                                                 "   X stops it, and c caps it\n"
                                                 " X stop  Enter evidence  ? help  q quit\n");
}

TEST(what_is_unknown_is_left_out)
{
    add_row(&jt_targets_plugin, "shop", "name=shop|rss=300M");
    add_row(&jt_threads_plugin, "1", "name=main|kind=application");
    open_console();
    assert_true(shows(" It is not the JIT.\n RSS  300M\n──"));
    assert_false(shows("0%"));
    assert_false(shows("Enter"));
}

TEST(the_compilers_memory_is_named_however_small)
{
    add_row(&jt_targets_plugin, "shop", "name=shop|rss=1G");
    add_row(&jt_memory_plugin, "heap", "area=heap|rss=600M");
    add_row(&jt_memory_plugin, "other", "area=other|rss=300M");
    add_row(&jt_memory_plugin, "code", "area=code|rss=123M");
    add_row(&jt_memory_plugin, "compiler", "area=compiler|rss=2M");
    open_console();
    assert_true(shows_at(40, 10, " RSS  1.0G  heap 600M  compiler 2.0M\n"));
}

TEST(each_of_many_findings_shows_its_advice_when_selected)
{
    add_usage();
    add_many_findings();
    open_console();
    for (int i = 0; i < 30; i++, type("j")) {
        g_autofree char *subject = g_strdup_printf(">! subject %d\n", i);
        g_autofree char *advice = g_strdup_printf("Advice %d.", i);
        for (int height = 6; height < 30; height += 3)
            assert_true(shows_at(40, height, subject) && shows_at(40, height, advice));
    }
}

TEST(findings_are_filtered_sorted_and_clicked_as_rows_are)
{
    add_many_findings();
    open_console();
    type("/\"subject 2\"\nI");
    assert_true(shows("Findings, filter \"subject 2\": 11 of 30, by subject"));
    type("g");
    assert_true(shows(">! subject 2\n"));
    jt_console_click(console, 20, 10, JT_SINGLE_CLICK); /* the evidence of the third */
    assert_true(shows(">! subject 21\n"));
}

TEST(enter_goes_to_the_row_behind_a_finding_and_esc_comes_back)
{
    add_usage();
    add_findings();
    open_console();
    type("2/a.B\nv\n");
    assert_true(shows("[2 memstat]") && shows("Esc back"));
    assert_string_equal(jt_view_row(jt_focus_view(jt_console_focus(console)))->key, "pricing");
    type(ESC "j\n");
    assert_true(shows("[v overview]"));
    assert_int_equal(jt_console_focus(console)->page, JT_PAGE_DETAIL); /* that thread has ended */
    type(ESC);
    assert_true(shows(">* report-7"));
}

TEST(a_finding_with_no_row_behind_it_opens_the_view_of_its_method)
{
    add_row(&jt_memstat_plugin, "pricing", "method=" PRICING "|compiler=c2|peak=612M|result=ok");
    add_row(&jt_overview_plugin, "1", "severity=warning|subject=" PRICING "|method=" PRICING);
    open_console();
    type("\n");
    assert_int_equal(jt_console_focus(console)->page, JT_PAGE_DETAIL);
    assert_true(shows("── memstat") && shows("612M"));
}

TEST(a_finding_without_a_method_offers_no_ceiling)
{
    add_usage();
    add_findings();
    open_console();
    type("c");
    assert_true(shows("C2 ceiling for " PRICING));
    type(ESC "j");
    assert_false(shows("c ceiling") || shows("x exclude") || shows("X stop "));
    for (const char *const *key = (const char *const[]){"c", "x", NULL}; *key; key++) {
        type(*key);
        assert_true(shows("Select a row that names a method"));
    }
    assert_int_equal(stand_in_count(shop, STAND_IN_REQUEST), 0);
}

TEST(a_stop_on_a_finding_names_its_method)
{
    add_usage();
    add_findings();
    open_console();
    type("X");
    stand_in_await_count(shop, STAND_IN_REQUEST, 1);
    const json_t *arguments = json_object_get(stand_in_request(shop, 0)->body, "arguments");
    assert_string_equal(json_string_value(json_object_get(arguments, "pattern")), PRICING);
}

TEST(a_finding_on_a_ring_reaches_its_knob)
{
    add_row(&jt_targets_plugin, "shop", "name=shop");
    add_row(&jt_rings_plugin, "history", "name=history|knob=history.size|needed=5000");
    add_row(&jt_knobs_plugin, "size", "name=history.size|unit=count|minimum=1|maximum=100000|value=64");
    add_row(&jt_overview_plugin, "1", "severity=warning|subject=history|pane=rings|row=history");
    open_console();
    assert_true(shows("c change"));
    type("c");
    assert_true(shows("history.size, now 64"));
}

TEST(the_overview_asks_for_its_sources_and_for_nothing_that_pauses_a_jvm)
{
    add_usage();
    add_row(&jt_compiles_plugin, "7", "method=" PRICING "|state=running|compiler=c2");
    add_row(&jt_overview_plugin, "1", "severity=warning|subject=" PRICING "|pane=compiles|row=7");
    open_console();
    stand_in_await_count(shop, STAND_IN_SAMPLE, stand_in_count(shop, STAND_IN_SAMPLE) + 1);
    assert_true(is_seen_in_any_demand(&jt_threads_plugin) && is_seen_in_any_demand(&jt_memory_plugin));
    assert_false(is_seen_in_any_demand(&jt_compiles_plugin) || is_seen_in_any_demand(&jt_rings_plugin));
    assert_false(is_seen_in_any_demand(&jt_profile_plugin) || is_seen_in_any_demand(&jt_methods_plugin));
}

TEST(a_pane_that_cannot_be_filled_has_no_tab_but_keeps_its_key)
{
    add_usage();
    jt_snapshot_put_pane(snapshot, jt_table_new_without_data(jt_memstat_plugin.schema, NULL, "this needs a wand"));
    open_console();
    assert_text(draw_lines(80, 24, JT_UNICODE, 1),
                " 1 targets [v overview] 3 compiles  4 deopts  8 profile  0 limits  T threads  m…\n");
    type("\t");
    assert_true(shows("[3 compiles]"));
    type("2");
    assert_true(shows("[2 memstat]") && shows("Unavailable: this needs a wand"));
    type("m");
    assert_true(shows("> 2 memstat      Compiler memory by method\n                 this needs a wand\n"));
    type("gj\n");
    assert_true(shows("[v overview]") && shows("It is not the JIT."));
}

TEST(tab_reaches_every_pane_that_may_be_filled)
{
    add_usage();
    open_console();
    guint32 reached = 0;
    for (int i = 0; jt_plugins[i]; i++) {
        type("\t");
        reached |= JT_PANE_BIT(jt_focus_pane(jt_console_focus(console)));
        assert_true(shows_at(40, 10, "]") && shows_at(40, 10, "…"));
    }
    for (int i = 0; jt_plugins[i]; i++)
        assert_int_equal(!(reached & JT_PANE_BIT(i)), jt_plugin_is(jt_plugins[i], JT_ON_REQUEST));
}

TEST(the_list_of_targets_has_the_selected_ones_verdict)
{
    add_usage();
    open_console();
    type("1");
    assert_true(shows("\n  It is not the JIT.\n"));
    type("\n");
    assert_true(shows("[v overview]"));
}

static char *keys_in_order(const JtPlugin *plugin, JtQuery query)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&query, jt_snapshot_pane(snapshot, plugin->schema));
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++)
        g_string_append(joined, ((const JtRow *)rows->pdata[i])->key);
    return g_string_free(joined, FALSE);
}

TEST(verdicts_sort_worst_first_and_running_compiles_above_queued_ones)
{
    add_row(&jt_targets_plugin, "a", "name=not open");
    add_row(&jt_targets_plugin, "b", "verdict=clear");
    add_row(&jt_targets_plugin, "c", "verdict=warming");
    add_row(&jt_targets_plugin, "d", "verdict=unknown");
    add_row(&jt_targets_plugin, "e", "verdict=at-fault");
    assert_text(keys_in_order(&jt_targets_plugin, (JtQuery){.sort = "verdict"}), "edcba");
    assert_text(keys_in_order(&jt_targets_plugin, (JtQuery){.sort = "verdict", .reverse = true}), "bcdea");

    add_row(&jt_compiles_plugin, "1", "state=queued");
    add_row(&jt_compiles_plugin, "2", "state=running");
    add_row(&jt_compiles_plugin, "3", "state=running|growth=1M");
    assert_text(keys_in_order(&jt_compiles_plugin, (JtQuery){0}), "321");
}

TEST(any_keys_at_any_size_draw_the_findings_within_bounds)
{
    add_usage();
    add_findings();
    add_many_findings();
    add_row(&jt_overview_plugin, "odd",
            "subject=计算\033]2;owned\a|evidence=计算 计算计算计算计算计算 \n\n|pane=overview");
    open_console();
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    const char typed[] = "jjk gG\t|o\n\033\033/<>Imvvv12T";
    for (int i = 0; i < 3000; i++) {
        type((char[]){typed[g_rand_int_range(random, 0, sizeof typed - 1)], 0});
        int height = g_rand_int_range(random, 1, i % 2 ? 12 : 100);
        int width = g_rand_int_range(random, 1, i % 3 ? 200 : 20);
        g_autofree char *screen = draw_lines(width, height, JT_UNICODE, height);
        assert_true(g_utf8_validate(screen, -1, NULL) && !strchr(screen, '\033'));
        jt_console_click(console, g_rand_int_range(random, 0, width), g_rand_int_range(random, 0, MAX(1, height - 1)),
                         i % 7 ? JT_SINGLE_CLICK : JT_DOUBLE_CLICK);
    }
}

#define IN_SHOP(name) cmocka_unit_test_setup_teardown(name, make_shop, close_shop)

RUN(IN_SHOP(the_first_screen_has_the_verdict_the_gauges_and_the_findings),
    IN_SHOP(a_small_ascii_screen_keeps_the_verdict_and_the_advice), IN_SHOP(what_is_unknown_is_left_out),
    IN_SHOP(the_compilers_memory_is_named_however_small), IN_SHOP(each_of_many_findings_shows_its_advice_when_selected),
    IN_SHOP(findings_are_filtered_sorted_and_clicked_as_rows_are),
    IN_SHOP(enter_goes_to_the_row_behind_a_finding_and_esc_comes_back),
    IN_SHOP(a_finding_with_no_row_behind_it_opens_the_view_of_its_method),
    IN_SHOP(a_finding_without_a_method_offers_no_ceiling), IN_SHOP(a_stop_on_a_finding_names_its_method),
    IN_SHOP(a_finding_on_a_ring_reaches_its_knob),
    IN_SHOP(the_overview_asks_for_its_sources_and_for_nothing_that_pauses_a_jvm),
    IN_SHOP(a_pane_that_cannot_be_filled_has_no_tab_but_keeps_its_key),
    IN_SHOP(tab_reaches_every_pane_that_may_be_filled), IN_SHOP(the_list_of_targets_has_the_selected_ones_verdict),
    IN_SHOP(verdicts_sort_worst_first_and_running_compiles_above_queued_ones),
    IN_SHOP(any_keys_at_any_size_draw_the_findings_within_bounds))
