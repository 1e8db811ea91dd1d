/* jittop snapshot */
#include "core/target/resolve.h"
#include "tui/cli/output.h"
#include "tui/cli/sampling.h"

/* Rates and growth need two looks; this is the time between them for the first sample. */
#define FIRST_GAP_SECONDS 0.25
#define EXACT_SECONDS 5

static struct {
    char **panes;
    char *filter, *sort, *duration, *at;
    gboolean reverse, detail, exact, trace;
    int top, count;
} given = {.count = 1};

static const GOptionEntry options[] = {
    {"pane", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.panes, "A pane to print; repeat it for more (all)", "ID"},
    {"filter", 0, 0, G_OPTION_ARG_FILENAME, &given.filter,
     "Keep matching rows: text, !text, a|b, peak>10M, method~REGEX", "EXPR"},
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &given.sort, "Numbers go largest first, and text A to Z", "COLUMN"},
    {"reverse", 0, 0, G_OPTION_ARG_NONE, &given.reverse, "Invert the order", NULL},
    {"top", 0, 0, G_OPTION_ARG_INT, &given.top, "Only the first N rows of each pane", "N"},
    {"count", 0, 0, G_OPTION_ARG_INT, &given.count,
     "Print N samples; 0 goes on until the targets end, or from --at to the end (1)", "N"},
    {"detail", 0, 0, G_OPTION_ARG_NONE, &given.detail, "Add each row's child tables", NULL},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &given.exact,
     "First get exact figures, at some cost: a trace or a recording for a named pane, a dump over adb", NULL},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &given.at,
     "In a recording: 17:04:31, an ISO time, 90s from the start, or -10s from the end", "TIME"},
    JT_TRACE_OPTION(&given.trace),
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Watch this long first (5s with a trace or a recording)",
     "TIME"},
    {0},
};

static GPtrArray *first_sample(JtSampler *sampler, double seconds, const JtOutput *output)
{
    if (seconds > 0)
        return jt_sampler_watch(sampler, seconds, NULL, NULL);
    bool needs_rates = false;
    for (int i = 0; sampler->settings->plugins[i]; i++)
        needs_rates |= sampler->demand.panes & JT_PANE_BIT(i) && sampler->settings->plugins[i]->needs_rates;
    GPtrArray *snapshots = jt_sampler_next(sampler);
    if (!needs_rates || !jt_any_in_state(snapshots, JT_TARGET_LIVE) || !jt_output_all_read(output, snapshots, NULL))
        return snapshots;
    sampler->next = jt_moment_now().seconds + MIN(FIRST_GAP_SECONDS, sampler->settings->interval);
    GPtrArray *second = jt_sampler_next(sampler);
    if (second)
        g_ptr_array_unref(snapshots);
    return second ? second : snapshots;
}

/* Several panes share one action. */
static bool get_exact(const JtApp *app, JtSampler *sampler, GError **error)
{
    const JtPlugin *tracer = given.trace ? jt_tracer(app, error) : NULL;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; app->settings->plugins[i] && (tracer || !given.trace); i++) {
        const JtPlugin *plugin = app->settings->plugins[i];
        bool asked = given.exact && plugin->exact_action && sampler->demand.panes & JT_PANE_BIT(i) &&
                     (given.panes || !plugin->exact_lasts);
        if ((asked || plugin == tracer) && g_hash_table_add(done, (void *)plugin->exact_action) &&
            !jt_sampler_get_exact(sampler, plugin, error))
            return false;
    }
    return tracer || !given.trace;
}

static const JtTimeline *timeline_of(const GPtrArray *snapshots)
{
    return ((const JtSnapshot *)snapshots->pdata[0])->timeline;
}

static bool seek(JtSampler *sampler, GError **error)
{
    g_autoptr(GPtrArray) snapshots = jt_sample_all(sampler->targets, (JtDemand){0});
    if (!timeline_of(snapshots))
        return jt_fail(error, JT_ERROR_USAGE, "--at needs a readable file of `jittop record`");
    return jt_timeline_parse(timeline_of(snapshots), given.at, &sampler->demand.position.time, error);
}

/* From --at, the samples of a recording follow each other without a wait. */
static bool has_ended(JtSampler *sampler, const GPtrArray *snapshots)
{
    const JtTimeline *timeline = timeline_of(snapshots);
    if (!given.at)
        return !jt_any_in_state(snapshots, JT_TARGET_LIVE) && !jt_any_in_state(snapshots, JT_TARGET_FILE);
    sampler->demand.position.steps++;
    sampler->next = 0;
    return !timeline || timeline->number >= timeline->samples;
}

/* A recording that cannot be read gives one snapshot, of no runtime, with the error in each pane. */
static bool is_unreadable_file(const GPtrArray *snapshots)
{
    const JtSnapshot *first = snapshots->pdata[0];
    if (snapshots->len > 1 || first->state != JT_TARGET_FILE || first->identity.runtime || first->panes->len == 0)
        return false;
    return ((const JtTable *)first->panes->pdata[0])->failed;
}

static bool run(JtApp *app, GError **error)
{
    JtDemand demand = {.detail = given.detail};
    g_autoptr(GPtrArray) schemas = jt_plugins_choose(app->settings->plugins, given.panes, false, &demand.panes, error);
    if (!schemas)
        return false;
    JtOutput output = {
        .format = app->format,
        .brief = !given.panes,
        .selection = {schemas, {given.filter, given.sort, given.reverse, given.top}, given.detail ? JT_EVERY_ROW : 0}};
    if (!app->count)
        return jt_fail(error, JT_ERROR_USAGE, "snapshot needs a TARGET; `jittop list` shows what is running");
    if (given.count < 0)
        return jt_fail(error, JT_ERROR_USAGE, "--count cannot be negative");
    if (!jt_output_check(&output, error))
        return false;
    double seconds = NAN;
    g_auto(JtSampler) sampler = {0};
    demand.whole = !given.duration;
    if (!jt_parse_duration(given.duration, &seconds, error) ||
        !jt_sampler_open(&sampler, app, app->arguments, demand, error) || !get_exact(app, &sampler, error) ||
        (given.at && !seek(&sampler, error)))
        return false;
    if (isnan(seconds))
        seconds = sampler.signals >= 0 && given.count == 1 ? EXACT_SECONDS : 0;
    for (GPtrArray *next = first_sample(&sampler, seconds, &output); next; next = jt_sampler_next(&sampler)) {
        g_autoptr(GPtrArray) snapshots = next;
        if (!jt_output_print(&output, snapshots, error))
            return false;
        if (is_unreadable_file(snapshots))
            return jt_output_all_read(&output, snapshots, error);
        bool ended = has_ended(&sampler, snapshots);
        if (output.printed == given.count || ended)
            return (ended && output.printed > 1) || jt_output_all_read(&output, snapshots, error);
    }
    return true;
}

const JtCommand jt_snapshot_command = {"snapshot", "TARGET...", "Print panes as text, JSON or CSV", options, run};
