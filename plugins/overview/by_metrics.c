#include "plugins/overview/by_metrics.h"

#include "core/model/targets_pane.h"
#include "plugins/registry.h"

/* Compile time alone cannot tell a warm-up from a storm, so only a JVM of this age is taken to be warming up. */
#define YOUNG_SECONDS 300

static char *describe_work(const JtSight *sight)
{
    double uptime = jt_row_number(sight->target, JT_TARGETS_UPTIME);
    if (isnan(uptime))
        return g_strdup_printf("%s busy", sight->is);
    return g_strdup_printf("%s busy, %s after the JVM's start", sight->is, jt_format(JT_SECONDS, uptime).text);
}

void jt_add_metrics_notes(GArray *findings, const JtSight *sight)
{
    if (!jt_sight_jit_is_busy(sight) || jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        return;
    bool is_young = jt_row_number(sight->target, JT_TARGETS_UPTIME) < YOUNG_SECONDS;
    g_autofree char *work = describe_work(sight);
    JtFinding note = {
        .rule = is_young ? "warm-up" : "busy-jit",
        .subject = "the JIT",
        .evidence = g_strconcat("it ", work, NULL),
        .advice = g_strdup("if that goes on, jittop on its host shows what is compiled again"),
        .calls_for = is_young ? JT_DIAGNOSIS_WARMING : JT_UNDIAGNOSED,
        .gist = is_young ? g_strconcat("the compiler ", work, NULL) : NULL,
    };
    jt_findings_add_note(findings, note);
    g_array_index(findings, JtFinding, findings->len - 1).pane = jt_warmup_plugin.schema->id;
}

char *jt_describe_by_metrics(const JtSight *sight)
{
    double code_cache = jt_row_number(sight->target, JT_TARGETS_CODE_CACHE);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!isnan(code_cache))
        g_string_printf(text, "its code cache %s %s full", sight->is, jt_format(JT_SHARE, code_cache).text);
    if (text->len && !isnan(sight->calm))
        g_string_append(text, " and ");
    if (jt_sight_jit_is_busy(sight))
        g_string_append_printf(text, "its JIT %s busy", sight->is);
    else if (sight->calm > 0)
        g_string_append(text, "finished compiles take little time");
    return text->len ? g_strdup(text->str) : NULL;
}
