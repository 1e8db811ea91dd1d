#include "plugins/overview/findings.h"
#include "core/model/targets_pane.h"

#include "core/model/method.h"
#include "plugins/overview/companions.h"
#include "plugins/registry.h"
#include "plugins/targets/rules.h"

#include <string.h>

#define LONGEST_NAME 76

static void clear_finding(void *data)
{
    JtFinding *finding = data;
    g_free(finding->evidence);
    g_free(finding->advice);
    g_free(finding->gist);
}

GArray *jt_findings_new(void)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(JtFinding));
    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

char *jt_finding_short_name(const char *subject)
{
    return jt_method_shorten(subject, LONGEST_NAME);
}

void jt_findings_add_note(GArray *findings, JtFinding note)
{
    note.rank = JT_FINDING_NOTE;
    note.pane = note.row ? note.row->schema->id : NULL;
    note.key = note.row ? note.row->key : NULL;
    g_array_append_val(findings, note);
}

/* A finding stands under its subject, which need not be said again. */
static char *evidence_of(const JtAlert *alert)
{
    const char *text = alert->evidence ? alert->evidence : alert->message;
    size_t length = strlen(alert->subject);
    if (length > 0 && g_str_has_prefix(text, alert->subject) && text[length] == ' ')
        return g_strconcat("it", text + length, NULL);
    return g_strdup(text);
}

static char *gist_of(const JtRule *rule, const JtAlert *alert, const JtSnapshot *snapshot)
{
    if (!rule || !rule->gist)
        return NULL;
    bool is_past = alert->until || jt_snapshot_has_ended(snapshot);
    g_autoptr(GRegex) tenses = g_regex_new("\\{([^{}|]+)\\|([^{}|]+)\\}", 0, 0, NULL);
    g_autofree char *clause = g_regex_replace(tenses, rule->gist, -1, 0, is_past ? "\\2" : "\\1", 0, NULL);
    g_autofree char *name = jt_finding_short_name(alert->subject);
    GString *gist = g_string_new(clause);
    g_string_replace(gist, "{}", name, 1);
    jt_append_companions(gist, alert, snapshot);
    return g_string_free(gist, FALSE);
}

JtBlame jt_blame_of(const JtRule *rule, const JtSnapshot *snapshot)
{
    if (!rule)
        return JT_BLAMES_NOTHING;
    if (rule->blame != JT_BLAMES_SAVER)
        return rule->blame;
    bool is_mapped = jt_target_row_is_from_metrics(jt_snapshot_first_row(snapshot, jt_targets_plugin.schema));
    return is_mapped ? JT_BLAMES_PROGRAM : JT_BLAMES_JIT;
}

static bool is_to_blame(const JtRule *rule, const JtSnapshot *snapshot)
{
    JtBlame blame = jt_blame_of(rule, snapshot);
    if (blame == JT_BLAMES_PROGRAM)
        return !jt_identity_is_jvm(&snapshot->identity);
    return blame == JT_BLAMES_JIT;
}

static void blame_last_compile(JtFinding *finding)
{
    g_autofree char *name = jt_finding_short_name(finding->row ? jt_row_name(finding->row) : "a method");
    g_free(finding->gist);
    finding->gist = g_strdup_printf("the process ended in a runaway compile of %s", name);
    finding->calls_for = JT_DIAGNOSIS_AT_FAULT;
}

static JtFinding finding_of(const JtAlert *alert, const JtSnapshot *snapshot, const JtPlugin *const *plugins,
                            JtSpan span)
{
    const JtRule *rule = jt_plugins_find_rule(plugins, alert->rule);
    if (rule && rule->is_excused && rule->is_excused(snapshot, alert, span))
        rule = NULL;
    JtFinding finding = {
        .rank = alert->severity == JT_CRITICAL ? JT_FINDING_CRITICAL : JT_FINDING_WARNING,
        .rule = alert->rule,
        .subject = alert->subject,
        .is_resolved = alert->until != 0,
        .evidence = evidence_of(alert),
        .advice = g_strdup(alert->advice),
        .pane = alert->pane,
        .key = alert->row,
        .row = jt_snapshot_row_behind(snapshot, alert),
        .calls_for = is_to_blame(rule, snapshot) ? JT_DIAGNOSIS_AT_FAULT : JT_UNDIAGNOSED,
        .gist = gist_of(rule, alert, snapshot),
    };
    if (g_str_equal(alert->rule, JT_ENDED_RULE) && g_strcmp0(alert->pane, jt_compiles_plugin.schema->id) == 0)
        blame_last_compile(&finding);
    if (rule && rule->settle && finding.row) {
        g_clear_pointer(&finding.gist, g_free);
        finding.calls_for = rule->settle(finding.row, &finding.gist);
        finding.settles = true;
    }
    return finding;
}

/* An alert that came and went several times is one finding, as it last was. */
static bool comes_again(const GPtrArray *alerts, guint index)
{
    const JtAlert *alert = alerts->pdata[index];
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *other = alerts->pdata[i];
        bool is_later = other->since > alert->since || (other->since == alert->since && i > index);
        if (is_later && g_str_equal(other->subject, alert->subject) && g_str_equal(other->rule, alert->rule))
            return true;
    }
    return false;
}

void jt_findings_add_alerts(GArray *findings, const JtSnapshot *snapshot, const JtPlugin *const *plugins, JtSpan span)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if ((alert->until && span == JT_NOW) || comes_again(snapshot->alerts, i))
            continue;
        JtFinding finding = finding_of(alert, snapshot, plugins, span);
        g_array_append_val(findings, finding);
    }
}

/* Lower is worse. */
static int weight_of(const JtFinding *finding)
{
    return finding->calls_for == JT_UNDIAGNOSED ? JT_DIAGNOSIS_CLEAR + 1 : (int)finding->calls_for;
}

static bool is_blameless_kill(const JtFinding *finding)
{
    return g_str_equal(finding->rule, JT_ENDED_RULE) && finding->calls_for == JT_UNDIAGNOSED;
}

/* What is to blame comes before a graver alert that only follows from it, since its keys are the ones to press. */
static int worst_first(const void *left, const void *right)
{
    const JtFinding *a = left;
    const JtFinding *b = right;
    if ((a->rank == JT_FINDING_NOTE) != (b->rank == JT_FINDING_NOTE))
        return (int)a->rank - (int)b->rank;
    if (a->is_resolved != b->is_resolved)
        return a->is_resolved - b->is_resolved;
    if (a->settles != b->settles)
        return b->settles - a->settles;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) - weight_of(b);
    if (is_blameless_kill(a) != is_blameless_kill(b)) /* a kill says more than the full cgroup that led to it */
        return is_blameless_kill(b) - is_blameless_kill(a);
    return (int)a->rank - (int)b->rank;
}

void jt_findings_sort(GArray *findings)
{
    g_array_sort(findings, worst_first);
}

const JtFinding *jt_findings_calling_for(const GArray *findings, JtDiagnosis diagnosis)
{
    for (guint i = 0; i < findings->len; i++)
        if (g_array_index(findings, JtFinding, i).calls_for == diagnosis)
            return &g_array_index(findings, JtFinding, i);
    return NULL;
}

bool jt_findings_have_subject(const GArray *findings, const char *subject)
{
    for (guint i = 0; i < findings->len; i++)
        if (jt_method_same(g_array_index(findings, JtFinding, i).subject, subject))
            return true;
    return false;
}
