/* The plugins on a stand-in runtime, which has compiled one method and has one code heap. */
#include "core/collect/needs.h"
#include "core/collect/sample.h"
#include "core/runtime/file_source.h"
#include "core/target/target.h"
#include "plugins/codecache/pane.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

#define LIST(...) ((const JtPlugin *const[]){__VA_ARGS__, NULL})

static struct {
    JtContext *context;
    GError *failure; /* of its code heaps */
    int heap_questions;
    JtCodeHeaps heaps;
} toy;

static void *open_toy(JtContext *context)
{
    JtCodeHeap heap = {.name = (char *)"only", .size = 100, .used = 25};
    toy.context = context;
    toy.heap_questions = 0;
    toy.heaps = (JtCodeHeaps){.basis.caveat = "a toy", .list = g_array_new(FALSE, FALSE, sizeof(JtCodeHeap))};
    g_array_append_val(toy.heaps.list, heap);
    return &toy;
}

static void close_toy(G_GNUC_UNUSED void *state)
{
    g_array_unref(toy.heaps.list);
    g_clear_error(&toy.failure);
}

static void read_events(G_GNUC_UNUSED void *state)
{
    static const JtOrigin origin = {.route = "toy", .runtime = "toy", .timing = JT_TIMED_BY_LOOK};
    JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &origin, 0);
    event.method = "a.B::c";
    jt_jit_emit(jt_event_merger_sink(toy.context->events), &event);
}

static const JtCodeHeaps *answer_heaps(G_GNUC_UNUSED void *state, GError **error)
{
    toy.heap_questions++;
    return toy.failure ? jt_fail_again_null(error, toy.failure) : &toy.heaps;
}

static bool read_line(G_GNUC_UNUSED void *state, const JtLine *line)
{
    return g_str_equal(line->text, "toy");
}

static const JtRuntime toy_runtime = {
    .name = "toy",
    .open = open_toy,
    .close = close_toy,
    .read_events = read_events,
    .read_line = read_line,
    .lines_answer = JT_ASKS_CODE_HEAPS,
    .answers = {.code_heaps = answer_heaps},
};

static void *open_silent(JtContext *context)
{
    return context;
}

static const JtCodeHeaps *leave_heaps(G_GNUC_UNUSED void *state, G_GNUC_UNUSED GError **error)
{
    return NULL;
}

static const JtRuntime silent_runtime = {.name = "silent", .open = open_silent, .answers = {.code_heaps = leave_heaps}};

static const JtCodeHeaps *lack_heaps(G_GNUC_UNUSED void *state, GError **error)
{
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "not one of mine");
}

static const JtRuntime other_runtime = {.name = "other", .open = open_silent, .answers = {.code_heaps = lack_heaps}};

static const JtColumn columns[] = {{"name", "NAME", JT_TEXT}};
static const JtSchema schema = {.id = "mine", JT_COLUMNS(columns)};
static const JtSchema other_schema = {.id = "other", JT_COLUMNS(columns)};

static JtTable *copy_methods(G_GNUC_UNUSED void *state, JtSample *sample, G_GNUC_UNUSED GError **error)
{
    const JtTable *methods = jt_sample_pane(sample, &jt_methods_plugin);
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < methods->rows->len; i++)
        jt_table_add(table, jt_table_row(methods, i)->key);
    return table;
}

static JtTable *ask_for_heaps(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    return jt_ask_code_heaps(sample->subject, error) ? jt_table_new(&schema) : NULL;
}

static JtTable *read_heaps_twice(G_GNUC_UNUSED void *state, JtSample *sample, G_GNUC_UNUSED GError **error)
{
    assert_ptr_equal(jt_sample_pane(sample, &jt_codecache_plugin), jt_sample_pane(sample, &jt_codecache_plugin));
    return jt_table_new(&schema);
}

static JtSettings *settings;
static JtTarget *target;
static GPtrArray *snapshots;

static void free_source(JtSource *source)
{
    g_free(source);
}

static void open_target(const JtPlugin *const *plugins)
{
    static const JtSourceOps ops = {.free = free_source};
    static const JtRuntime *const runtimes[] = {&silent_runtime, &other_runtime, &toy_runtime, NULL};
    JtSource *source = g_new(JtSource, 1);
    *source = (JtSource){.ops = &ops, .identity = {.id = g_strdup("1"), .name = g_strdup("toy")}};
    settings = jt_settings_new(plugins);
    settings->policy.runtimes = runtimes;
    target = jt_target_of_source(source, settings);
}

static void close_target(void)
{
    g_clear_pointer(&snapshots, g_ptr_array_unref);
    g_clear_pointer(&target, jt_target_free);
    g_clear_pointer(&settings, jt_settings_free);
}

