#include "plugins/overview/verdict.h"

#include "plugins/interpreter/pane.h"
#include "plugins/overview/by_metrics.h"
#include "plugins/overview/elsewhere.h"
#include "plugins/overview/engine.h"
#include "plugins/overview/gaps.h"
#include "plugins/registry.h"

/* A storm of traps or a hot method takes a few samples to show. */
#define LEAST_CALM_SECONDS 4
#define LEAST_IDLE_SECONDS 2
#define WARMING_INTERPRETED_SHARE 0.3
/* A collector that takes so many times what a busy JIT does is the story. */
#define GC_OVER_JIT 2

typedef struct {
    JtDiagnosis diagnosis;
    char *clause; /* what follows the verdict's first words */
    bool is_no_jit;
    bool is_early; /* more watching will tell */
    bool is_of_crash;
} Verdict;

static Verdict verdict_of(JtDiagnosis diagnosis, char *clause)
{
    return (Verdict){.diagnosis = diagnosis, .clause = clause};
}

static Verdict too_early(const JtSight *sight, const char *clause)
{
    bool goes_on = sight->snapshot->state == JT_TARGET_LIVE;
    return (Verdict){.diagnosis = JT_DIAGNOSIS_UNKNOWN, .clause = g_strdup(clause), .is_early = goes_on};
}

static Verdict blame(const JtSight *sight, const JtFinding *finding, const JtPlugin *const *plugins)
{
    const JtRule *rule = finding->rank == JT_FINDING_NOTE ? NULL : jt_plugins_find_rule(plugins, finding->rule);
    Verdict verdict = verdict_of(JT_DIAGNOSIS_AT_FAULT, g_strdup(finding->gist));
    verdict.is_no_jit = jt_blame_of(rule, sight->snapshot) == JT_BLAMES_PROGRAM;
    return verdict;
}

static Verdict judge_source(const JtSight *sight)
{
    char *gap = jt_gap_in_source(sight);
    if (gap)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, gap);
    if (sight->interpreted_share >= WARMING_INTERPRETED_SHARE)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN,
                          g_strdup_printf("%s of the samples are interpreted, as in warm-up or with a full code cache; "
                                          "give jittop the running JVM, or a longer recording",
                                          jt_format(JT_SHARE, sight->interpreted_share).text));
    g_autofree char *seen = jt_describe_seen(sight);
    g_autofree char *cpu = jt_describe_past_cpu(sight);
    g_autofree char *no_fault = g_strconcat("no fault shows in ", seen, NULL);
    Verdict verdict = verdict_of(JT_DIAGNOSIS_CLEAR, g_strjoin(": ", no_fault, cpu, NULL));
    verdict.is_no_jit = true;
    return verdict;
}

static bool awaits_samples(const JtSight *sight)
{
    const JtTable *interpreter = jt_sight_pane(sight, jt_interpreter_plugin.schema);
    bool is_sampled = interpreter && !interpreter->partial;
    return is_sampled && jt_sight_program_is_busy(sight) && sight->samples < JT_ENOUGH_SAMPLES;
}

static bool is_too_early(const JtSight *sight)
{
    double least = jt_sight_program_is_busy(sight) ? LEAST_CALM_SECONDS : LEAST_IDLE_SECONDS;
    if (awaits_samples(sight))
        least *= 2;
    return isnan(sight->cpu) || !(sight->calm >= least);
}

static Verdict judge_quiet_jvm(const JtSight *sight)
{
    g_autofree char *gap = jt_gap_in_program(sight);
    g_autofree char *cpu = jt_describe_cpu(sight);
    if (gap && cpu)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strconcat(cpu, ", but ", gap, NULL));
    if (gap)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strconcat("no rule has fired, but ", gap, NULL));
    if (is_too_early(sight) && sight->has_ended)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strdup("it ended before jittop had watched it for a few seconds"));
    if (is_too_early(sight))
        return too_early(sight, "jittop needs to watch it for a few seconds more");
    if (sight->interpreted_share >= WARMING_INTERPRETED_SHARE && !jt_sight_gc_is_busy(sight))
        return verdict_of(JT_DIAGNOSIS_WARMING,
                          g_strdup_printf("it has little to do, but %s of the samples are interpreted",
                                          jt_format(JT_SHARE, sight->interpreted_share).text));
    return verdict_of(JT_DIAGNOSIS_CLEAR, jt_describe_elsewhere(sight));
}

