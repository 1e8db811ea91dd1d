/* The panes, alerts and verdict of a target that is known by made-up pages of metrics. */
#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "core/runtime/page_source.h"
#include "core/target/target.h"
#include "plugins/registry.h"
#include "tests/unit/pages.h"

#define START 1700000000
#define HEAP(used)                                                                                                     \
    "jvm_memory_used_bytes{area=\"nonheap\",id=\"CodeCache\"} " used "\n"                                              \
    "jvm_memory_max_bytes{area=\"nonheap\",id=\"CodeCache\"} 1000\n"

typedef struct {
    JtSettings *settings;
    JtPageSource *source;
    JtTarget *target;
    JtSnapshot *snapshot;
} Rig;

static void clear_rig(Rig *rig)
{
    g_clear_pointer(&rig->snapshot, jt_snapshot_unref);
    g_clear_pointer(&rig->target, jt_target_free);
    jt_settings_free(rig->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, clear_rig)

static Rig rig_of(const char *sections)
{
    Rig rig = {.settings = jt_settings_new(jt_plugins)};
    assert_true(add_sections(rig.settings->mappings, sections, NULL));
    return rig;
}

/* One look, so many seconds after START. */
G_GNUC_PRINTF(3, 4) static void look(Rig *rig, int seconds, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JtMetricPage *page = page_of(text);
    if (rig->target) {
        jt_page_source_put(rig->source, page);
    } else {
        g_auto(JtIdentity) identity = {0};
        jt_page_identify(page, rig->settings->mappings, &identity);
        identity.id = g_strdup("1");
        identity.name = identity.name ? identity.name : g_strdup("service");
        rig->source = jt_page_source_new(&identity, JT_METRICS, page);
        rig->target = jt_target_of_source(&rig->source->source, rig->settings);
    }
    JtDemand demand = {.panes = JT_PANE_BIT(jt_plugins_count(jt_plugins)) - 1, .open = true};
    JtMoment now = {.seconds = seconds, .time = (gint64)(START + seconds) * G_USEC_PER_SEC};
    g_autoptr(GPtrArray) snapshots = jt_target_sample(rig->target, &demand, now);
    g_clear_pointer(&rig->snapshot, jt_snapshot_unref);
    rig->snapshot = jt_snapshot_ref(snapshots->pdata[0]);
}

static const JtTable *pane_of(const Rig *rig, const JtPlugin *plugin)
{
    return jt_snapshot_pane(rig->snapshot, plugin->schema);
}

/* A column of a pane as it is shown, in the pane's own order. */
static char *column_of(const Rig *rig, const JtPlugin *plugin, const char *id)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, pane_of(rig, plugin));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        JtFigure scratch;
        const char *cell = jt_row_display(rows->pdata[i], jt_schema_find(plugin->schema, id), &scratch);
        g_string_append_printf(text, "%s%s", i ? "|" : "", cell);
    }
    return g_string_free(text, FALSE);
}

static char *rules_of(const Rig *rig)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rig->snapshot->alerts->len; i++) {
        const JtAlert *alert = rig->snapshot->alerts->pdata[i];
        g_string_append_printf(text, "%s%s %s", i ? "|" : "", alert->rule, alert->subject);
    }
    return g_string_free(text, FALSE);
}

TEST(each_library_gives_the_same_jvm)
{
    static const char *const pages[] = {
        "jvm_memory_used_bytes{area=\"nonheap\",id=\"CodeHeap 'non-nmethods'\"} 250\n"
        "jvm_memory_max_bytes{area=\"nonheap\",id=\"CodeHeap 'non-nmethods'\"} 1000\n"
        "jvm_memory_used_bytes{area=\"nonheap\",id=\"Metaspace\"} 9\n"
        "jvm_info{version=\"21.0.5+11-LTS\"} 1\nprocess_cpu_time_ns_total %de9\n",
        "jvm_memory_pool_used_bytes{pool=\"CodeHeap 'non-nmethods'\"} 250\n"
        "jvm_memory_pool_max_bytes{pool=\"CodeHeap 'non-nmethods'\"} 1000\n"
        "jvm_runtime_info{version=\"21.0.5+11\"} 1\nprocess_cpu_seconds_total %d\n",
        "jvm_memory_pool_bytes_used{pool=\"CodeHeap 'non-nmethods'\",} 250\n"
        "jvm_memory_pool_bytes_max{pool=\"CodeHeap 'non-nmethods'\",} 1000\n"
        "jvm_info{version=\"21.0.5\",} 1\nprocess_cpu_seconds_total %d\n",
        "jvm_memory_used_bytes{jvm_memory_pool_name=\"CodeHeap 'non-nmethods'\",jvm_memory_type=\"non_heap\"} 250\n"
        "jvm_memory_limit_bytes{jvm_memory_pool_name=\"CodeHeap 'non-nmethods'\",jvm_memory_type=\"non_heap\"} 1000\n"
        "target_info{process_runtime_version=\"21.0.5+11\"} 1\njvm_cpu_time_seconds_total %d\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_auto(Rig) rig = rig_of("");
        for (int cpu = 1; cpu <= 2; cpu++) {
            g_autoptr(GString) page = g_string_new(pages[i]);
            g_string_replace(page, "%d", jt_format(JT_ID, cpu).text, 1);
            look(&rig, 2 * cpu, "%s", page->str);
        }
        assert_true(jt_snapshot_is_hotspot(rig.snapshot));
        assert_text(column_of(&rig, &jt_targets_plugin, "version"), "21.0.5");
        assert_text(column_of(&rig, &jt_targets_plugin, "cpu"), "50%");
        assert_text(column_of(&rig, &jt_targets_plugin, "code_cache"), "25%");
        assert_text(column_of(&rig, &jt_codecache_plugin, "heap"), "non-nmethods");
    }
}