/* As a command does that prints only this pane. The table lasts until the next call. */
static const JtTable *one_off(const JtPlugin *plugin)
{
    JtDemand demand = {.panes = jt_plugins_set(settings->plugins, LIST(plugin)), .open = true, .fixed = true};
    g_clear_pointer(&snapshots, g_ptr_array_unref);
    snapshots = jt_target_sample(target, &demand, (JtMoment){.seconds = 1, .time = 1});
    return jt_snapshot_pane(snapshots->pdata[0], plugin->schema);
}

TEST(a_new_runtime_fills_a_built_in_pane)
{
    open_target(jt_plugins);
    const JtTable *pane = one_off(&jt_codecache_plugin);
    assert_number(jt_row_number(jt_table_find(pane, "only"), JT_CODECACHE_OCCUPANCY), 0.25);
    assert_string_equal(pane->partial, "a toy");
    close_target();
}

static bool read_half(JtSource *source, G_GNUC_UNUSED JtExtent extent, G_GNUC_UNUSED const JtLineSink *lines,
                      G_GNUC_UNUSED const JtJitSink *events, G_GNUC_UNUSED GError **error)
{
    source->reading.unread = 0.5;
    return true;
}

TEST(a_runtime_after_the_built_in_ones_answers_for_its_own_log)
{
    g_autoptr(GPtrArray) runtimes = g_ptr_array_new();
    for (int i = 0; jt_runtimes[i]; i++)
        g_ptr_array_add(runtimes, (void *)jt_runtimes[i]);
    g_ptr_array_add(runtimes, (void *)&toy_runtime);
    g_ptr_array_add(runtimes, NULL);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(path, "toy\n", -1, NULL));
    settings = jt_settings_new(jt_plugins);
    settings->policy.runtimes = (const JtRuntime *const *)runtimes->pdata;
    JtSource *source = jt_file_source_open(path, settings->policy.runtimes, NULL);
    unlink(path);
    target = jt_target_of_source(source, settings);
    assert_non_null(jt_table_find(one_off(&jt_codecache_plugin), "only"));

    JtSourceOps stops_half_way = *source->ops;
    stops_half_way.read = read_half;
    source->ops = &stops_half_way;
    assert_contains(one_off(&jt_codecache_plugin)->partial, "only the first 50%");
    close_target();
}

TEST(a_question_that_no_runtime_answers_has_a_reason)
{
    open_target(jt_plugins);
    for (const JtPlugin *const *plugin =
             LIST(&jt_compiles_plugin, &jt_memstat_plugin, &jt_splits_plugin, &jt_rings_plugin, &jt_savers_plugin,
                  &jt_profile_plugin, &jt_knobs_plugin, &jt_ceilings_plugin);
         *plugin; plugin++) {
        const JtTable *pane = one_off(*plugin);
        assert_int_equal(pane->state, JT_PANE_UNAVAILABLE);
        assert_false(pane->failed);
        assert_true(strlen(pane->reason) > 20);
    }
    close_target();
}

TEST(a_failed_answer_keeps_the_last_rows_and_a_lacking_one_does_not)
{
    open_target(jt_plugins);
    one_off(&jt_codecache_plugin);
    toy.failure = g_error_new(JT_ERROR, JT_ERROR_TIMEOUT, "too slow");
    const JtTable *pane = one_off(&jt_codecache_plugin);
    assert_true(pane->state == JT_PANE_STALE && pane->failed && pane->rows->len == 1);
    assert_string_equal(pane->reason, "too slow");

    toy.failure->code = JT_ERROR_UNSUPPORTED;
    pane = one_off(&jt_codecache_plugin);
    assert_true(pane->state == JT_PANE_UNAVAILABLE && !pane->failed && !pane->switched_off && pane->rows->len == 0);
    assert_string_equal(pane->reason, "not one of mine");

    toy.failure->code = JT_ERROR_SWITCHED_OFF;
    pane = one_off(&jt_codecache_plugin);
    assert_true(pane->state == JT_PANE_UNAVAILABLE && !pane->failed && pane->switched_off);
    close_target();
}

TEST(a_pane_that_needs_methods_gets_them_in_a_one_off_command)
{
    const JtPlugin mine = {.schema = &schema, .needs = {JT_PANES(&jt_methods_plugin)}, .collect = copy_methods};
    open_target(LIST(&jt_methods_plugin, &mine));
    assert_non_null(jt_table_find(one_off(&mine), "a.B::c"));
    close_target();
}

