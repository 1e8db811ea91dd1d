/* The deopts pane on a stand-in runtime, whose events are made up look by look. */
#include "core/target/target.h"
#include "plugins/deopts/pane.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

#define METHOD "a.B::c()V"
#define HISTORY NAN
#define NOW 0

static const JtOrigin ring = {.route = "ring", .timing = JT_TIMED_BY_LOOK, .rank = 1, .sampled = true};
static const JtOrigin memory = {
    .route = "memory", .timing = JT_TIMED_BY_LOOK, .rank = 2, .vouches = JT_JIT(OWN_INVALIDATIONS)};
static const JtOrigin trace = {.route = "trace", .timing = JT_TIMED_BY_LINE, .rank = 3, .vouches = JT_JIT(INVALIDATED)};
static const JtOrigin guest = {.route = "memory", .timing = JT_TIMED_BY_LOOK, .sampled = true, .guest = true};

static JtSettings *settings;
static JtTarget *target;
static GPtrArray *snapshots;
static GArray *pending;
static double seconds, last_id;

static void *open_toy(JtContext *context)
{
    return context;
}

static void read_events(void *state)
{
    const JtContext *context = state;
    for (guint i = 0; i < pending->len; i++)
        jt_jit_emit(jt_event_merger_sink(context->events), &g_array_index(pending, JtJitEvent, i));
    g_array_set_size(pending, 0);
}

static bool cover(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtTopic topic, G_GNUC_UNUSED JtCoverage *coverage,
                  G_GNUC_UNUSED GError **error)
{
    return true;
}

static void free_source(JtSource *source)
{
    g_free(source);
}

static void start(void)
{
    static const JtRuntime toy = {.name = "toy", .open = open_toy, .read_events = read_events, .answers.events = cover};
    static const JtRuntime *const runtimes[] = {&toy, NULL};
    static const JtSourceOps ops = {.free = free_source};
    g_clear_pointer(&snapshots, g_ptr_array_unref);
    g_clear_pointer(&target, jt_target_free);
    g_clear_pointer(&settings, jt_settings_free);
    g_clear_pointer(&pending, g_array_unref);
    JtSource *source = g_new(JtSource, 1);
    *source = (JtSource){.ops = &ops, .identity = {.id = g_strdup("1"), .name = g_strdup("toy")}};
    settings = jt_settings_new(jt_plugins);
    settings->policy.runtimes = runtimes;
    target = jt_target_of_source(source, settings);
    pending = g_array_new(FALSE, FALSE, sizeof(JtJitEvent));
}

/* The event can be changed until the next one is made. */
static JtJitEvent *tell(JtJitKind kind, const JtOrigin *origin, double time, guint64 identity)
{
    JtJitEvent event = jt_jit_event(kind, origin, time);
    event.method = METHOD;
    event.identity = identity;
    event.tier = 4;
    event.id = ++last_id;
    g_array_append_val(pending, event);
    return &g_array_index(pending, JtJitEvent, pending->len - 1);
}

static void compile(int times, double time, guint64 identity)
{
    for (int i = 0; i < times; i++)
        tell(JT_JIT_COMPILED, &memory, time, identity);
}

static void compile_new_class(int times, guint64 identity)
{
    tell(JT_JIT_COMPILED, &memory, NOW, identity)->newcomer = true;
    compile(times - 1, NOW, identity);
}

/* A second later. Returns the only row, or NULL. */
static const JtRow *look(void)
{
    JtDemand demand = {JT_PANE_BIT(jt_plugins_index(jt_plugins, &jt_deopts_plugin)), .open = true};
    seconds++;
    g_clear_pointer(&snapshots, g_ptr_array_unref);
    snapshots = jt_target_sample(target, &demand, (JtMoment){seconds, (gint64)seconds * G_USEC_PER_SEC});
    return jt_snapshot_first_row(snapshots->pdata[0], jt_deopts_plugin.schema);
}

static bool is_storm(const JtRow *row)
{
    return g_strcmp0(jt_row_text(row, JT_DEOPTS_VERDICT), "storm") == 0;
}

TEST(history_is_counted_but_never_brings_a_method_nearer_to_a_storm)
{
    start();
    compile(500, HISTORY, 1);
    assert_number(jt_row_number(look(), JT_DEOPTS_COUNT), 499);
    for (int i = 0; i < 20; i++) {
        compile(1, NOW, 1);
        assert_string_equal(jt_row_text(look(), JT_DEOPTS_VERDICT), "warming");
    }
}

TEST(namesakes_that_each_recompile_a_few_times_are_no_storm)
{
    start();
    const JtRow *row = NULL;
    for (guint64 class = 1; class <= 212; class ++) {
        compile_new_class(6, class);
        row = look();
        assert_string_equal(jt_row_text(row, JT_DEOPTS_VERDICT), "warming");
    }
    assert_number(jt_row_number(row, JT_DEOPTS_COUNT), 5 * 212);
    assert_string_equal(jt_row_text(row, JT_DEOPTS_NOTE), "212 classes");
}

TEST(a_storm_is_found_among_a_crowd_of_namesakes_and_ends_though_they_go_on)
{
    start();
    guint64 class = 2;
    const JtRow *row = NULL;
    for (int second = 0; second < 100; second++) {
        compile(second < 20 ? 4 : 0, NOW, 1);
        for (int i = 0; i < 30; i++)
            compile_new_class(2, class ++);
        row = look();
        if (second == 19)
            assert_true(is_storm(row));
    }
    assert_false(is_storm(row));
}