TEST(a_share_of_all_cores_stands_in_for_a_time_of_cpu)
{
    g_auto(Rig) rig = rig_of("");
    for (int second = 1; second <= 2; second++)
        look(&rig, second, HEAP("1") "process_cpu_usage 0.25\nsystem_cpu_count 8\n");
    assert_text(column_of(&rig, &jt_targets_plugin, "cpu"), "200%");
    assert_text(column_of(&rig, &jt_targets_plugin, "rss"), "-");
}

/* Fifteen looks, from that uptime on, at a JIT whose compiles take so many milliseconds a second. */
static void watch_jit(Rig *rig, int uptime, int milliseconds)
{
    for (int second = uptime; second < uptime + 15; second++)
        look(rig, second, HEAP("80") "process_start_time_seconds %d\njvm_compilation_time_ms_total %d\n", START,
             second * milliseconds);
}

static void expect_verdict(const Rig *rig, const char *verdict, const char *summary)
{
    assert_contains(rig->snapshot->summary, summary);
    assert_string_equal(jt_diagnosis_name(rig->snapshot->diagnosis), verdict);
}

static void expect_warmup(const Rig *rig, const char *column, const char *start)
{
    g_autofree char *cells = column_of(rig, &jt_warmup_plugin, column);
    cells[MIN(strlen(cells), strlen(start))] = '\0';
    assert_string_equal(cells, start);
}

TEST(a_calm_jit_is_never_cleared_by_metrics)
{
    g_auto(Rig) rig = rig_of("");
    watch_jit(&rig, 1000, 1);
    expect_verdict(&rig, "unknown",
                   "its code cache is 8.0% full and finished compiles take little time, but metrics do not show");
    expect_warmup(&rig, "verdict", "converged|");
    assert_contains(pane_of(&rig, &jt_compiles_plugin)->reason, "metrics do not show this");
    assert_contains(pane_of(&rig, &jt_deopts_plugin)->reason, "metrics do not show this");
    assert_contains(pane_of(&rig, &jt_memstat_plugin)->reason, "metrics do not show this");
}

TEST(only_a_young_jvm_with_a_busy_jit_is_warming)
{
    g_auto(Rig) young = rig_of("");
    watch_jit(&young, 10, 800);
    expect_verdict(&young, "warming", "the compiler is busy, 24s after the JVM's start, though metrics do not show");
    expect_warmup(&young, "verdict", "warming|");
    expect_warmup(&young, "compile_time", "-|800ms|800ms|");
    expect_warmup(&young, "compiles", "-|-|");

    g_auto(Rig) old = rig_of("");
    watch_jit(&old, 7200, 800);
    expect_verdict(&old, "unknown", "its JIT is busy, but metrics do not show");
    assert_text(column_of(&old, &jt_overview_plugin, "rule"), "busy-jit");
}

TEST(totals_that_are_far_apart_give_each_window_their_average)
{
    g_auto(Rig) rig = rig_of("");
    look(&rig, 0, HEAP("1") "jvm_compilation_time_seconds_total 50\n");
    look(&rig, 4, HEAP("1") "jvm_compilation_time_seconds_total 52\n");
    expect_warmup(&rig, "compile_time", "-|500ms|500ms|500ms|500ms");
}

TEST(a_full_code_cache_is_the_jits_fault)
{
    g_auto(Rig) rig = rig_of("");
    look(&rig, 1, HEAP("990"));
    expect_verdict(&rig, "at-fault", "The JIT is at fault: its code cache is too full");
    assert_text(rules_of(&rig), "code-cache code cache");
}

