/* Types keys at a console on a saved table, and compares the whole screen. */
#include "core/target/resolve.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"
#include "tui/console/console.h"

typedef struct {
    JtSettings *settings;
    JtKeys *keys;
    JtConsole *console;
} Bench;

static void close_bench(Bench *bench)
{
    jt_console_free(bench->console);
    jt_keys_free(bench->keys);
    jt_settings_free(bench->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, close_bench)

static Bench open_bench(void)
{
    Bench bench = {jt_settings_new(jt_plugins), jt_keys_new(jt_plugins), NULL};
    jt_settings_set_level(bench.settings, "compile-memory", "off", NULL);
    g_autoptr(GPtrArray) targets =
        jt_targets_resolve((char *[]){(char *)FIXTURES "/hotspot/memory-25.txt", NULL}, bench.settings, NULL);
    bench.console =
        jt_console_new(bench.settings, bench.keys,
                       &(JtConsoleStart){.targets = targets, .pane = jt_plugins_index(jt_plugins, &jt_memstat_plugin)});
    JtDeadline deadline = jt_deadline(60, NULL);
    do
        jt_console_update(bench.console);
    while (!jt_focus_view(jt_console_focus(bench.console))->rows->len && jt_deadline_pause(&deadline));
    return bench;
}

static char *screen_after(JtConsole *console, const char *keys, int width, int height)
{
    for (; *keys; keys++) {
        jt_console_key(console, *keys);
        jt_console_update(console);
    }
    g_autoptr(JtCanvas) canvas = jt_canvas_new(width, height, JT_UNICODE);
    jt_console_draw(console, canvas, 0);
    GString *screen = g_string_new(NULL);
    for (int y = 0; y < height; y++) {
        g_autofree char *line = jt_canvas_line(canvas, y);
        g_string_append_printf(screen, "%s\n", line);
    }
    return g_string_free(screen, FALSE);
}

TEST(a_small_screen_keeps_the_peak_and_the_name)
{
    g_auto(Bench) bench = open_bench();
    assert_text(screen_after(bench.console, "j", 48, 7), " jittop  memory-25.txt  hotspot\n"
                                                         " 1 targets  v overview [2 memstat] m more…\n"
                                                         "  PEAK▼  JIT  METHOD\n"
                                                         "   274M  c2   Hog::hog([J)J\n"
                                                         ">   29M  c1   Hog::hog([J)J\n"
                                                         "   710K  c2   Hog::main([Ljava/lang/String;)V\n"
                                                         " / filter  <> sort  Enter detail  ? help  q quit\n");
}

TEST(any_keys_at_any_size_draw_within_bounds)
{
    g_auto(Bench) bench = open_bench();
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    const char keys[] = "jk gG\t|o\n\033/<>I?Z1234890AWMCvvmxcd=~\"a(";
    for (int i = 0; i < 3000; i++) {
        char key[] = {keys[g_rand_int_range(random, 0, sizeof keys - 1)], 0};
        int height = g_rand_int_range(random, 1, i % 2 ? 8 : 50);
        int width = g_rand_int_range(random, 1, i % 3 ? 30 : 160);
        g_autofree char *screen = screen_after(bench.console, key, width, height);
        assert_true(g_utf8_validate(screen, -1, NULL));
        jt_console_click(bench.console, g_rand_int_range(random, 0, width),
                         g_rand_int_range(random, 0, MAX(1, height - 1)), i % 7 ? JT_SINGLE_CLICK : JT_DOUBLE_CLICK);
    }
}

TEST(a_rebound_key_leaves_its_old_action)
{
    g_autoptr(JtKeys) keys = jt_keys_new(jt_plugins);
    assert_true(jt_keys_bind(keys, "Next_Pane", "j, ^N f5", NULL));
    assert_text(jt_keys_all(keys, JT_DO_NEXT_PANE), "j Ctrl-N F5");
    assert_text(jt_keys_all(keys, JT_DO_DOWN), "Down");
    assert_int_equal(jt_keys_action(keys, JT_KEY_TAB), JT_DO_NOTHING);
    assert_false(jt_keys_bind(keys, "fly", "f", NULL));
}

/* A pane whose default key is taken would leave the key's first owner without it. */
TEST(no_default_key_is_given_twice)
{
    g_autoptr(JtKeys) without_panes = jt_keys_new((const JtPlugin *const[]){NULL});
    g_autoptr(JtKeys) keys = jt_keys_new(jt_plugins);
    for (int action = 0; action < JT_DO_PANE; action++) {
        g_autofree char *own = jt_keys_all(without_panes, action);
        assert_text(jt_keys_all(keys, action), own);
    }
    for (int i = 0; jt_plugins[i]; i++)
        if (jt_plugins[i]->tab.key)
            assert_text(jt_keys_all(keys, JT_DO_PANE + i), jt_plugins[i]->tab.key);
}

RUN(T(a_small_screen_keeps_the_peak_and_the_name), T(any_keys_at_any_size_draw_within_bounds),
    T(a_rebound_key_leaves_its_old_action), T(no_default_key_is_given_twice))
