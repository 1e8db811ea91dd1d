#include "tui/report/compose.h"

#include "core/model/census.h"
#include "core/model/targets_pane.h"
#include "plugins/registry.h"
#include "plugins/warmup/pane.h"
#include "tui/report/crash.h"
#include "tui/report/findings.h"
#include "tui/report/fleet.h"
#include "tui/report/pictures.h"
#include "tui/report/usage.h"

#include <string.h>

#define DAY_AND_TIME "%F %T"

/* What a reader misses without a pane. Those of other runtimes are left out, since a JVM never has them. */
static const struct {
    const JtPlugin *plugin;
    const char *topic;
} topics[] = {
    {&jt_threads_plugin, "threads"},           {&jt_memory_plugin, "memory areas"},
    {&jt_compiles_plugin, "running compiles"}, {&jt_memstat_plugin, "compiler memory"},
    {&jt_deopts_plugin, "deoptimisations"},    {&jt_codecache_plugin, "code cache"},
    {&jt_profile_plugin, "hot methods"},       {&jt_stacks_plugin, "stacks"},
};

static void add_span(JtPage *page, const char *label, double start, double end)
{
    bool is_one_day = g_str_equal(jt_format_utc(start, "%F").text, jt_format_utc(end, "%F").text);
    if (end > start)
        jt_page_add_fact(page, label, "%s, from %s to %s UTC", jt_format(JT_SECONDS, end - start).text,
                         jt_format_utc(start, DAY_AND_TIME).text,
                         jt_format_utc(end, is_one_day ? "%T" : DAY_AND_TIME).text);
    else
        jt_page_add_fact(page, label, "one sample, at %s UTC", jt_format_utc(start, DAY_AND_TIME).text);
}

static void add_span_of_log(JtPage *page, const JtSnapshot *snapshot)
{
    const JtTable *warmup = jt_snapshot_pane(snapshot, jt_warmup_plugin.schema);
    double seconds = 0;
    for (guint i = 0; i < jt_table_length(warmup); i++)
        seconds += jt_row_number(jt_table_row(warmup, i), JT_WARMUP_SECONDS);
    if (seconds > 0)
        jt_page_add_fact(page, "Read from", "a file that covers about %s", jt_format(JT_SECONDS, seconds).text);
    else
        jt_page_add_fact(page, "Read from", "a file");
}

static void add_time(JtPage *page, const JtCase *target)
{
    const JtSnapshot *snapshot = target->snapshot;
    const JtTimeline *timeline = snapshot->timeline;
    double time = (double)snapshot->time / G_USEC_PER_SEC;
    if (target->trend)
        add_span(page, timeline ? "Recorded" : "Watched", target->trend->start, target->trend->end);
    else if (timeline)
        add_span(page, "Recorded", (double)timeline->start / G_USEC_PER_SEC, (double)timeline->end / G_USEC_PER_SEC);
    else if (jt_case_is_log(target))
        add_span_of_log(page, snapshot);
    else
        add_span(page, snapshot->state == JT_TARGET_FILE ? "Saved" : "Watched", time, time);
}

static void add_identity(JtPage *page, const JtCase *target)
{
    const JtIdentity *who = &target->snapshot->identity;
    if (who->pid && who->host && !jt_case_is_log(target)) /* a log need not be read where it was written */
        jt_page_add_fact(page, "Process", "%d on %s", who->pid, who->host);
    else if (who->pid)
        jt_page_add_fact(page, "Process", "%d", who->pid);
    else if (who->host && jt_snapshot_is_from_prometheus(target->snapshot))
        jt_page_add_fact(page, "Host", "%s", who->host);
    const char *container = jt_row_text(jt_case_vitals(target), JT_TARGETS_CONTAINER);
    if (container)
        jt_page_add_fact(page, "Container", "%s", container);
    if (who->address && !g_str_equal(who->address, who->name))
        jt_page_add_fact(page, "Reached at", "%s", who->address);
    if (who->runtime)
        jt_page_add_fact(page, "Runtime", "%s%s%s", who->runtime, who->version ? " " : "",
                         who->version ? who->version : "");
    double uptime = jt_row_number(jt_case_vitals(target), JT_TARGETS_UPTIME);
    if (!isnan(uptime))
        jt_page_add_fact(page, "Uptime", "%s", jt_format(JT_SECONDS, uptime).text);
    add_time(page, target);
    if (target->snapshot->ending)
        jt_page_add_fact(page, "Ending", "%s", target->snapshot->ending);
}

/* What a pane could not show, or NULL. The last rows of a target that has ended are no gap. */
static const char *gap_in(const JtSnapshot *snapshot, const JtPlugin *plugin)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, plugin->schema);
    if (!pane)
        return NULL;
    if (pane->state == JT_PANE_UNAVAILABLE || (pane->state == JT_PANE_STALE && snapshot->state != JT_TARGET_GONE))
        return pane->reason;
    bool has_own_remark = plugin == &jt_profile_plugin || plugin == &jt_stacks_plugin;
    if (has_own_remark)
        return jt_table_length(pane) ? NULL : pane->reason;
    return pane->partial;
}

