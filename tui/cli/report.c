/* jittop report */
#include "core/target/snapshot_list.h"
#include "plugins/registry.h"
#include "tui/cli/checking.h"
#include "tui/cli/options.h"
#include "tui/cli/output.h"
#include "tui/cli/recorded_trends.h"
#include "tui/report/compose.h"
#include "tui/report/html.h"
#include "tui/report/json.h"
#include "tui/report/markdown.h"
#include "tui/report/text.h"

#include <stdio.h>

static struct {
    char *duration;
    gboolean trace, force;
} given;

static const GOptionEntry options[] = {
    JT_CHECK_FOR_OPTION(&given.duration),
    JT_TRACE_OPTION(&given.trace),
    JT_FORCE_RECORDING_OPTION(&given.force),
    {0},
};

static void add_sample(const GPtrArray *snapshots, void *trends)
{
    jt_trends_add(trends, snapshots);
}

static bool has_recording(const JtTally *tally)
{
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtTallyEntry *entry = tally->entries->pdata[i];
        if (entry->snapshot->timeline)
            return true;
    }
    return false;
}

/* It borrows them. */
static GPtrArray *snapshots_of(const JtTally *tally)
{
    GPtrArray *snapshots = g_ptr_array_new();
    for (guint i = 0; i < tally->entries->len; i++)
        g_ptr_array_add(snapshots, ((const JtTallyEntry *)tally->entries->pdata[i])->snapshot);
    return snapshots;
}

static void add_cases(GPtrArray *cases, const GPtrArray *snapshots, JtTrends *watched, JtTrends *recorded)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtTrends *trends = snapshot->timeline ? recorded : watched;
        g_ptr_array_add(cases, jt_case_new(snapshot, jt_trends_find(trends, snapshot->identity.id)));
    }
}

static JtPage *compose(const GPtrArray *cases, const GPtrArray *listed, JtPictures pictures)
{
    if (listed->len == 0)
        return jt_compose(cases, pictures);
    JtPage *page = cases->len ? jt_compose(cases, pictures) : jt_page_new();
    g_free(page->subject);
    page->subject = g_strdup_printf("%u targets", cases->len + listed->len);
    jt_compose_fleet(page, listed, pictures);
    return page;
}

static char *render(const JtTally *tally, JtTrends *watched, JtTrends *recorded, JtFormat format)
{
    g_autoptr(GPtrArray) snapshots = snapshots_of(tally);
    g_autoptr(GPtrArray) others = jt_snapshots_not_listed(snapshots);
    g_autoptr(GPtrArray) unsorted = jt_snapshots_listed(snapshots);
    g_autoptr(GPtrArray) listed = jt_snapshots_query_listed(unsorted, jt_targets_plugin.schema, (JtQuery){0});
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)jt_case_free);
    add_cases(cases, others, watched, recorded);
    if (format == JT_FORMAT_JSON) {
        add_cases(cases, listed, watched, recorded);
        return jt_report_json(cases);
    }
    g_autoptr(JtPage) page = compose(cases, listed, format == JT_FORMAT_HTML ? JT_WITH_PICTURES : JT_WITHOUT_PICTURES);
    if (format == JT_FORMAT_HTML)
        return jt_page_as_html(page);
    if (format == JT_FORMAT_MARKDOWN)
        return jt_page_as_markdown(page);
    return jt_page_as_text(page, jt_output_prose_width());
}

static bool run(JtApp *app, GError **error)
{
    static const JtPlugin *const for_words[] = {&jt_profile_plugin, &jt_warmup_plugin, NULL};
    static const JtPlugin *const for_pictures[] = {&jt_profile_plugin, &jt_warmup_plugin, &jt_stacks_plugin, NULL};
    g_autoptr(JtTrends) watched = jt_trends_new();
    JtCheckPlan plan = {
        .command = "report",
        .duration = given.duration,
        .trace = given.trace,
        .force = given.force,
        .more_panes = app->format == JT_FORMAT_HTML ? for_pictures : for_words,
        .each = add_sample,
        .data = watched,
    };
    g_autoptr(JtChecking) checking = jt_checking_run(app, &plan, error);
    if (!checking)
        return false;
    g_autoptr(JtTrends) recorded = jt_trends_new();
    if (app->format != JT_FORMAT_JSON && has_recording(checking->tally))
        jt_read_recorded_trends(app, recorded);
    g_autofree char *report = render(checking->tally, watched, recorded, app->format);
    fputs(report, stdout);
    return jt_output_flush(error) && jt_checking_judge(checking, app, error);
}

const JtCommand jt_report_command = {
    .name = "report",
    .usage = "TARGET...",
    .summary = "Watch as check does, and print the verdict with its evidence, for a ticket or a chat",
    .options = options,
    .run = run,
    .prints_pages = true,
};
