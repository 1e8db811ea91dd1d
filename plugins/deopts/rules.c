#include "plugins/deopts/rules.h"

#include "core/collect/alerts.h"
#include "core/model/activity.h"
#include "core/model/query.h"
#include "plugins/advice.h"
#include "plugins/deopts/pane.h"
#include "plugins/remedies.h"

#define NO_METHOD_CUTOFF "-XX:PerMethodRecompilationCutoff=-1"
#define NO_BYTECODE_CUTOFF "-XX:PerBytecodeRecompilationCutoff=-1"
/* With fewer traps than this to a recompile, something else throws its code away. */
#define TRAPS_OF_TRAPPING_CODE 0.25
#define SAMPLED_TRAPS_OF_TRAPPING_CODE 0.1

static void append_figure(GString *text, const JtRow *row, int column)
{
    bool is_whole = row->cells[JT_DEOPTS_FINAL].number > 0 && !jt_row_is_estimate(row, column);
    if (!is_whole)
        g_string_append(text, "at least ");
    g_string_append(text, jt_format(jt_row_unit(row, column), row->cells[column].number).text);
}

static void append_source(GString *text, const JtRow *row)
{
    if (!jt_row_is_null(row, JT_DEOPTS_CALL_TARGETS))
        g_string_append_printf(text, ", in %.0f call targets", jt_row_number(row, JT_DEOPTS_CALL_TARGETS));
    if (!jt_row_is_null(row, JT_DEOPTS_SOURCE))
        g_string_append_printf(text, ", at %.120s", jt_row_text(row, JT_DEOPTS_SOURCE));
}

static void append_reason(GString *text, const JtRow *row)
{
    const JtValue *cells = row->cells;
    if (cells[JT_DEOPTS_REASON].text)
        g_string_append_printf(text, ", reason: %.80s", cells[JT_DEOPTS_REASON].text);
    if (!isnan(cells[JT_DEOPTS_BCI].number))
        g_string_append_printf(text, " at bci %.0f", cells[JT_DEOPTS_BCI].number);
}

static bool is_caused_by_traps(const JtRow *row)
{
    double traps = jt_row_number(row, JT_DEOPTS_TRAPS);
    bool are_sampled = jt_row_is_estimate(row, JT_DEOPTS_TRAPS);
    double enough = are_sampled ? SAMPLED_TRAPS_OF_TRAPPING_CODE : TRAPS_OF_TRAPPING_CODE;
    return traps >= enough * jt_row_number(row, JT_DEOPTS_COUNT);
}

static char *advise_launch(const JtSnapshot *snapshot, const char *purpose, const char *option)
{
    g_autofree char *flags = jt_advice_engine_flags(snapshot, (const char *[]){option, NULL});
    return g_strconcat(purpose, ", launch with ", flags, NULL);
}

/* An invalidation has a reason. A deopt has none, and only a trace tells where it happens. */
static char *advise_on_call_target(const JtSnapshot *snapshot, const JtRow *row)
{
    double invalidations = jt_row_number(row, JT_DEOPTS_INVALIDATIONS);
    if (invalidations > 0)
        return advise_launch(snapshot, "stop the code that keeps changing that; to see its stack",
                             "engine.TraceAssumptions");
    if (invalidations == 0)
        return advise_launch(snapshot, "to see where it leaves its compiled code", "engine.TraceTransferToInterpreter");
    char *recording = jt_advise_recording_engine(snapshot, "the reason and the source line");
    if (recording)
        return recording;
    return advise_launch(snapshot, "a flight recording would have the reason; for a log of it",
                         "engine.TraceCompilation");
}

static char *advise_on_storm(const JtSettings *settings, const JtSnapshot *snapshot, const JtRow *row)
{
    if (jt_deopts_is_call_target(row))
        return advise_on_call_target(snapshot, row);
    if (!is_caused_by_traps(row))
        return g_strdup("look for a call site or class that keeps changing under it");
    g_autofree char *exclusion = jt_advise_exclusion(settings, snapshot, jt_row_name(row));
    return g_strconcat(exclusion, ", which ends the traps; or steady the code that traps", NULL);
}

static void report_storm(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *row)
{
    const JtValue *cells = row->cells;
    bool traps = g_strcmp0(cells[JT_DEOPTS_STORM].text, "traps") == 0;
    g_autoptr(GString) evidence = g_string_new(NULL);
    append_figure(evidence, row, traps ? JT_DEOPTS_TRAPS : JT_DEOPTS_COUNT);
    g_string_append(evidence, " times");
    if (cells[JT_DEOPTS_RATE].number > 0)
        g_string_append_printf(evidence, ", %s", jt_format(JT_RATE, cells[JT_DEOPTS_RATE].number).text);
    else if (jt_deopts_is_call_target(row) && cells[JT_DEOPTS_RATE].number == 0)
        g_string_append(evidence, ", but not lately");
    append_source(evidence, row);
    append_reason(evidence, row);

    g_autofree char *advice = advise_on_storm(jt_rule_settings(run), snapshot, row);
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about, "%s %s (%s)", about.subject,
                   traps ? "keeps trapping with no recompile" : "keeps being recompiled", evidence->str);
}

