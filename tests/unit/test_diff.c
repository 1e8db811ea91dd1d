/* What `diff` makes of two runs, whose panes are made up. */
#include "core/model/query.h"
#include "plugins/deopts/pane.h"
#include "plugins/diff/comparison.h"
#include "plugins/diff/names.h"
#include "plugins/diff/pane.h"
#include "plugins/diff/runs_pane.h"
#include "plugins/flags/pane.h"
#include "plugins/inlining/pane.h"
#include "plugins/methods/pane.h"
#include "plugins/profile/pane.h"
#include "plugins/registry.h"
#include "plugins/warmup/pane.h"
#include "tests/unit/unit.h"

#define CALLER "a.B::caller"
#define CALLEE "a.B::callee"
#define OTHER "a.B::other"

static JtSnapshot *good, *bad, *result;
static const JtRow *first;

static JtSnapshot *new_run(const char *version)
{
    JtIdentity identity = {.id = (char *)"1", .name = (char *)"run", .version = (char *)version};
    JtSnapshot *run = jt_snapshot_new(&identity, JT_TARGET_FILE, 0);
    jt_snapshot_put_pane(run, jt_table_new(jt_flags_plugin.schema));
    jt_snapshot_put_pane(run, jt_table_new(jt_deopts_plugin.schema));
    return run;
}

static void start(const char *version_of_bad)
{
    g_clear_pointer(&good, jt_snapshot_unref);
    g_clear_pointer(&bad, jt_snapshot_unref);
    good = new_run("21");
    bad = new_run(version_of_bad);
}

static JtRow *add(JtSnapshot *run, const JtPlugin *plugin, const char *name)
{
    if (!jt_snapshot_pane(run, plugin->schema))
        jt_snapshot_put_pane(run, jt_table_new(plugin->schema));
    JtRow *row = jt_table_add((JtTable *)jt_snapshot_pane(run, plugin->schema), name);
    jt_row_set_text(row, plugin->schema->name, name);
    return row;
}

/* As the kernel gives them: without stacks. */
static JtRow *sampled(JtSnapshot *run, const char *method, double samples)
{
    JtRow *row = add(run, &jt_profile_plugin, method);
    jt_row_set(row, JT_PROFILE_SELF, samples);
    return row;
}

static JtRow *recorded(JtSnapshot *run, const char *method, double self, double total)
{
    JtRow *row = sampled(run, method, self);
    jt_row_set(row, JT_PROFILE_TOTAL, total);
    return row;
}

static void compiled(JtSnapshot *run, const char *method, double size)
{
    JtRow *row = add(run, &jt_methods_plugin, method);
    jt_row_set(row, JT_METHODS_TIER, 4);
    jt_row_set(row, JT_METHODS_CODE_SIZE, size);
}

static void forbid_inlining(JtSnapshot *run, const char *pattern)
{
    JtRow *row = add(run, &jt_flags_plugin, "the flag");
    jt_row_set_text(row, JT_FLAGS_EFFECT, JT_FLAGS_NOT_INLINED);
    jt_row_set_text(row, JT_FLAGS_METHODS, pattern);
}

static void decide(JtSnapshot *run, const char *refusal)
{
    JtRow *row = add(run, &jt_inlining_plugin, CALLEE);
    jt_row_set_text(row, JT_INLINING_CALLER, CALLER "()V");
    jt_row_set(row, JT_INLINING_INLINED, !refusal);
    jt_row_set_text(row, JT_INLINING_REASON, refusal);
}

static void compare(JtSnapshot *a, JtSnapshot *b)
{
    g_autoptr(GPtrArray) before = g_ptr_array_new();
    g_autoptr(GPtrArray) after = g_ptr_array_new();
    g_ptr_array_add(before, a);
    g_ptr_array_add(after, b);
    g_clear_pointer(&result, jt_snapshot_unref);
    result = jt_compare(before, after, NULL, NULL);
    assert_non_null(result);
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, jt_snapshot_pane(result, &jt_comparison_schema));
    first = rows->len ? rows->pdata[0] : NULL;
}

/* In both directions. It leaves the comparison in which B is the bad run. */
static void assert_first(const char *method, const char *change, bool sure)
{
    compare(bad, good);
    assert_string_equal(jt_row_name(first), method);
    assert_string_equal(jt_row_text(first, JT_DIFF_WORSE_IN), "A");
    compare(good, bad);
    assert_string_equal(jt_row_name(first), method);
    assert_string_equal(jt_row_text(first, JT_DIFF_KIND), change);
    assert_number(jt_row_number(first, JT_DIFF_SURE), sure);
}