TEST(only_a_bounded_queue_has_an_occupancy)
{
    g_auto(Rig) rig = rig_of("");
    look(&rig, 1,
         HEAP("1") "executor_queued_tasks{name=\"a\"} 48\nexecutor_queue_remaining_tasks{name=\"a\"} 2\n"
                   "executor_queued_tasks{name=\"b\"} 7\nexecutor_queue_remaining_tasks{name=\"b\"} 2.14748364E9\n"
                   "executor_queued_tasks{name=\"c\"} 0\nexecutor_queue_remaining_tasks{name=\"c\"} 0\n"
                   "executor_queued_tasks{name=\"d\"} 9\n"
                   "go_sql_in_use_connections{db_name=\"e\"} 3\ngo_sql_max_open_connections{db_name=\"e\"} 0\n");
    assert_text(column_of(&rig, &jt_rings_plugin, "name"), "executor a|executor b|executor c|executor d|go-sql e");
    assert_text(column_of(&rig, &jt_rings_plugin, "occupancy"), "96%|-|-|-|-");
    assert_text(column_of(&rig, &jt_rings_plugin, "used"), "48|7|0|9|3");
    assert_text(rules_of(&rig), "ring-full executor a");
    expect_verdict(&rig, "unknown", "the queue 'executor a' is full");
}

TEST(a_mapped_history_ring_has_a_retention)
{
    g_auto(Rig) rig = rig_of("[ring trace]\nkind = overwrite\ncapacity = 100\nwritten = events_total");
    for (int second = 1; second <= 4; second++)
        look(&rig, second, "events_total %d\n", 1000 * second);
    assert_text(column_of(&rig, &jt_rings_plugin, "retention"), "100ms");
    assert_text(column_of(&rig, &jt_rings_plugin, "laps"), "40");
    expect_verdict(&rig, "at-fault", "The ring 'trace' laps too fast");
}

TEST(a_mapped_saver_that_churns_is_no_fault_of_a_jit)
{
    const char *sections = "[saver index]\nwake-ups = wakes_total\nwrites = writes_total";
    g_auto(Rig) plain = rig_of(sections);
    g_auto(Rig) jvm = rig_of(sections);
    for (int second = 1; second <= 6; second++) {
        look(&plain, second, "wakes_total{shard=\"1\"} %d\nwrites_total{shard=\"1\"} 1\n", 10 * second);
        look(&jvm, second, HEAP("1") "wakes_total %d\nwrites_total 1\n", 10 * second);
    }
    assert_text(rules_of(&plain), "saver-churn index 1");
    assert_string_equal(plain.snapshot->summary, "The saver 'index 1' keeps waking for nothing.");
    expect_verdict(&jvm, "unknown", "the saver 'index' keeps waking for nothing");
}

TEST(a_counter_that_goes_back_gives_no_rate)
{
    g_auto(Rig) rig = rig_of("[ring q]\nwritten = w\nlost = l");
    look(&rig, 1, "w 1000\nl 50\n");
    look(&rig, 2, "w 10\nl 1\n");
    assert_text(column_of(&rig, &jt_rings_plugin, "rate"), "-");
    assert_text(rules_of(&rig), "");
    look(&rig, 3, "w 30\nl 1\n");
    assert_text(column_of(&rig, &jt_rings_plugin, "rate"), "20/s");
}

TEST(the_first_drops_count_though_their_series_is_new)
{
    g_auto(Rig) rig = rig_of("[ring q]\nused = u\nlost = l");
    look(&rig, 1, "u 1\n");
    look(&rig, 2, "u 1\nl 500\n");
    assert_text(rules_of(&rig), "ring-full q");

    g_auto(Rig) blinking = rig_of("[ring q]\nused = u\nlost = l");
    look(&blinking, 1, "u 1\nl 500\n");
    look(&blinking, 2, "u 1\nl NaN\n");
    look(&blinking, 3, "u 1\nl 500\n");
    assert_text(rules_of(&blinking), "");
}

#define TWO_QUEUES "u{q=\"mail\"} 99\nu{q=\"sms\"} 1\nc{q=\"mail\"} 100\nc{q=\"sms\"} 100\n"

TEST(a_misspelt_label_hides_no_full_queue)
{
    g_auto(Rig) rig = rig_of("[ring jobs]\nlabel = queue\nused = u\ncapacity = c");
    look(&rig, 1, TWO_QUEUES);
    assert_text(rules_of(&rig), "ring-full jobs mail");
    assert_contains(pane_of(&rig, &jt_rings_plugin)->partial, "names the label queue, which its metrics lack");
}