static bool is_in_storm(const JtRow *row)
{
    const char *verdict = row->cells[JT_DEOPTS_VERDICT].text;
    bool is_final = row->cells[JT_DEOPTS_FINAL].number > 0;
    bool is_capped = g_strcmp0(verdict, jt_verdicts[JT_CAPPED].text) == 0;
    return row->cells[JT_DEOPTS_STORM].text && (is_capped || jt_verdict_alarms(verdict, is_final));
}

static GPtrArray *worst_rows(const JtTable *pane, bool (*is_wanted)(const JtRow *row))
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++)
        if (is_wanted(jt_table_row(pane, i)))
            g_ptr_array_add(rows, pane->rows->pdata[i]);
    jt_rows_sort(rows, JT_DEOPTS_DEOPTS, false);
    g_ptr_array_set_size(rows, (int)MIN(rows->len, JT_ALERTS_A_RULE));
    return rows;
}

static void check_storm(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = worst_rows(pane, is_in_storm);
    for (guint i = 0; i < rows->len; i++)
        report_storm(run, snapshot, rows->pdata[i]);
}

static char *describe_cycle(const JtRow *row)
{
    if (!(jt_row_number(row, JT_DEOPTS_DEOPTS) > 0))
        return g_strdup("");
    GString *text = g_string_new(" (");
    append_figure(text, row, JT_DEOPTS_DEOPTS);
    g_string_append(text, " times");
    if (jt_deopts_is_call_target(row)) {
        append_source(text, row);
        if (g_strcmp0(jt_row_text(row, JT_DEOPTS_REASON), jt_row_text(row, JT_DEOPTS_GIVEN_UP)) != 0)
            append_reason(text, row);
    }
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static void report_abandoned_method(JtRuleRun *run, const JtRow *row)
{
    g_autofree char *cycle = describe_cycle(row);
    JtCase about = {
        .subject = jt_row_name(row),
        .row = row,
        .advice = "only a restart undoes that; steady the code that traps, or launch with " NO_METHOD_CUTOFF
                  " " NO_BYTECODE_CUTOFF,
    };
    jt_rule_report(run, about, "%s was deoptimised so often%s that C2 compiles it no more", about.subject, cycle);
}

static void report_abandoned_call_target(JtRuleRun *run, const JtSnapshot *snapshot, const JtRow *row)
{
    g_autofree char *cycle = describe_cycle(row);
    g_autofree char *next_step = advise_on_call_target(snapshot, row);
    g_autofree char *advice = g_strconcat("it stays interpreted until a restart; ", next_step, NULL);
    const char *words = jt_row_text(row, JT_DEOPTS_GIVEN_UP);
    g_autofree char *quoted = words ? g_strdup_printf(": %.80s", words) : g_strdup("");
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about, "%s was deoptimised so often%s that Truffle compiles it no more%s", about.subject, cycle,
                   quoted);
}

static bool is_abandoned(const JtRow *row)
{
    return jt_row_number(row, JT_DEOPTS_ABANDONED) > 0;
}

static void check_abandoned(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = worst_rows(pane, is_abandoned);
    for (guint i = 0; i < rows->len; i++) {
        const JtRow *row = rows->pdata[i];
        if (!jt_rule_passed(run, jt_row_name(row), fmax(jt_row_number(row, JT_DEOPTS_DEOPTS), 1)))
            continue;
        if (jt_deopts_is_call_target(row))
            report_abandoned_call_target(run, snapshot, row);
        else
            report_abandoned_method(run, row);
    }
}

static void remedy_storm(const JtSnapshot *snapshot, const JtRow *row, JtRemedies *remedies)
{
    if (!jt_deopts_is_call_target(row) && is_caused_by_traps(row))
        jt_remedy_keep_from_c2(snapshot, row, remedies);
}

static void remedy_abandoning(G_GNUC_UNUSED const JtSnapshot *snapshot, const JtRow *row, JtRemedies *remedies)
{
    if (jt_deopts_is_call_target(row))
        return;
    jt_remedies_add_flag(remedies, NO_METHOD_CUTOFF);
    jt_remedies_add_flag(remedies, NO_BYTECODE_CUTOFF);
}

const JtRule jt_deopt_rules[] = {
    {
        .id = "deopt-storm",
        .severity = JT_WARNING,
        .unit = JT_COUNT,
        .level = 30,
        .blame = JT_BLAMES_JIT,
        .remedy = remedy_storm,
        .gist = "it {keeps|kept} deoptimising {}",
        .help = "Recompiles of a method that does not let up, or ten times as many traps a minute",
        .check = check_storm,
    },
    {
        .id = "compile-abandoned",
        .severity = JT_WARNING,
        .unit = JT_COUNT,
        .level = 0,
        .blame = JT_BLAMES_JIT,
        .remedy = remedy_abandoning,
        .gist = "it {has given|gave} up on {}, after a cycle of deoptimisations",
        .help = "The compiler has given up on a method that was deoptimised too often",
        .check = check_abandoned,
    },
    {0},
};