TEST(several_classes_earn_a_row_and_neither_overloads_nor_origins_count_them_twice)
{
    start();
    for (guint64 class = 1; class <= 5; class ++) {
        assert_null(look());
        tell(JT_JIT_COMPILED, &trace, NOW, 100 + class)->newcomer = true;
        last_id--;
        compile_new_class(1, class);
        JtJitEvent *overload = tell(JT_JIT_COMPILED, &memory, NOW, 200 + class);
        overload->method = "a.B::c(I)V";
        overload->newcomer = true;
    }
    const JtRow *row = look();
    assert_number(jt_row_number(row, JT_DEOPTS_CLASSES), 5);
    assert_number(jt_row_number(row, JT_DEOPTS_COUNT), 0);
    assert_number(jt_row_number(row, JT_DEOPTS_COMPILES), 10);
}

TEST(invalidations_are_the_larger_of_the_runtimes_count_and_the_logs)
{
    start();
    tell(JT_JIT_OWN_INVALIDATIONS, &memory, HISTORY, 1)->weight = 2;
    tell(JT_JIT_INVALIDATED, &trace, NOW, 0);
    assert_number(jt_row_number(look(), JT_DEOPTS_INVALIDATIONS), 2);
    tell(JT_JIT_INVALIDATED, &trace, NOW, 0);
    tell(JT_JIT_INVALIDATED, &trace, NOW, 0);
    assert_number(jt_row_number(look(), JT_DEOPTS_INVALIDATIONS), 3);
}

/* Two sightings a second, for twelve seconds. */
static const JtRow *sample(JtJitKind kind, bool after_gap)
{
    const JtRow *row = NULL;
    start();
    for (int second = 0; second < 12; second++) {
        tell(kind, &ring, NOW, 0)->after_gap = after_gap;
        tell(kind, &ring, NOW, 0)->after_gap = after_gap;
        row = look();
    }
    return row;
}

TEST(a_sample_with_gaps_lowers_the_bar_and_adds_nothing_to_the_count)
{
    assert_false(is_storm(sample(JT_JIT_COMPILED, false)));
    const JtRow *row = sample(JT_JIT_COMPILED, true);
    assert_true(is_storm(row));
    assert_number(jt_row_number(row, JT_DEOPTS_COUNT), 23);
    assert_number(jt_row_number(sample(JT_JIT_TRAPPED, true), JT_DEOPTS_TRAPS), 24);
}

static void compile_call_target(int times, double time, guint64 identity)
{
    for (int i = 0; i < times; i++)
        tell(JT_JIT_COMPILED, &guest, time, identity)->cap = 100;
}

TEST(a_call_target_with_a_long_history_is_suspect_at_the_first_look_and_a_storm_if_it_goes_on)
{
    for (int each_second = 0; each_second < 2; each_second++) {
        start();
        compile_call_target(90, HISTORY, 1);
        const JtRow *row = look();
        assert_string_equal(jt_row_text(row, JT_DEOPTS_VERDICT), "suspect");
        assert_number(jt_row_number(row, JT_DEOPTS_RATE), NAN);
        for (int i = 0; i < 10; i++) {
            compile_call_target(each_second, NOW, 1);
            row = look();
        }
        assert_string_equal(jt_row_text(row, JT_DEOPTS_VERDICT), each_second ? "storm" : "warming");
    }
}

TEST(call_targets_of_one_name_are_judged_each_on_its_own)
{
    start();
    const JtRow *row = NULL;
    for (int round = 1; round <= 40; round++) {
        for (guint64 identity = 1; identity <= 100; identity++)
            compile_call_target(1, NOW, identity);
        compile_call_target(5, NOW, 0);
        row = look();
        assert_int_equal(is_storm(row), round > 31);
    }
    assert_number(jt_row_number(row, JT_DEOPTS_COUNT), 3900);
    assert_number(jt_row_number(row, JT_DEOPTS_CALL_TARGETS), 100);
    assert_number(jt_row_number(row, JT_DEOPTS_BUSIEST), 40);
    assert_number(jt_row_number(row, JT_DEOPTS_CAP), 100);
}

TEST(a_compile_that_is_found_before_it_is_logged_makes_no_second_row)
{
    static const JtOrigin guest_log = {
        .route = "log", .timing = JT_TIMED_BY_LINE, .guest = true, .vouches = JT_JIT(INVALIDATED)};
    start();
    compile_call_target(1, NOW, 1);
    assert_null(jt_row_text(look(), JT_DEOPTS_INSTANCE));
    tell(JT_JIT_COMPILED, &guest_log, NOW, 0)->instance = "1/7";
    assert_string_equal(jt_row_text(look(), JT_DEOPTS_INSTANCE), "1/7");
    assert_int_equal(jt_table_length(jt_snapshot_pane(snapshots->pdata[0], jt_deopts_plugin.schema)), 1);
}

RUN(T(a_compile_that_is_found_before_it_is_logged_makes_no_second_row),
    T(a_call_target_with_a_long_history_is_suspect_at_the_first_look_and_a_storm_if_it_goes_on),
    T(call_targets_of_one_name_are_judged_each_on_its_own),
    T(history_is_counted_but_never_brings_a_method_nearer_to_a_storm),
    T(namesakes_that_each_recompile_a_few_times_are_no_storm),
    T(a_storm_is_found_among_a_crowd_of_namesakes_and_ends_though_they_go_on),
    T(several_classes_earn_a_row_and_neither_overloads_nor_origins_count_them_twice),
    T(invalidations_are_the_larger_of_the_runtimes_count_and_the_logs),
    T(a_sample_with_gaps_lowers_the_bar_and_adds_nothing_to_the_count))
