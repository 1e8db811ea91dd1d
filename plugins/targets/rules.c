#include "plugins/targets/rules.h"

#include "core/collect/alerts.h"
#include "core/model/targets_pane.h"
#include "plugins/advice.h"
#include "plugins/compiles/pane.h"
#include "plugins/compiles/runaway.h"
#include "plugins/registry.h"

/* A compile under its level is blamed for an OOM kill if it had taken this share of the limit. */
#define FATAL_SHARE 0.15

static void check_headroom(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    const JtRow *row = jt_table_row(pane, 0);
    double headroom = jt_row_number(row, JT_TARGETS_HEADROOM);
    double limit = jt_row_number(row, JT_TARGETS_MEMORY_LIMIT);
    if (!jt_rule_passed(run, snapshot->identity.name, headroom / limit))
        return;
    g_autofree char *memory = jt_advice_to_look(snapshot, jt_memory_plugin.schema, NULL);
    g_autofree char *advice = g_strconcat("raise the limit, or shrink what ", memory, " shows", NULL);
    JtCase about = {.subject = snapshot->identity.name, .row = row, .advice = advice};
    jt_rule_report(run, about,
                   "only %s of the cgroup's %s remain, so a little more could get the process throttled or killed",
                   jt_format(JT_BYTES, headroom).text, jt_format(JT_BYTES, limit).text);
}

static double level_of(const JtSettings *settings, const char *rule)
{
    return jt_settings_level(settings, jt_plugins_find_rule(settings->plugins, rule));
}

static const JtRow *find_fatal_compile(const JtSettings *settings, const JtSnapshot *snapshot, const JtRow *target)
{
    double bytes = level_of(settings, "compile-memory");
    double limit = jt_row_number(target, JT_TARGETS_MEMORY_LIMIT);
    if (snapshot->was_oom_killed && limit > 0)
        bytes = fmin(bytes, fmax(JT_LARGE_COMPILE, FATAL_SHARE * limit));
    const JtTable *compiles = jt_snapshot_pane(snapshot, jt_compiles_plugin.schema);
    return jt_worst_compile(compiles, bytes, level_of(settings, "compile-time"));
}

static void report_fatal_compile(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *compile)
{
    const char *method = jt_row_name(compile);
    const char *compiler = jt_row_text(compile, JT_COMPILES_COMPILER);
    g_autofree char *figures = jt_compile_row_describe(compile);
    g_autofree char *advice = jt_advise_on_runaway(jt_rule_settings(run), snapshot, method, compiler);
    JtCase about = {.subject = snapshot->identity.name, .row = compile, .advice = advice};
    jt_rule_report(run, about, "%s %s while it was compiling %s, which %s", about.subject,
                   snapshot->was_oom_killed ? "was killed for lack of memory" : "ended", method, figures);
}

static void report_oom_kill(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *target)
{
    JtCase about = {
        .subject = snapshot->identity.name,
        .row = target,
        .advice = "raise the cgroup's limit, or shrink what grew",
    };
    jt_rule_report(run, about, "%s ended as its cgroup counted an OOM kill, with an RSS of %s and a limit of %s",
                   about.subject, jt_format(JT_BYTES, jt_row_number(target, JT_TARGETS_RSS)).text,
                   jt_format(JT_BYTES, jt_row_number(target, JT_TARGETS_MEMORY_LIMIT)).text);
}

static void check_ending(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    const JtRow *target = jt_table_row(pane, 0);
    const JtRow *compile = find_fatal_compile(jt_rule_settings(run), snapshot, target);
    if (compile)
        report_fatal_compile(run, snapshot, compile);
    else if (snapshot->was_oom_killed)
        report_oom_kill(run, snapshot, target);
}

const JtRule jt_target_rules[] = {
    {
        .id = "memory-headroom",
        .severity = JT_CRITICAL,
        .unit = JT_SHARE,
        .level = 0.1,
        .below = true,
        .gist = "its cgroup {is|was} nearly out of memory",
        .help = "Share of the cgroup's memory limit that is left",
        .check = check_headroom,
    },
    {
        .id = JT_ENDED_RULE,
        .severity = JT_CRITICAL,
        .unit = JT_COUNT,
        .level = 0,
        .at_end = true,
        .gist = "it was killed for lack of memory",
        .help = "The target has ended, during a compile over its level or after an OOM kill",
        .check = check_ending,
    },
    {0},
};