/* Topics that are missing for one reason share a line. */
static void add_gaps(JtPage *page, const JtCase *target, JtPictures pictures)
{
    const char *reasons[G_N_ELEMENTS(topics)];
    const char *note = jt_row_text(jt_case_vitals(target), JT_TARGETS_NOTE);
    bool has_gap = note != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        bool is_missed = topics[i].plugin != &jt_stacks_plugin || pictures == JT_WITH_PICTURES;
        reasons[i] = is_missed ? gap_in(target->snapshot, topics[i].plugin) : NULL;
        has_gap |= reasons[i] != NULL;
    }
    if (has_gap)
        jt_page_add(page, JT_BLOCK_HEADING, "What could not be seen");
    if (note)
        jt_page_printf(page, JT_BLOCK_ITEM, "Access: %s", note);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (!reasons[i])
            continue;
        g_autoptr(GString) label = g_string_new(topics[i].topic);
        label->str[0] = g_ascii_toupper(label->str[0]);
        for (size_t later = i + 1; later < G_N_ELEMENTS(topics); later++) {
            if (g_strcmp0(reasons[later], reasons[i]) == 0) {
                g_string_append_printf(label, ", %s", topics[later].topic);
                reasons[later] = NULL;
            }
        }
        jt_page_printf(page, JT_BLOCK_ITEM, "%s: %s", label->str, reasons[i]);
    }
}

/* Panes name an option that a report does not have. */
static void explain_exact(JtPage *page, guint first_block)
{
    for (guint i = first_block; i < page->blocks->len; i++) {
        const JtBlock *block = page->blocks->pdata[i];
        if (block->text && strstr(block->text, "--exact")) {
            jt_page_add(page, JT_BLOCK_REMARK, "--exact is an option of `jittop snapshot` and `jittop stacks`.");
            return;
        }
    }
}

static void add_target(JtPage *page, const JtCase *target, JtPictures pictures)
{
    guint first_block = page->blocks->len;
    jt_page_add(page, JT_BLOCK_TARGET, target->snapshot->identity.name);
    jt_add_verdict(page, target->snapshot);
    add_identity(page, target);
    jt_add_findings(page, target->snapshot);
    jt_add_crash(page, target);
    if (pictures == JT_WITH_PICTURES)
        jt_add_charts(page, target);
    if (!jt_case_is_log(target))
        jt_add_alert_times(page, target->snapshot);
    jt_add_cpu(page, target);
    jt_add_memory(page, target);
    jt_add_jit(page, target);
    jt_add_hot_methods(page, target);
    if (pictures == JT_WITH_PICTURES)
        jt_add_flame(page, target);
    add_gaps(page, target, pictures);
    explain_exact(page, first_block);
}

static void add_verdicts(JtPage *page, const GPtrArray *cases)
{
    static const JtGridColumn columns[] = {
        {"Verdict", JT_CELLS_VERDICTS}, {"Alerts", JT_CELLS_FIGURES}, {"Pid", JT_CELLS_FIGURES},
        {"Host", JT_CELLS_WORDS},       {"Target", JT_CELLS_NAMES},
    };
    JtGrid *grid = jt_page_add_grid(page, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < cases->len; i++) {
        const JtSnapshot *snapshot = ((const JtCase *)cases->pdata[i])->snapshot;
        const JtIdentity *who = &snapshot->identity;
        bool is_unseen = snapshot->diagnosis == JT_DIAGNOSIS_UNKNOWN && snapshot->alerts->len == 0;
        JtFigure alerts = jt_format(JT_COUNT, snapshot->alerts->len);
        JtFigure pid = jt_format(JT_ID, who->pid);
        const char *cells[] = {
            jt_diagnosis_name(snapshot->diagnosis),
            is_unseen ? NULL : alerts.text,
            who->pid ? pid.text : NULL,
            who->host,
            who->name,
        };
        jt_grid_add_row(grid, cells, NAN);
    }
}

static int compare_verdicts(const void *left, const void *right)
{
    const JtCase *a = *(const JtCase *const *)left;
    const JtCase *b = *(const JtCase *const *)right;
    return (int)a->snapshot->diagnosis - (int)b->snapshot->diagnosis;
}

JtPage *jt_compose(const GPtrArray *cases, JtPictures pictures)
{
    g_autoptr(GPtrArray) worst_first = g_ptr_array_new();
    g_ptr_array_extend(worst_first, (GPtrArray *)cases, NULL, NULL);
    g_ptr_array_sort(worst_first, compare_verdicts);
    JtPage *page = jt_page_new();
    if (cases->len == 1) {
        const JtCase *only = cases->pdata[0];
        page->subject = jt_page_text(only->snapshot->identity.name);
    } else {
        page->subject = g_strdup_printf("%u targets", cases->len);
        add_verdicts(page, worst_first);
    }
    for (guint i = 0; i < worst_first->len; i++)
        add_target(page, worst_first->pdata[i], pictures);
    return page;
}

void jt_compose_fleet(JtPage *page, const GPtrArray *listed, JtPictures pictures)
{
    jt_add_fleet(page, listed);
    for (guint i = 0; i < MIN(listed->len, JT_MOST_REPORTED_JVMS); i++) {
        const JtSnapshot *snapshot = listed->pdata[i];
        if (snapshot->alerts->len == 0)
            break;
        g_autoptr(JtCase) target = jt_case_new(snapshot, NULL);
        add_target(page, target, pictures);
    }
}
