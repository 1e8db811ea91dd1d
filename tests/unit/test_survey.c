/* The one-off commands' batch, survey and tally. */
#include "core/target/discovery.h"
#include "core/target/survey.h"
#include "core/target/tally.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"

#include <sys/eventfd.h>

/* Longer than any test may take. */
#define FOREVER 1e6

static JtSettings *settings;
static StandIn *first;
static StandIn *second;
static JtBatch *batch;
static JtSurvey *survey; /* it owns the batch, once there is one */

static int set_up(G_GNUC_UNUSED void **state)
{
    settings = jt_settings_new(jt_plugins);
    settings->policy.interval = 0.001;
    first = stand_in_new(settings, "first", 1);
    second = stand_in_new(settings, "second", 2);
    g_autoptr(GPtrArray) targets = jt_targets_new();
    g_ptr_array_add(targets, stand_in_target(first));
    g_ptr_array_add(targets, stand_in_target(second));
    batch = jt_batch_new(targets, NULL);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    g_clear_pointer(&survey, jt_survey_free);
    g_clear_pointer(&batch, jt_batch_free);
    stand_in_free(first);
    stand_in_free(second);
    jt_settings_free(settings);
    return 0;
}

static void start_survey(void)
{
    survey = jt_survey_new(settings, g_steal_pointer(&batch), (JtDemand){.panes = JT_PANE_BIT(0), .one_shot = true});
}

static const JtSnapshot *snapshot_at(const GPtrArray *snapshots, guint index)
{
    assert_true(index < snapshots->len);
    return snapshots->pdata[index];
}

static guint count_threads(void)
{
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    guint count = 0;
    while (g_dir_read_name(threads))
        count++;
    return count;
}

TEST(a_look_without_attaching_starts_no_thread)
{
    guint before = count_threads();
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){0}, NULL);
    assert_int_equal(snapshots->len, 2);
    assert_true(count_threads() <= before); /* one that an earlier test has joined may have lingered */
}

static void *release_first_after_second(G_GNUC_UNUSED void *data)
{
    stand_in_await_count(second, STAND_IN_SAMPLE, 1);
    stand_in_release(first, STAND_IN_SAMPLE);
    return NULL;
}

TEST(a_stuck_target_holds_up_no_other_and_keeps_its_place)
{
    stand_in_block(first, STAND_IN_SAMPLE);
    GThread *releaser = g_thread_new("releaser", release_first_after_second, NULL);
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(batch, (JtDemand){.open = true}, NULL);
    g_thread_join(releaser);
    assert_string_equal(snapshot_at(snapshots, 0)->identity.id, "first");
    assert_string_equal(snapshot_at(snapshots, 1)->identity.id, "second");
}

TEST(an_interrupt_cuts_the_first_look_short_and_no_other_follows)
{
    stand_in_block(first, STAND_IN_SAMPLE);
    stand_in_block(second, STAND_IN_SAMPLE);
    start_survey();
    jt_survey_set_interrupt(survey, eventfd(1, EFD_CLOEXEC));
    g_autoptr(GPtrArray) snapshots = jt_survey_follow(survey, FOREVER, NULL, NULL);
    assert_int_equal(snapshots->len, 2);
    assert_null(jt_survey_next(survey));
    assert_int_equal(stand_in_count(first, STAND_IN_SAMPLE), 1);
}

static void end_one_after_each_look(G_GNUC_UNUSED const GPtrArray *snapshots, void *data)
{
    int *looks = data;
    ++*looks;
    stand_in_end(*looks == 1 ? first : second);
}

TEST(following_ends_with_the_last_target_and_only_its_first_look_is_whole)
{
    start_survey();
    int looks = 0;
    g_autoptr(GPtrArray) last = jt_survey_follow(survey, FOREVER, end_one_after_each_look, &looks);
    assert_int_equal(looks, 3);
    assert_false(jt_survey_advance(survey, last));
    assert_true(stand_in_demand(second, 0).one_shot);
    assert_false(stand_in_demand(second, 1).one_shot);
}

TEST(rates_take_two_looks)
{
    start_survey();
    g_ptr_array_unref(jt_survey_look_with_rates(survey));
    assert_int_equal(stand_in_count(first, STAND_IN_SAMPLE), 2);
}

/* A look at the second target, in which that pane is empty. */
static JtSnapshot *new_look(const JtPlugin *plugin)
{
    JtSnapshot *look = jt_snapshot_new(stand_in_identity(second), JT_TARGET_LIVE, 0);
    jt_snapshot_put_pane(look, jt_table_new(plugin->schema));
    return look;
}

static JtTable *put_pane(JtSnapshot *look, const JtPlugin *plugin, const char *row)
{
    JtTable *pane = jt_table_new(plugin->schema);
    if (row)
        jt_table_add(pane, row);
    jt_snapshot_put_pane(look, pane);
    return pane;
}

/* Of a one-off snapshot of that pane. Takes over what the second target gives; the first has only empty panes. */
static guint count_looks(const JtPlugin *plugin, JtSnapshot *look)
{
    GPtrArray *script = jt_snapshots_new();
    g_ptr_array_add(script, look);
    stand_in_script(second, script);
    JtDemand demand = {.panes = JT_PANE_BIT(jt_plugins_index(jt_plugins, plugin)), .one_shot = true};
    survey = jt_survey_new(settings, g_steal_pointer(&batch), demand);
    g_ptr_array_unref(jt_survey_look_with_rates(survey));
    guint looks = stand_in_count(second, STAND_IN_SAMPLE);
    tear_down(NULL);
    set_up(NULL);
    return looks;
}