TEST(a_pane_that_reads_what_it_has_not_declared_says_so)
{
    const JtPlugin reader = {.schema = &schema, .collect = copy_methods};
    const JtPlugin asker = {.schema = &other_schema, .collect = ask_for_heaps};
    open_target(LIST(&jt_methods_plugin, &reader, &asker));
    assert_contains(one_off(&reader)->reason, "add JT_PANES(&jt_methods_plugin) to its needs");
    assert_contains(one_off(&asker)->reason, "add JT_ASKS_CODE_HEAPS to its needs");
    assert_int_equal(toy.heap_questions, 0);
    close_target();
}

TEST(a_one_off_gathers_only_for_its_panes_and_collects_each_once)
{
    const JtPlugin mine = {.schema = &schema, .needs = {JT_PANES(&jt_codecache_plugin)}, .collect = read_heaps_twice};
    open_target(LIST(&jt_methods_plugin, &jt_codecache_plugin, &mine));
    assert_int_equal(one_off(&mine)->state, JT_PANE_OK);
    assert_int_equal(toy.heap_questions, 1);
    assert_int_equal(toy.context->look.questions, JT_ASKS_CODE_HEAPS);
    assert_int_equal(jt_event_merger_sink(toy.context->events)->kinds, 0);
    close_target();
}

TEST(a_file_is_not_searched_for_what_only_a_running_target_would_give)
{
    guint32 deopts = jt_plugins_set(jt_plugins, LIST(&jt_deopts_plugin));
    guint32 memstat = jt_plugins_set(jt_plugins, LIST(&jt_memstat_plugin));
    assert_true(jt_needed_panes(jt_plugins, deopts, JT_TARGET_LIVE) & memstat);
    assert_int_equal(jt_needed_panes(jt_plugins, deopts, JT_TARGET_FILE), deopts);
}

TEST(a_change_that_no_runtime_can_make_is_refused)
{
    open_target(jt_plugins);
    g_autoptr(json_t) body = jt_ceiling_set_request("a.B::c", JT_NODES, 9000, NULL);
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_COMMAND);
    g_auto(JtOutcome) outcome = {0};
    g_autoptr(GError) error = NULL;
    assert_false(jt_target_act(target, &request, &outcome, &error));
    assert_true(jt_error_is(error, JT_ERROR_UNSUPPORTED));
    close_target();
}

TEST(needs_are_checked_for_circles_and_for_missing_panes)
{
    assert_true(jt_needs_check(jt_plugins, NULL));
    JtPlugin first = {.schema = &schema};
    JtPlugin second = {.schema = &other_schema, .needs = {JT_PANES(&first, &jt_methods_plugin)}};
    g_autoptr(GError) missing = NULL;
    assert_false(jt_needs_check(LIST(&first, &second), &missing));
    assert_contains(missing->message, "other needs methods");

    const JtPlugin *const *all = LIST(&jt_methods_plugin, &first, &second);
    assert_true(jt_needs_check(all, NULL));
    first.needs.panes = LIST(&second);
    g_autoptr(GError) circle = NULL;
    assert_false(jt_needs_check(all, &circle));
    assert_contains(circle->message, "make a circle: mine, other.");
}

static void check_pointers(const JtSchema *of)
{
    for (int i = 0; i < of->width; i++) {
        const JtColumn *column = &of->columns[i];
        const JtColumn *numbers[] = {column->flagged_by, column->limit};
        const JtColumn *texts[] = {column->unit_by, column->kind_by};
        for (int k = 0; k < 2; k++) {
            assert_true(!numbers[k] || !jt_unit_is_text(numbers[k]->unit));
            assert_true(!texts[k] || jt_unit_is_text(texts[k]->unit));
        }
        assert_true((column->precision == JT_ESTIMATED_IF_FLAGGED) == (column->flagged_by != NULL));
        assert_true(column->role == JT_NO_ROLE || jt_schema_role(of, column->role) == i);
    }
    for (const JtSchema *const *child = of->details; child && *child; child++)
        check_pointers(*child);
}

TEST(columns_point_at_columns_of_the_right_type_and_share_no_role)
{
    for (int i = 0; jt_plugins[i]; i++)
        check_pointers(jt_plugins[i]->schema);
}

RUN(T(a_new_runtime_fills_a_built_in_pane), T(a_runtime_after_the_built_in_ones_answers_for_its_own_log),
    T(a_question_that_no_runtime_answers_has_a_reason),
    T(a_failed_answer_keeps_the_last_rows_and_a_lacking_one_does_not),
    T(a_pane_that_needs_methods_gets_them_in_a_one_off_command), T(a_pane_that_reads_what_it_has_not_declared_says_so),
    T(a_one_off_gathers_only_for_its_panes_and_collects_each_once),
    T(a_file_is_not_searched_for_what_only_a_running_target_would_give),
    T(a_change_that_no_runtime_can_make_is_refused), T(needs_are_checked_for_circles_and_for_missing_panes),
    T(columns_point_at_columns_of_the_right_type_and_share_no_role))