static Verdict judge_by_metrics(const JtSight *sight, const GArray *findings)
{
    const JtFinding *warm_up = jt_findings_calling_for(findings, JT_DIAGNOSIS_WARMING);
    if (warm_up)
        return verdict_of(JT_DIAGNOSIS_WARMING, g_strconcat(warm_up->gist, ", though " JT_UNSEEN_IN_METRICS, NULL));
    g_autofree char *seen = jt_describe_by_metrics(sight);
    if (!seen)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strdup(JT_UNSEEN_IN_METRICS));
    return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strconcat(seen, ", but " JT_UNSEEN_IN_METRICS, NULL));
}

static Verdict judge_jvm(const JtSight *sight, const GArray *findings)
{
    if (sight->is_by_metrics)
        return judge_by_metrics(sight, findings);
    char *gap = jt_gap_in_compiler(sight);
    if (gap)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, gap);
    const JtFinding *warm_up = jt_findings_calling_for(findings, JT_DIAGNOSIS_WARMING);
    if (!warm_up)
        return judge_quiet_jvm(sight);
    g_autofree char *unseen_splits = jt_gap_in_engine_splits(sight); /* which fill the heap */
    if (!unseen_splits && jt_sight_gc_is_busy(sight) && sight->gc_cpu > GC_OVER_JIT * sight->compiler_cpu)
        return verdict_of(JT_DIAGNOSIS_CLEAR, jt_describe_elsewhere(sight));
    return verdict_of(JT_DIAGNOSIS_WARMING, g_strdup(warm_up->gist));
}

/* They are sorted, so of several crashes this is one that blames the JIT, if any does. */
static const JtFinding *find_crash(const GArray *findings)
{
    const JtFinding *first = findings->len ? &g_array_index(findings, JtFinding, 0) : NULL;
    return first && first->settles ? first : NULL;
}

static Verdict judge(const JtSight *sight, const GArray *findings, const JtPlugin *const *plugins)
{
    const JtFinding *culprit = jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT);
    const JtFinding *crash = find_crash(findings);
    if (crash && (crash->calls_for != JT_DIAGNOSIS_UNKNOWN || !culprit))
        return (Verdict){.diagnosis = crash->calls_for, .clause = g_strdup(crash->gist), .is_of_crash = true};
    if (culprit)
        return blame(sight, culprit, plugins);
    const JtFinding *suspect = jt_findings_calling_for(findings, JT_DIAGNOSIS_UNKNOWN);
    if (suspect && suspect->is_past_telling)
        return verdict_of(JT_DIAGNOSIS_UNKNOWN, g_strdup(suspect->gist));
    if (suspect)
        return too_early(sight, suspect->gist);
    return sight->is_running_jvm ? judge_jvm(sight, findings) : judge_source(sight);
}

/* NULL where the clause stands alone. */
static const char *first_words(const Verdict *verdict, bool is_past)
{
    if (verdict->is_no_jit)
        return NULL;
    switch (verdict->diagnosis) {
    case JT_DIAGNOSIS_AT_FAULT:
        return is_past ? "The JIT was at fault" : "The JIT is at fault";
    case JT_DIAGNOSIS_WARMING:
        return is_past ? "The JIT was still warming up" : "The JIT is still warming up";
    case JT_DIAGNOSIS_CLEAR:
        if (verdict->is_of_crash)
            return "It was not the JIT";
        return is_past ? "Until it ended, it was not the JIT" : "It is not the JIT";
    default:
        return verdict->is_early ? "There is no verdict yet" : "There is no verdict";
    }
}

/* An alert that is no fault of the JIT still belongs in the sentence, which would otherwise read as all is well. */
static const char *find_other_trouble(const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const JtFinding *finding = &g_array_index(findings, JtFinding, i);
        if (finding->calls_for == JT_UNDIAGNOSED && finding->gist && !finding->is_resolved)
            return finding->gist;
    }
    return NULL;
}

JtDiagnosis jt_decide_verdict(const JtSight *sight, const GArray *findings, const JtPlugin *const *plugins,
                              char **summary)
{
    Verdict verdict = judge(sight, findings, plugins);
    g_autofree char *clause = verdict.clause;
    const JtFinding *culprit = jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT);
    bool has_crashed = find_crash(findings) != NULL;
    const char *start = first_words(&verdict, sight->has_ended || has_crashed || (culprit && culprit->is_resolved));
    const char *trouble = culprit || has_crashed ? NULL : find_other_trouble(findings);

    GString *text = g_string_new(start);
    if (start)
        g_string_append(text, ": ");
    if (trouble)
        g_string_append_printf(text, "%s; ", trouble);
    g_string_append(text, clause);
    if (!g_str_has_suffix(text->str, ".") && !g_str_has_suffix(text->str, "?"))
        g_string_append_c(text, '.');
    text->str[0] = g_ascii_toupper(text->str[0]);
    *summary = g_string_free(text, FALSE);
    return verdict.diagnosis;
}