static const JtRow *row_of(const JtSchema *schema, const char *key)
{
    return jt_table_find(jt_snapshot_pane(result, schema), key);
}

TEST(an_interpreted_method_comes_before_the_callee_that_it_no_longer_inlines)
{
    start("21");
    sampled(good, OTHER, 400);
    sampled(bad, CALLEE, 280);
    jt_row_set(sampled(bad, CALLER, 120), JT_PROFILE_INTERPRETED, 1);
    assert_first(CALLER, "interpreted", true);
    assert_contains(jt_row_text(first, JT_DIFF_WHY), "30% of the samples in B, interpreted");
    assert_string_equal(jt_row_text(row_of(&jt_comparison_schema, OTHER), JT_DIFF_KIND), "displaced");
}

TEST(a_callee_comes_before_the_caller_that_loses_its_samples)
{
    start("25");
    sampled(good, CALLER, 400);
    sampled(bad, CALLER, 8);
    sampled(bad, CALLEE, 392);
    assert_first(CALLEE, "appears", false);

    start("25");
    sampled(good, CALLER, 400);
    sampled(bad, OTHER, 100);
    sampled(bad, CALLEE, 300);
    compiled(good, CALLER, 900);
    compiled(bad, CALLER, 400);
    compiled(good, CALLEE, 150);
    compiled(bad, CALLEE, 150);
    assert_first(CALLEE, "appears", false);
    assert_contains(jt_row_text(first, JT_DIFF_WHY), "probably inlined into " CALLER);
}

TEST(a_frame_that_is_no_longer_inlined_shows_though_no_share_moves)
{
    start("25");
    JtRow *inlined = recorded(good, CALLEE, 200, 200);
    jt_row_set(inlined, JT_PROFILE_INLINED, 1);
    jt_row_set_text(inlined, JT_PROFILE_INLINED_INTO, CALLER "()V");
    jt_row_set(recorded(good, CALLER, 200, 400), JT_PROFILE_OWN_FRAME, 400);
    recorded(bad, CALLEE, 200, 200);
    recorded(bad, CALLER, 200, 400);
    assert_first(CALLEE, "inlining", true);
    assert_contains(jt_row_text(first, JT_DIFF_WHY), "in A it was inlined into " CALLER);
    assert_number(jt_row_number(first, JT_DIFF_SHARE_CHANGE), 0);

    g_free(bad->identity.version);
    bad->identity.version = g_strdup("21");
    assert_first(CALLEE, "inlining", false);
    assert_contains(result->summary, "vary from run to run");
}

TEST(a_flag_names_a_method_that_a_flight_recording_misses)
{
    start("21");
    recorded(good, CALLER, 400, 400);
    recorded(bad, CALLER, 200, 200);
    recorded(bad, OTHER, 200, 200);
    forbid_inlining(bad, CALLEE);
    assert_first(CALLEE, "flag", false);
}

TEST(a_flag_on_a_cold_method_does_not_lead)
{
    start("21");
    sampled(good, CALLER, 400);
    sampled(bad, CALLER, 400);
    forbid_inlining(bad, CALLEE);
    compare(good, bad);
    assert_contains(result->summary, "Nothing that touches hot code differs beyond noise.");
    assert_number(jt_row_number(first, JT_DIFF_LEADS), 0);
}

TEST(of_the_methods_that_a_pattern_names_the_changed_one_is_first)
{
    start("21");
    sampled(good, CALLER, 400);
    sampled(bad, CALLER, 360);
    sampled(bad, CALLEE, 40);
    forbid_inlining(bad, "a.B::*");
    assert_first(CALLEE, "inlining", true);
}

TEST(c1_and_traps_count_only_in_hot_code)
{
    start("25");
    sampled(good, CALLER, 400);
    jt_row_set(sampled(bad, CALLER, 400), JT_PROFILE_C1, 0.9);
    assert_first(CALLER, "tier", true);

    start("25");
    sampled(good, CALLER, 400);
    sampled(bad, CALLER, 400);
    jt_row_set(add(bad, &jt_deopts_plugin, OTHER), JT_DEOPTS_TRAPS, 9000);
    jt_row_set(add(bad, &jt_deopts_plugin, CALLER), JT_DEOPTS_TRAPS, 500);
    assert_first(CALLER, "traps", true);
    assert_true(jt_row_is_null(row_of(&jt_comparison_schema, OTHER), JT_DIFF_KIND));
}