TEST(a_misspelt_metric_is_named_and_clears_nothing)
{
    g_auto(Rig) rig = rig_of("[ring jobs]\nused = u\ncapacity = cap\nlost = not_yet");
    look(&rig, 1, TWO_QUEUES);
    expect_verdict(&rig, "unknown", "the section for 'jobs' selects no series of cap");
}

TEST(a_pool_that_two_libraries_tell_of_is_one_row)
{
    const char *jdbc = "jdbc_connections_active{name=\"data\"} 1\n";
    g_auto(Rig) rig = rig_of("");
    look(&rig, 1, "%s", jdbc);
    assert_text(column_of(&rig, &jt_rings_plugin, "name"), "jdbc data");
    look(&rig, 2, "%shikaricp_connections_active{pool=\"p\"} 1\n", jdbc);
    assert_text(column_of(&rig, &jt_rings_plugin, "name"), "hikari p");
}

TEST(the_make_of_a_jvm_is_told_by_its_code_heaps)
{
    static const char *const cases[][3] = {
        {"Code Cache", "hotspot", "-XX:ReservedCodeCacheSize"},
        {"JIT code cache", "openj9", "-Xcodecachetotal"},
        {"eden space", "jvm", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Rig) rig = rig_of("");
        look(&rig, 1,
             "java_lang_Runtime_Uptime 5000\njava_lang_MemoryPool_Usage_used{name=\"%s\",} 99\n"
             "java_lang_MemoryPool_Usage_max{name=\"%s\",} 100\n",
             cases[i][0], cases[i][0]);
        assert_string_equal(rig.snapshot->identity.runtime, cases[i][1]);
        if (cases[i][2])
            assert_contains(((const JtAlert *)rig.snapshot->alerts->pdata[0])->advice, cases[i][2]);
        else
            expect_verdict(&rig, "unknown", "metrics do not show");
    }
}

static bool is_restart(const char *earlier, const char *later)
{
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    g_autoptr(JtMetricPage) before = page_of(earlier);
    g_autoptr(JtMetricPage) after = page_of(later);
    return jt_page_is_of_another_run(before, after, mappings);
}

TEST(a_restart_shows_in_whatever_the_page_has)
{
    assert_true(is_restart("process_start_time_seconds 100\n", "process_start_time_seconds 160\n"));
    assert_true(is_restart("jvm_cpu_time_seconds_total 9\n", "jvm_cpu_time_seconds_total 2\n"));
    assert_true(is_restart("target_info{process_pid=\"7\"} 1\n", "target_info{process_pid=\"8\"} 1\n"));
    assert_false(is_restart("process_start_time_seconds 100\n", "process_start_time_seconds 101\n"));
    assert_false(is_restart("process_cpu_seconds_total 9\n", "other 1\n"));
}

TEST(a_page_of_several_jvms_is_known_for_that)
{
    g_autoptr(JtMappings) mappings = jt_mappings_new();
    g_autoptr(JtMetricPage) one = page_of(HEAP("1"));
    g_autoptr(JtMetricPage) two = page_of("jvm_memory_used_bytes{id=\"CodeCache\",instance=\"a\"} 1\n"
                                          "jvm_memory_used_bytes{id=\"CodeCache\",instance=\"b\"} 1\n");
    g_autoptr(JtMetricPage) none = page_of("go_info{version=\"go1.24\"} 1\nprocess_cpu_seconds_total 1\n");
    assert_false(jt_page_has_many_processes(one, mappings));
    assert_true(jt_page_has_many_processes(two, mappings));
    assert_true(jt_page_is_of_use(one, mappings));
    assert_false(jt_page_is_of_use(none, mappings));
}

RUN(T(each_library_gives_the_same_jvm), T(a_share_of_all_cores_stands_in_for_a_time_of_cpu),
    T(a_calm_jit_is_never_cleared_by_metrics), T(only_a_young_jvm_with_a_busy_jit_is_warming),
    T(totals_that_are_far_apart_give_each_window_their_average), T(a_full_code_cache_is_the_jits_fault),
    T(only_a_bounded_queue_has_an_occupancy), T(a_mapped_history_ring_has_a_retention),
    T(a_mapped_saver_that_churns_is_no_fault_of_a_jit), T(a_counter_that_goes_back_gives_no_rate),
    T(the_first_drops_count_though_their_series_is_new), T(a_misspelt_label_hides_no_full_queue),
    T(a_misspelt_metric_is_named_and_clears_nothing), T(a_pool_that_two_libraries_tell_of_is_one_row),
    T(the_make_of_a_jvm_is_told_by_its_code_heaps), T(a_restart_shows_in_whatever_the_page_has),
    T(a_page_of_several_jvms_is_known_for_that))
