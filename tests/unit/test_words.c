/* The console's words: keys in place of flags, the title, the alert lines, the help and the detail view. */
#include "core/model/text.h"
#include "core/target/discovery.h"
#include "plugins/registry.h"
#include "plugins/rings/sizing.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"
#include "tui/console/console.h"
#include "tui/console/draw_alert_history.h"
#include "tui/console/draw_alerts.h"
#include "tui/console/draw_detail.h"
#include "tui/console/draw_fields.h"
#include "tui/console/draw_help.h"
#include "tui/console/draw_title.h"
#include "tui/console/key_names.h"
#include "tui/console/shorten.h"

#define METHOD "com.acme.shop.Pricing::applyRules"
#define PAGE_HEIGHT 300

/* A console on one stand-in, which shows the snapshot that a test has filled. */
typedef struct {
    JtSettings *settings;
    JtKeys *keys;
    StandIn *stand_in;
    JtSnapshot *snapshot;
    JtConsole *console;
} Bench;

static void close_bench(Bench *bench)
{
    g_clear_pointer(&bench->console, jt_console_free);
    jt_snapshot_unref(bench->snapshot);
    stand_in_free(bench->stand_in);
    jt_keys_free(bench->keys);
    jt_settings_free(bench->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, close_bench)

static Bench open_bench(const char *name)
{
    Bench bench = {.settings = jt_settings_new(jt_plugins), .keys = jt_keys_new(jt_plugins)};
    bench.settings->policy.interval = 1;
    bench.stand_in = stand_in_new(bench.settings, name, 4242);
    bench.snapshot = jt_snapshot_new(stand_in_identity(bench.stand_in), JT_TARGET_LIVE, 0);
    jt_set_text(&bench.snapshot->identity.runtime, "hotspot");
    jt_set_text(&bench.snapshot->identity.version, "21.0.10");
    return bench;
}

/* Adds a pane of one row. `cells` is ids and values in turn, and ends with NULL. */
static void add_row(Bench *bench, const JtPlugin *plugin, const char *const *cells)
{
    const JtSchema *schema = plugin->schema;
    JtTable *table = jt_table_new(schema);
    JtRow *row = jt_table_add(table, bench->snapshot->identity.id);
    for (; *cells; cells += 2) {
        int column = jt_schema_find(schema, cells[0]);
        assert_true(column >= 0);
        if (jt_unit_is_text(schema->columns[column].unit))
            jt_row_set_text(row, column, cells[1]);
        else
            jt_row_set(row, column, g_ascii_strtod(cells[1], NULL));
    }
    jt_snapshot_put_pane(bench->snapshot, table);
}

#define ADD_ROW(bench, plugin, ...) add_row(bench, &(plugin), (const char *const[]){__VA_ARGS__, NULL})

static JtAlert *add_alert(Bench *bench, const char *rule, const char *subject, const char *message)
{
    JtAlert *alert = g_new(JtAlert, 1);
    *alert = (JtAlert){.rule = g_strdup(rule), .subject = g_strdup(subject), .message = g_strdup(message), .since = 1};
    g_ptr_array_add(bench->snapshot->alerts, alert);
    return alert;
}

static const JtFocus *show(Bench *bench, const JtPlugin *plugin)
{
    if (!jt_snapshot_pane(bench->snapshot, jt_targets_plugin.schema))
        ADD_ROW(bench, jt_targets_plugin, "name", bench->snapshot->identity.name, "uptime", "8040");
    GPtrArray *snapshots = jt_snapshots_new();
    g_ptr_array_add(snapshots, jt_snapshot_ref(bench->snapshot));
    stand_in_script(bench->stand_in, snapshots);
    g_autoptr(GPtrArray) targets = jt_targets_new();
    g_ptr_array_add(targets, stand_in_target(bench->stand_in));
    JtConsoleStart start = {.targets = targets, .pane = jt_plugins_index(jt_plugins, plugin)};
    bench->console = jt_console_new(bench->settings, bench->keys, &start);
    const JtFocus *focus = jt_console_focus(bench->console);
    JtDeadline deadline = jt_deadline(60, NULL);
    do
        jt_console_update(bench->console);
    while (!jt_focus_snapshot(focus)->identity.version && jt_deadline_pause(&deadline));
    return focus;
}

typedef enum { TITLE, ALERTS, HISTORY, HELP, DETAIL } Part;

static char *draw(const Bench *bench, Part part, int width)
{
    const JtFocus *focus = jt_console_focus(bench->console);
    g_autoptr(JtCanvas) canvas = jt_canvas_new(width, PAGE_HEIGHT, JT_UNICODE);
    JtPen pen = jt_pen(canvas, (JtRect){.width = width, .height = PAGE_HEIGHT});
    if (part == TITLE)
        jt_draw_title(focus, bench->keys, 0, &pen);
    else if (part == ALERTS)
        jt_draw_alerts(focus, bench->keys, JT_ALERTS_OF_ALL, &pen);
    else if (part == HISTORY)
        jt_draw_alert_history(focus, bench->keys, &pen);
    else if (part == HELP)
        jt_draw_help(focus, bench->keys, &pen);
    else
        jt_draw_detail(focus, bench->keys, &pen);
    GString *text = g_string_new(NULL);
    for (int y = 0; y < PAGE_HEIGHT; y++) {
        g_autofree char *line = jt_canvas_line(canvas, y);
        g_string_append_printf(text, "%s\n", line);
    }
    return g_strchomp(g_string_free(text, FALSE));
}

#define assert_named(bench, text, expected) assert_text(jt_name_keys((bench).keys, (bench).snapshot, text), expected)
#define assert_left_alone(bench, text) assert_named(bench, text, text)

TEST(commands_and_flags_become_keys)
{
    g_auto(Bench) bench = open_bench("Shop");
    assert_named(bench,
                 "`jittop stop 4242 'a.B::c'` stops it, and `jittop ceiling set 4242 'a.B::c' --nodes 15000` caps it",
                 "X stops it, and c caps it");
    assert_named(bench, "`jittop ceiling set 4242 'a.B::c' --exclude` keeps it from C2", "x keeps it from C2");
    assert_named(bench, "`jittop snapshot 4242 --pane profile --exact` tells", "8 then e tells");
    assert_named(bench, "`jittop check 4242 --trace` tells", "4 then e tells");
    assert_named(bench, "a sample; --exact adds callers. Try --trace.", "a sample; e adds callers. Try 4 then e.");
    assert_named(bench, "It failed. `jittop ceiling list` tells", "It failed. The limits pane (0) tells");
    assert_named(bench, "it must be forced (--force)", "it must be forced");
    assert_null(jt_name_keys(bench.keys, bench.snapshot, NULL));
}

TEST(what_no_key_does_stays_a_command)
{
    g_auto(Bench) bench = open_bench("Shop");
    assert_left_alone(bench, "--no-memory forbids that; raise --timeout, or use --tracer or --exact-ish");
    assert_left_alone(bench, "`jittop ceiling export` or `jittop guard 4242 --trace` or `java --exact x`");
    assert_left_alone(bench, "`jittop ceiling set 4242 a.B::c --exclude --compiler c1`");
    assert_left_alone(bench, "`jittop snapshot 4242 --pane none --exact`, `jittop `, `jittop stop 'open");
}

TEST(keys_are_named_as_bound_and_only_where_they_work)
{
    const char *text = "`jittop stop 4242` stops it; --trace counts";
    g_auto(Bench) bench = open_bench("Shop");
    assert_true(jt_keys_bind(bench.keys, "stop", "F5", NULL));
    assert_true(jt_keys_bind(bench.keys, "pane-deopts", "Ctrl-D", NULL));
    assert_named(bench, text, "F5 stops it; Ctrl-D then e counts");
    assert_true(jt_keys_bind(bench.keys, "exact", "none", NULL));
    assert_named(bench, text, "F5 stops it; --trace counts");
    bench.snapshot->state = JT_TARGET_GONE;
    assert_left_alone(bench, text);
    bench.snapshot->state = JT_TARGET_FILE;
    assert_left_alone(bench, text);
    assert_text(jt_name_keys(bench.keys, NULL, text), text);
}

TEST(a_pane_leaves_out_its_own_key_and_heeds_the_policy)
{
    g_auto(Bench) bench = open_bench("Shop");
    const JtFocus *focus = show(&bench, &jt_deopts_plugin);
    int deopts = jt_focus_pane(focus);
    int methods = jt_plugins_index(jt_plugins, &jt_methods_plugin);
    assert_text(jt_name_keys_in_pane(bench.keys, focus, deopts, "--trace counts"), "e counts");
    assert_text(jt_name_keys_in_pane(bench.keys, focus, methods, "--trace or --exact"), "4 then e or --exact");

    g_auto(Bench) locked = open_bench("Shop");
    locked.settings->policy.readonly = true;
    focus = show(&locked, &jt_deopts_plugin);
    assert_text(jt_name_keys_in_pane(locked.keys, focus, deopts, "`jittop stop` --trace"), "`jittop stop` --trace");
}

TEST(a_name_is_never_taken_for_a_command)
{
    const char *const names[] = {"a.B::it's `odd` --exclude x", "a.B::takes --trace and `jittop stop` too", "a.B::` '"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(Bench) bench = open_bench("Shop");
        add_alert(&bench, "compile-memory", names[i], "");
        g_autofree char *word = jt_shell_word(names[i]);
        g_autofree char *text =
            g_strdup_printf("%s grows; `jittop ceiling set 1 %s --nodes 9` caps it", names[i], word);
        g_autofree char *expected = g_strdup_printf("%s grows; c caps it", names[i]);
        assert_named(bench, text, expected);
    }
}

TEST(shortening_cuts_between_words)
{
    assert_text(jt_shorten_text("took 612M, and more", 19), "took 612M, and more");
    assert_text(jt_shorten_text("took 612M, and more", 13), "took 612M…");
    assert_text(jt_shorten_text("recompiled (at least 9 times)", 20), "recompiled…");
    assert_text(jt_shorten_name("com.acme.shop.Main", 15), "c.a.shop.Main");
    assert_text(jt_shorten_name("com.acme.shop.Main", 6), "Main");
    assert_text(jt_shorten_name("com.acme.OrderServiceMain", 15), "OrderService…");
    assert_text(jt_shorten_name("spring-petclinic-3.2.0.jar", 20), "spring-petclinic…");
    assert_text(jt_shorten_name("a.OrderService::run()V", 14), "Order…::run");
}

TEST(a_shortened_name_always_fits)
{
    const char *const names[] = {METHOD, "日本語.の::名前 です", "::", "a..B", "…::…", "\033[31m x", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (int width = -1; width < 40; width++) {
            g_autofree char *shorter = jt_shorten_name(names[i], width);
            assert_true(g_utf8_validate(shorter, -1, NULL));
            assert_true(jt_text_width(shorter) <= MAX(width, 0));
        }
    }
}

TEST(the_name_gives_way_before_the_version)
{
    g_auto(Bench) bench = open_bench("org.springframework.samples.petclinic.PetClinicApplication");
    show(&bench, &jt_memstat_plugin);
    jt_console_key(bench.console, 'Z'); /* or a slow machine could make it STALE */
    g_autofree char *wide = draw(&bench, TITLE, 88);
    assert_contains(wide, " jittop  PAUSED  4242 o.s.s.p.PetClinicApplication  JDK 21.0.10  up 2h14m ");
    assert_contains(wide, jt_format_clock(0).text);
    assert_text(draw(&bench, TITLE, 44), " PAUSED  4242 PetClinic…  JDK 21.0.10");
}

TEST(alerts_take_a_line_each_and_two_at_most)
{
    g_auto(Bench) bench = open_bench("Shop");
    add_alert(&bench, "ring-full", "log", "the queue 'log' is full")->severity = JT_CRITICAL;
    add_alert(&bench, "deopt-storm", METHOD, METHOD " keeps being recompiled, and has been 500 times so far");
    add_alert(&bench, "deopt-storm", "a.B::c", "a.B::c keeps being recompiled");
    add_alert(&bench, "deopt-storm", "a.B::d", "a.B::d was recompiled")->until = 2;
    show(&bench, &jt_memstat_plugin);
    assert_text(draw(&bench, ALERTS, 80),
                " ! ring-full: the queue 'log' is full\n"
                " ! deopt-storm: Pricing::applyRules keeps being recompiled, and… +1 more, see v");
    assert_true(jt_keys_bind(bench.keys, "pane-overview", "none", NULL));
    g_autofree char *narrow = draw(&bench, ALERTS, 40);
    assert_contains(narrow, "+1, see a");
}

TEST(an_alerts_line_has_its_evidence_and_points_to_its_advice)
{
    g_auto(Bench) bench = open_bench("Shop");
    JtAlert *alert = add_alert(&bench, "compile-memory", "a.B::c", "a.B::c took 612M; cap it");
    alert->evidence = g_strdup("a.B::c took 612M");
    alert->advice = g_strdup("cap it");
    show(&bench, &jt_memstat_plugin);
    assert_text(draw(&bench, ALERTS, 50), " ! compile-memory: a.B::c took 612M         see v");
}

TEST(the_history_has_the_whole_text_with_keys)
{
    g_auto(Bench) bench = open_bench("Shop");
    add_alert(&bench, "compile-memory", METHOD, METHOD " took 612M; `jittop stop 4242` stops it");
    show(&bench, &jt_memstat_plugin);
    g_autofree char *page = draw(&bench, HISTORY, 80);
    assert_contains(page, METHOD " took 612M; X stops it");
    assert_contains(page, "select the finding in the overview (v)");
}

TEST(the_help_opens_with_first_steps_and_the_columns_on_screen)
{
    g_auto(Bench) bench = open_bench("Shop");
    assert_true(jt_keys_bind(bench.keys, "stop", "F5", NULL));
    show(&bench, &jt_memstat_plugin);
    g_autofree char *page = draw(&bench, HELP, 80);
    g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
    assert_contains(lines[0], "What to do first");
    assert_contains(lines[1], " v      Read the verdict");
    assert_contains(lines[3], " F5     Stop a compile");
    assert_contains(lines[6], "Columns of memstat");
    assert_true(strstr(page, "\n METHOD ") < strstr(page, "\n KNOB "));
    assert_true(strstr(page, "Alert rules") < strstr(page, " split = |"));
}

TEST(the_help_has_every_key_and_rule)
{
    g_auto(Bench) bench = open_bench("Shop");
    bench.snapshot->state = JT_TARGET_FILE;
    show(&bench, &jt_memstat_plugin);
    g_autofree char *page = draw(&bench, HELP, 250);
    assert_contains(page, "no key changes anything");
    for (int action = 0; action < jt_keys_action_count(bench.keys); action++) {
        assert_contains(page, jt_keys_action_name(bench.keys, action));
        if (*jt_keys_first(bench.keys, action).text)
            assert_contains(page, jt_keys_action_help(bench.keys, action));
    }
    for (const JtPlugin *const *plugin = jt_plugins; *plugin; plugin++)
        for (const JtRule *rule = (*plugin)->rules; rule && rule->id; rule++)
            assert_contains(page, rule->help);
}

static char *detail_of(Bench *bench, const JtPlugin *plugin, int width)
{
    show(bench, plugin);
    jt_console_key(bench->console, JT_KEY_ENTER);
    return draw(bench, DETAIL, width);
}

TEST(the_detail_has_what_is_known_in_words)
{
    g_auto(Bench) bench = open_bench("Shop");
    ADD_ROW(&bench, jt_deopts_plugin, "method", METHOD, "count", "12", "verdict", "storm", "estimated", "1", "final",
            "0");
    assert_text(detail_of(&bench, &jt_deopts_plugin, 80),
                " " METHOD "\n"
                " It was recompiled at least 12 times. That is a storm: it does not settle.\n"
                "\n"
                "  Recompiles  ~12           Verdict     storm\n"
                "  no reason was given  ~ is a lower bound");
}

TEST(the_detail_of_a_method_sums_up_all_panes)
{
    g_auto(Bench) bench = open_bench("Shop");
    ADD_ROW(&bench, jt_memstat_plugin, "method", METHOD, "peak", "1048576", "compiler", "c2", "estimated", "1");
    ADD_ROW(&bench, jt_profile_plugin, "method", "com.acme.shop.Pricing::applyRules()V", "self", "62", "self_share",
            "0.62");
    ADD_ROW(&bench, jt_methods_plugin, "method", METHOD, "tier", "4");
    ADD_ROW(&bench, jt_deopts_plugin, "method", "a.B::other", "count", "3");
    ADD_ROW(&bench, jt_ceilings_plugin, "pattern", "com.acme.*::*", "kind", "exclude", "compiler", "c2", "state",
            "hidden");
    g_autofree char *page = detail_of(&bench, &jt_memstat_plugin, 300);
    assert_contains(page, "Its largest compile by C2 took at least 1.0M. The latest has ended, but how is not known. "
                          "It has 62% of the samples. It was last compiled at tier 4, the top one. "
                          "An exclusion on com.acme.*::* has no effect for C2.\n");
    assert_null(strstr(page, "deopts"));
}

TEST(a_column_without_a_caption_is_explained_by_its_help)
{
    static const JtColumn columns[] = {
        {"name", "NAME", JT_TEXT},
        {"idle_time", "IDLE", JT_SECONDS, .help = "How long it has slept"},
        {"stuck", "STUCK", JT_FLAG, .help = "It does not answer"},
        {"gone", "GONE", JT_FLAG, .help = "It has ended"},
        {"owner", "OWNER", JT_TEXT, .caption = "Owner"},
    };
    static const JtSchema schema = {.id = "new", JT_COLUMNS(columns)};
    g_auto(Bench) bench = open_bench("Shop");
    const JtFocus *focus = show(&bench, &jt_memstat_plugin);
    g_autoptr(JtRow) row = jt_row_new(&schema, "key");
    jt_row_set(row, 1, 12);
    jt_row_set(row, 2, true);
    jt_row_set(row, 3, false);
    g_autoptr(JtCanvas) canvas = jt_canvas_new(80, 4, JT_UNICODE);
    JtPen pen = jt_pen(canvas, (JtRect){.width = 80, .height = 4});
    jt_draw_fields(focus, bench.keys, row, &pen);
    assert_text(jt_canvas_line(canvas, 0), "  Idle time  12s         How long it has slept");
    assert_text(jt_canvas_line(canvas, 1), "  It does not answer");
    assert_int_equal(pen.y, 2);
}

TEST(only_a_programs_own_rings_are_sized)
{
    const char *const sources[] = {"hotspot", "probe"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_auto(Bench) bench = open_bench("Shop");
        ADD_ROW(&bench, jt_rings_plugin, "name", "events", "source", sources[i], "rate", "100", "needed", "7");
        JtTable *pane = bench.snapshot->panes->pdata[0];
        jt_rings_size_for(pane, 2);
        assert_number(jt_role_number(jt_table_row(pane, 0), JT_ROLE_NEEDED), i == 0 ? NAN : 200);
    }
}

RUN(T(commands_and_flags_become_keys), T(what_no_key_does_stays_a_command),
    T(keys_are_named_as_bound_and_only_where_they_work), T(a_pane_leaves_out_its_own_key_and_heeds_the_policy),
    T(a_name_is_never_taken_for_a_command), T(shortening_cuts_between_words), T(a_shortened_name_always_fits),
    T(the_name_gives_way_before_the_version), T(alerts_take_a_line_each_and_two_at_most),
    T(an_alerts_line_has_its_evidence_and_points_to_its_advice), T(the_history_has_the_whole_text_with_keys),
    T(the_help_opens_with_first_steps_and_the_columns_on_screen), T(the_help_has_every_key_and_rule),
    T(the_detail_has_what_is_known_in_words), T(the_detail_of_a_method_sums_up_all_panes),
    T(a_column_without_a_caption_is_explained_by_its_help), T(only_a_programs_own_rings_are_sized))
