/* jittop report */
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
    gboolean trace;
} given;

static const GOptionEntry options[] = {
    JT_CHECK_FOR_OPTION(&given.duration),
    JT_TRACE_OPTION(&given.trace),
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

static GPtrArray *make_cases(const JtTally *tally, JtTrends *watched, JtTrends *recorded)
{
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)jt_case_free);
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtSnapshot *snapshot = ((const JtTallyEntry *)tally->entries->pdata[i])->snapshot;
        JtTrends *trends = snapshot->timeline ? recorded : watched;
        g_ptr_array_add(cases, jt_case_new(snapshot, jt_trends_find(trends, snapshot->identity.id)));
    }
    return cases;
}

static char *render(const GPtrArray *cases, JtFormat format)
{
    if (format == JT_FORMAT_JSON)
        return jt_report_json(cases);
    g_autoptr(JtPage) page = jt_compose(cases, format == JT_FORMAT_HTML ? JT_WITH_PICTURES : JT_WITHOUT_PICTURES);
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
    g_autoptr(GPtrArray) cases = make_cases(checking->tally, watched, recorded);
    g_autofree char *report = render(cases, app->format);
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