TEST(chance_alone_gives_no_lead)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        start("21");
        for (int side = 0; side < 2; side++) {
            int counts[100] = {0};
            for (int left = g_rand_int_range(random, 10, 3000); left > 0; left--)
                counts[(int)(pow(g_rand_double(random), 4) * G_N_ELEMENTS(counts))]++;
            for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
                sampled(side ? bad : good, jt_format(JT_ID, (double)i).text, counts[i]);
        }
        compare(good, bad);
        assert_contains(result->summary, "Nothing that touches hot code differs");
    }
}

TEST(without_samples_only_an_order_changes_the_ranking)
{
    start("25");
    compiled(good, OTHER, 100);
    compiled(bad, OTHER, 90000);
    decide(good, NULL);
    decide(bad, "too big");
    compare(good, bad);
    assert_string_equal(jt_row_name(first), OTHER);
    assert_contains(result->summary, "Neither side has samples");
    assert_contains(jt_row_text(row_of(&jt_comparison_schema, CALLEE), JT_DIFF_WHY), "B did not (too big)");

    sampled(good, OTHER, 10);
    forbid_inlining(bad, CALLEE);
    assert_first(CALLEE, "inlining", false);
    assert_contains(result->summary, "B has no samples");
    assert_number(jt_row_number(first, JT_DIFF_SHARE_B), NAN);
}

static void add_windows(JtSnapshot *run, int warming, int count)
{
    for (int i = 0; i < count; i++) {
        JtRow *row = add(run, &jt_warmup_plugin, jt_format(JT_ID, i).text);
        jt_row_set(row, JT_WARMUP_FROM, i);
        jt_row_set(row, JT_WARMUP_SECONDS, 1);
        jt_row_set_text(row, JT_WARMUP_VERDICT, i < warming ? JT_WARMUP_WARMING : JT_WARMUP_CONVERGED);
    }
}

TEST(the_time_to_warm_up_is_a_bound_where_its_end_was_not_seen)
{
    start("25");
    add_windows(good, 12, 30);
    add_windows(bad, 30, 30);
    compare(good, bad);
    const JtRow *row = row_of(&jt_runs_schema, "time to warm up");
    assert_string_equal(jt_row_text(row, jt_schema_find(&jt_runs_schema, "a")), "12s");
    assert_string_equal(jt_row_text(row, jt_schema_find(&jt_runs_schema, "b")), "over 30s");
}

TEST(generated_names_match_across_runs)
{
    static const char *const names[][2] = {
        {"a.B$$Lambda$74/0x00007fbf1802ae20/1381965390::run()V", "a.B$$Lambda::run"},
        {"a.B$$Lambda/0x00007fbf1802ae20::run", "a.B$$Lambda::run"},
        {"a.B$$Lambda.0x00007fbf1802ae20::run", "a.B$$Lambda::run"},
        {"a.B$$Lambda$3/791452441::run", "a.B$$Lambda::run"},
        {"jdk.proxy2.$Proxy41::get", "jdk.proxy.$Proxy::get"},
        {"r.GeneratedMethodAccessor12::invoke", "r.GeneratedMethodAccessor::invoke"},
        {"a.B$$EnhancerBySpringCGLIB$$1f2e3d4c::c", "a.B$$EnhancerBySpringCGLIB::c"},
        {"a.B$HibernateProxy$Xy12AbCd::c", "a.B$HibernateProxy::c"},
        {"a.B$2::lambda$c$1", "a.B$2::lambda$c$1"},
        {"scala.Tuple2::_1", "scala.Tuple2::_1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_text(jt_stable_name(names[i][0]), names[i][1]);
}

RUN(T(an_interpreted_method_comes_before_the_callee_that_it_no_longer_inlines),
    T(a_callee_comes_before_the_caller_that_loses_its_samples),
    T(a_frame_that_is_no_longer_inlined_shows_though_no_share_moves),
    T(a_flag_names_a_method_that_a_flight_recording_misses), T(a_flag_on_a_cold_method_does_not_lead),
    T(of_the_methods_that_a_pattern_names_the_changed_one_is_first), T(c1_and_traps_count_only_in_hot_code),
    T(chance_alone_gives_no_lead), T(without_samples_only_an_order_changes_the_ranking),
    T(the_time_to_warm_up_is_a_bound_where_its_end_was_not_seen), T(generated_names_match_across_runs))
