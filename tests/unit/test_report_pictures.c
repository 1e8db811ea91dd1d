/* A report's figures over time, its charts and its flame graph. */
#include "core/model/targets_pane.h"
#include "core/store/frame.h"
#include "core/store/frame_trim.h"
#include "core/store/playback.h"
#include "core/store/recording.h"
#include "plugins/profile/stacks_pane.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"
#include "tui/report/pictures.h"
#include "tui/report/svg_chart.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

#define DAY 86400
#define RECORDED_SAMPLES 2000 /* more than one chain */
#define PEAK_AT 1234

static GPtrArray *new_sample(int second, double rss)
{
    JtIdentity who = {.id = (char *)"1", .name = (char *)"a"};
    JtSnapshot *snapshot = jt_snapshot_new(&who, JT_TARGET_LIVE, (gint64)second * G_USEC_PER_SEC);
    JtTable *pane = jt_table_new(jt_targets_plugin.schema);
    jt_row_set(jt_table_add(pane, "1"), JT_TARGETS_RSS, rss);
    g_ptr_array_add(snapshot->panes, pane);
    GPtrArray *sample = jt_snapshots_new();
    g_ptr_array_add(sample, snapshot);
    return sample;
}

static void add_sample(JtTrends *trends, int second, double rss)
{
    g_autoptr(GPtrArray) sample = new_sample(second, rss);
    jt_trends_add(trends, sample);
}

TEST(a_day_is_thinned_and_keeps_its_peak_in_place)
{
    g_autoptr(JtTrends) trends = jt_trends_new();
    for (int second = 1; second <= DAY; second++)
        add_sample(trends, second, second == PEAK_AT ? 900 : 100);
    const JtTrend *trend = jt_trends_find(trends, "1");
    assert_in_range(trend->points->len, JT_MOST_TREND_POINTS / 2, JT_MOST_TREND_POINTS);
    assert_number(trend->start, 1);
    assert_number(trend->end, DAY);
    for (guint i = 0; i < trend->points->len; i++) {
        const JtTrendPoint *point = &g_array_index(trend->points, JtTrendPoint, i);
        bool has_peak = point->time <= PEAK_AT && PEAK_AT < point->time + trend->step;
        assert_number(point->values[JT_TREND_RSS], has_peak ? 900 : 100);
    }
    assert_number(jt_trend_peak(trend, JT_TREND_CPU), NAN);
}

TEST(a_stale_row_is_unknown_and_a_clock_that_goes_back_adds_no_point)
{
    g_autoptr(JtTrends) trends = jt_trends_new();
    add_sample(trends, 10, 100);
    g_autoptr(GPtrArray) stale = new_sample(11, 100);
    JtSnapshot *snapshot = stale->pdata[0];
    ((JtTable *)snapshot->panes->pdata[0])->state = JT_PANE_STALE;
    jt_trends_add(trends, stale);
    const JtTrend *trend = jt_trends_find(trends, "1");
    assert_number(g_array_index(trend->points, JtTrendPoint, 1).values[JT_TREND_RSS], NAN);
    add_sample(trends, 5, 100);
    assert_int_equal(trend->points->len, 2);
    assert_number(trend->end, 11);
}