TEST(a_pane_whose_rates_are_of_its_rows_takes_a_second_look_only_for_a_row)
{
    const JtPlugin *const plugins[] = {&jt_compiles_plugin, &jt_rings_plugin, &jt_savers_plugin, NULL};
    for (const JtPlugin *const *plugin = plugins; *plugin; plugin++) {
        assert_int_equal(count_looks(*plugin, new_look(*plugin)), 1);
        JtSnapshot *look = new_look(*plugin);
        put_pane(look, *plugin, "one");
        assert_int_equal(count_looks(*plugin, look), 2);
    }
}

TEST(memstat_takes_a_second_look_only_while_a_compile_runs)
{
    JtSnapshot *quiet = new_look(&jt_compiles_plugin);
    put_pane(quiet, &jt_memstat_plugin, "a::b");
    assert_int_equal(count_looks(&jt_memstat_plugin, quiet), 1);

    JtSnapshot *compiling = new_look(&jt_memstat_plugin);
    put_pane(compiling, &jt_compiles_plugin, "1");
    assert_int_equal(count_looks(&jt_memstat_plugin, compiling), 2);
}

TEST(an_empty_first_look_is_not_enough_for_samples_nor_from_a_server_nor_with_rows_left_out)
{
    const JtPlugin *const plugins[] = {&jt_overview_plugin, &jt_threads_plugin,     &jt_deopts_plugin,
                                       &jt_profile_plugin,  &jt_interpreter_plugin, NULL};
    for (const JtPlugin *const *plugin = plugins; *plugin; plugin++)
        assert_int_equal(count_looks(*plugin, new_look(*plugin)), 2);

    JtSnapshot *served = new_look(&jt_compiles_plugin);
    served->identity.address = g_strdup("http://localhost#2");
    assert_int_equal(count_looks(&jt_compiles_plugin, served), 2);

    JtSnapshot *partial = new_look(&jt_rings_plugin);
    put_pane(partial, &jt_rings_plugin, NULL)->partial = g_strdup("some rings are left out");
    assert_int_equal(count_looks(&jt_rings_plugin, partial), 2);
}

static void expect_second(const JtOutcome *outcome, const JtIdentity *subject)
{
    function_called();
    assert_string_equal(outcome->summary, "trace");
    assert_string_equal(subject->id, "second");
}

TEST(a_target_that_lacks_the_exact_action_is_passed_over_and_one_that_refuses_is_not)
{
    start_survey();
    stand_in_fail(first, JT_ERROR_UNSUPPORTED, "it is a file");
    expect_function_call(expect_second);
    assert_true(jt_survey_get_exact(survey, "trace", JT_UNFORCED, expect_second, NULL));
    assert_int_equal(stand_in_request(second, 0)->origin, JT_FROM_COMMAND);

    g_autoptr(GError) error = NULL;
    stand_in_fail(first, JT_ERROR_REFUSED, "the disk is full");
    assert_false(jt_survey_get_exact(survey, "trace", JT_UNFORCED, expect_second, &error));
    assert_string_equal(error->message, "cannot get exact figures from first: the disk is full");
}

TEST(a_tally_keeps_an_alert_that_has_passed_and_names_a_target_that_gave_nothing)
{
    g_autoptr(JtTally) tally = jt_tally_new(jt_plugins);
    g_autoptr(GPtrArray) earlier = jt_batch_sample(batch, (JtDemand){.panes = JT_PANE_BIT(0)}, NULL);
    JtAlert alert = {.rule = (char *)"storm", .subject = (char *)"a::b", .message = (char *)"it storms", .since = 1};
    g_ptr_array_add(snapshot_at(earlier, 0)->alerts, jt_alert_copy(&alert));
    jt_tally_add(tally, earlier);
    g_autoptr(GError) error = NULL;
    assert_false(jt_tally_check_read(tally, &error));
    assert_contains(error->message, "could read nothing to check from 2 (second)");

    guint32 memstat = JT_PANE_BIT(jt_plugins_index(jt_plugins, &jt_memstat_plugin));
    g_autoptr(GPtrArray) later = jt_batch_sample(batch, (JtDemand){.panes = JT_PANE_BIT(0) | memstat}, NULL);
    jt_tally_add(tally, later);
    assert_true(jt_tally_check_read(tally, NULL));
    assert_true(jt_tally_has_alerts(tally));
}

#define FRESH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN(FRESH(a_look_without_attaching_starts_no_thread), FRESH(a_stuck_target_holds_up_no_other_and_keeps_its_place),
    FRESH(an_interrupt_cuts_the_first_look_short_and_no_other_follows),
    FRESH(following_ends_with_the_last_target_and_only_its_first_look_is_whole), FRESH(rates_take_two_looks),
    FRESH(a_pane_whose_rates_are_of_its_rows_takes_a_second_look_only_for_a_row),
    FRESH(memstat_takes_a_second_look_only_while_a_compile_runs),
    FRESH(an_empty_first_look_is_not_enough_for_samples_nor_from_a_server_nor_with_rows_left_out),
    FRESH(a_target_that_lacks_the_exact_action_is_passed_over_and_one_that_refuses_is_not),
    FRESH(a_tally_keeps_an_alert_that_has_passed_and_names_a_target_that_gave_nothing))