TEST(a_chart_breaks_its_line_at_unknown_values_and_missing_samples)
{
    g_autoptr(JtTrends) trends = jt_trends_new();
    static const JtPlot samples[] = {{10, 0}, {11, 4 * MIB}, {12, NAN}, {13, 2 * MIB}, {14, 2 * MIB}, {20, MIB}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        add_sample(trends, (int)samples[i].time, samples[i].value);
    g_autoptr(GPtrArray) last = new_sample(20, MIB);
    JtSnapshot *snapshot = last->pdata[0];
    JtAlert alert = {.rule = (char *)"r", .subject = (char *)"<s>", .message = (char *)"m", .since = 15000000};
    g_ptr_array_add(snapshot->alerts, jt_alert_copy(&alert));
    g_autoptr(JtCase) target = jt_case_new(snapshot, jt_trends_find(trends, "1"));
    g_autoptr(JtPage) page = jt_page_new();
    jt_add_charts(page, target);

    assert_int_equal(page->blocks->len, 3);
    const JtBlock *chart = page->blocks->pdata[1];
    g_autoptr(GString) svg = g_string_new(NULL);
    jt_svg_chart(svg, chart->text, &chart->chart);
    assert_contains(svg->str, "d=\"M0.0 130.0h0L100.0 0.0M300.0 65.0h0L400.0 65.0M1000.0 97.5h0\"");
    assert_contains(svg->str, "x=\"50.00%\"><title>00:00:15 r: &lt;s&gt;</title>");
    assert_contains(svg->str, ">4.0M</text>");
    assert_contains(svg->str, ">00:00:12</text>");
    const JtBlock *remark = page->blocks->pdata[2];
    assert_contains(remark->text, "No chart of CPU or compile rate");
}

static void record(const char *path)
{
    g_autoptr(JtRecording) recording = jt_recording_new(NULL, 64 * MIB, jt_plugins, NULL);
    for (int second = 1; second <= RECORDED_SAMPLES; second++) {
        g_autoptr(GPtrArray) sample = new_sample(second, second == PEAK_AT ? 900 : 100);
        assert_true(jt_recording_add(recording, sample, (gint64)second * G_USEC_PER_SEC, NULL));
    }
    assert_true(jt_recording_save(recording, path, NULL));
}

static void take_sample(const GPtrArray *snapshots, void *trends)
{
    jt_trends_add(trends, snapshots);
}

static JtTrends *scan(const char *path, GError **error)
{
    JtTrends *trends = jt_trends_new();
    g_autoptr(JtPlayback) playback = jt_playback_open(path, NULL);
    jt_playback_scan(playback, jt_targets_plugin.schema, take_sample, trends, error);
    return trends;
}

TEST(a_scan_covers_a_whole_recording_and_goes_on_after_damage)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(directory, "x", NULL);
    record(path);
    g_autoptr(GError) error = NULL;
    g_autoptr(JtTrends) intact = scan(path, &error);
    assert_null(error);
    assert_number(jt_trends_find(intact, "1")->start, 1);
    assert_number(jt_trends_find(intact, "1")->end, RECORDED_SAMPLES);
    assert_number(jt_trend_peak(jt_trends_find(intact, "1"), JT_TREND_RSS), 900);

    sqlite3 *database = NULL;
    sqlite3_open(path, &database);
    assert_int_equal(sqlite3_exec(database, "UPDATE samples SET frame = x'00' WHERE number = 1000", NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(database);
    g_autoptr(JtTrends) damaged = scan(path, &error);
    assert_contains(error ? error->message : NULL, "sample 1000 of");
    assert_number(jt_trends_find(damaged, "1")->end, RECORDED_SAMPLES);
    assert_number(jt_trend_peak(jt_trends_find(damaged, "1"), JT_TREND_RSS), 100);
    g_unlink(path);
    g_rmdir(directory);
}

TEST(a_frame_that_is_cut_off_anywhere_cannot_be_trimmed)
{
    g_autoptr(GPtrArray) sample = new_sample(1, 100);
    g_autoptr(JtFrameWriter) writer = jt_frame_writer_new();
    g_autoptr(GString) frame = jt_frame_writer_encode(writer, sample, JT_CHAIN_STARTS);
    for (gsize length = 0; length <= frame->len; length++) {
        g_autoptr(GBytes) part = g_bytes_new(frame->str, length);
        g_autoptr(GBytes) trimmed = jt_frame_trim(part, "targets");
        assert_int_equal(trimmed != NULL, length == frame->len);
    }
}

static void add_stack(JtTable *stacks, const char *frames, double samples)
{
    JtRow *row = jt_table_add(stacks, jt_format(JT_ID, stacks->rows->len).text);
    jt_row_set_text(row, JT_STACKS_STACK, frames);
    jt_row_set(row, JT_STACKS_SAMPLES, samples);
}

TEST(a_flame_graph_joins_the_frames_that_stacks_share)
{
    g_autoptr(JtTable) stacks = jt_table_new(jt_stacks_plugin.schema);
    assert_null(jt_flame_new(stacks));
    add_stack(stacks, "main;a;b", 3);
    add_stack(stacks, "main;a$1", 2);
    add_stack(stacks, "main", 1);
    add_stack(stacks, "main;a", 4);
    add_stack(stacks, "run", 5);
    add_stack(stacks, "unknown", NAN);
    add_stack(stacks, NULL, 1);
    g_autoptr(JtFlame) flame = jt_flame_new(stacks);
    g_autoptr(GString) boxes = g_string_new(NULL);
    for (guint i = 0; i < flame->boxes->len; i++) {
        const JtFlameBox *box = &g_array_index(flame->boxes, JtFlameBox, i);
        g_string_append_printf(boxes, "%s %d %.0f+%.0f, ", box->name, box->depth, box->before, box->samples);
    }
    assert_string_equal(boxes->str, "main 0 0+10, a 1 0+7, b 2 0+3, a$1 1 7+2, run 0 10+5, ");
    assert_int_equal(flame->depth, 3);
}

TEST(a_flame_graph_is_bounded_and_keeps_what_is_hot)
{
    g_autoptr(JtTable) stacks = jt_table_new(jt_stacks_plugin.schema);
    g_autoptr(GString) deep = g_string_new("f");
    for (int i = 0; i < 500; i++)
        g_string_append(deep, ";f");
    add_stack(stacks, deep->str, 100);
    for (int i = 0; i < 400; i++) {
        g_autofree char *frames = g_strdup_printf("thread%d;%s", i, deep->str);
        add_stack(stacks, frames, 1);
    }
    g_autoptr(JtFlame) flame = jt_flame_new(stacks);
    assert_int_equal(flame->boxes->len, JT_MOST_FLAME_DEPTH);
    assert_true(flame->is_cut);
    assert_number(flame->samples, 500);
    assert_number(g_array_index(flame->boxes, JtFlameBox, 0).samples, 100);
}

RUN(T(a_day_is_thinned_and_keeps_its_peak_in_place), T(a_stale_row_is_unknown_and_a_clock_that_goes_back_adds_no_point),
    T(a_chart_breaks_its_line_at_unknown_values_and_missing_samples),
    T(a_scan_covers_a_whole_recording_and_goes_on_after_damage), T(a_frame_that_is_cut_off_anywhere_cannot_be_trimmed),
    T(a_flame_graph_joins_the_frames_that_stacks_share), T(a_flame_graph_is_bounded_and_keeps_what_is_hot))
