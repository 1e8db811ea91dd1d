#include "plugins/overview/jit_notes.h"

#include "core/collect/alerts.h"
#include "core/model/activity.h"
#include "core/model/targets_pane.h"
#include "plugins/advice.h"
#include "plugins/codecache/pane.h"
#include "plugins/compiles/pane.h"
#include "plugins/compiles/runaway.h"
#include "plugins/deopts/pane.h"
#include "plugins/interpreter/pane.h"
#include "plugins/memory/pane.h"
#include "plugins/overview/by_metrics.h"
#include "plugins/overview/saved_notes.h"
#include "plugins/registry.h"
#include "plugins/splits/pane.h"

/* A method with this share of the samples would be compiled within a second, if it could be. */
#define HOT_SHARE 0.3
/* So would one with this share, where nothing is being compiled and most of the program is interpreted. */
#define WARM_SHARE 0.1
#define MOSTLY_INTERPRETED 0.5
#define TELLING_SAMPLES 100
#define SETTLED_SECONDS 3
/* Code that traps this often and is not recompiled is how a storm of traps begins. */
#define SUSPECT_TRAP_RATE 1
#define SUSPECT_TRAPS 12
/* Any start loads classes. A program that is this old, and still loads so many a second, may be generating them. */
#define STARTED_SECONDS 60
#define STEADY_CLASS_RATE 5
#define LARGE_COMPILER_AREA (128 << 20)
#define LARGE_COMPILER_SHARE 0.25
/* A running compile that has grown by this share of the compiler's memory is named. */
#define MAIN_COMPILE_SHARE 0.5

static void note_compile(GArray *findings, const JtSight *sight)
{
    const JtTable *compiles = jt_sight_pane(sight, jt_compiles_plugin.schema);
    const JtRow *row = jt_worst_compile(compiles, NAN, JT_LONG_COMPILE);
    if (!row || jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        return;
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    JtFigure seconds = jt_format(JT_SECONDS, jt_compile_row_seconds(row));
    JtFinding note = {
        .rule = "long-compile",
        .subject = jt_row_name(row),
        .row = row,
        .evidence = g_strdup_printf("one compile of it has run for at least %s", seconds.text),
        .advice = g_strdup("watch for longer: few compiles take more than 10 s"),
        .calls_for = JT_DIAGNOSIS_UNKNOWN,
        .gist = g_strdup_printf("one compile of %s has run for at least %s", name, seconds.text),
    };
    jt_findings_add_note(findings, note);
}

/* In a log that has ended, a suspect is an alert unless the user has switched that off. */
static bool is_suspect(const JtRow *row, int verdict, int final)
{
    return !(jt_row_number(row, final) > 0) && g_strcmp0(jt_row_text(row, verdict), jt_verdicts[JT_SUSPECT].text) == 0;
}

static bool keeps_trapping(const JtRow *row)
{
    return jt_row_number(row, JT_DEOPTS_RATE) >= SUSPECT_TRAP_RATE &&
           jt_row_number(row, JT_DEOPTS_TRAPS) >= SUSPECT_TRAPS && !jt_deopts_is_call_target(row);
}

static void note_suspect(GArray *findings, const JtRow *row, const char *what, double count)
{
    if (jt_row_is_remainder(row) || jt_findings_have_subject(findings, jt_row_name(row)))
        return;
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    JtFinding note = {
        .rule = "possible-storm",
        .subject = jt_row_name(row),
        .row = row,
        .evidence = g_strdup_printf("it has been %s at least %s times", what, jt_format(JT_COUNT, count).text),
        .advice = g_strdup("watch for longer: a burst is no storm"),
        .calls_for = JT_DIAGNOSIS_UNKNOWN,
        .gist = g_strdup_printf("%s is being %s again and again, which may yet end", name, what),
    };
    jt_findings_add_note(findings, note);
}

static void note_suspects(GArray *findings, const JtSight *sight)
{
    const JtTable *deopts = jt_sight_pane(sight, jt_deopts_plugin.schema);
    const JtTable *splits = jt_sight_pane(sight, jt_splits_plugin.schema);
    bool expects_no_traps = sight->is_running_jvm && !jt_sight_jit_is_busy(sight);
    guint most = findings->len + JT_ALERTS_A_RULE;
    for (guint i = 0; i < jt_table_length(deopts) && findings->len < most; i++) {
        const JtRow *row = jt_table_row(deopts, i);
        if (is_suspect(row, JT_DEOPTS_VERDICT, JT_DEOPTS_FINAL) || (expects_no_traps && keeps_trapping(row)))
            note_suspect(findings, row, "deoptimised", jt_row_number(row, JT_DEOPTS_DEOPTS));
    }
    for (guint i = 0; i < jt_table_length(splits) && findings->len < most; i++) {
        const JtRow *row = jt_table_row(splits, i);
        if (is_suspect(row, JT_SPLITS_VERDICT, JT_SPLITS_FINAL))
            note_suspect(findings, row, "split", jt_row_number(row, JT_SPLITS_SPLITS));
    }
}

static char *explain_uncompiled(const JtRow *row)
{
    if (!(jt_row_number(row, JT_INTERPRETER_TOO_LARGE) > 0))
        return g_strdup("it is excluded from both compilers, or both have given up on it");
    return g_strdup_printf("it has run often, and is never compiled: %.0f bytecodes, over the limit of 8000",
                           jt_row_number(row, JT_INTERPRETER_BYTECODES));
}

static void note_unsampled(GArray *findings, const JtSight *sight, const JtRow *row)
{
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    g_autofree char *profile = jt_advice_to_look(sight->snapshot, jt_profile_plugin.schema, "--exact --for 10s");
    JtFinding note = {
        .rule = "uncompiled-method",
        .subject = jt_row_name(row),
        .row = row,
        .evidence = explain_uncompiled(row),
        .advice = g_strconcat(profile, " shows how hot it is, from a flight recording", NULL),
        .calls_for = JT_DIAGNOSIS_UNKNOWN,
        .gist = g_strdup_printf("%s is never compiled, and without samples it is not known whether it is hot", name),
    };
    jt_findings_add_note(findings, note);
}

static void note_hot_interpreted(GArray *findings, const JtRow *row)
{
    g_autofree char *name = jt_finding_short_name(jt_row_name(row));
    JtFigure share = jt_format(JT_SHARE, jt_row_number(row, JT_INTERPRETER_SHARE));
    JtFinding note = {
        .rule = "interpreted-method",
        .subject = jt_row_name(row),
        .row = row,
        .evidence =
            g_strdup_printf("it has %s of the samples in the interpreter, and is not being compiled", share.text),
        .advice = g_strdup("look for a CompileCommand or a directive that excludes it, or for over 8000 bytecodes"),
        .calls_for = JT_DIAGNOSIS_AT_FAULT,
        .gist = g_strdup_printf("%s is hot, and stays interpreted", name),
    };
    jt_findings_add_note(findings, note);
}

static bool stays_interpreted(const JtSight *sight, const JtRow *row)
{
    if (sight->is_running_jvm && !(sight->calm >= SETTLED_SECONDS))
        return false;
    bool may_hide_storm = sight->is_file && !jt_row_is_null(sight->target, JT_TARGETS_NOTE);
    if (may_hide_storm)
        return false;
    if (jt_row_number(row, JT_INTERPRETER_COMPILED) > 0 || jt_row_number(row, JT_INTERPRETER_TOO_LARGE) > 0)
        return false;
    double share = jt_row_number(row, JT_INTERPRETER_SHARE);
    bool compiles_nothing = jt_row_number(sight->target, JT_TARGETS_RECENT_RATE) < 1;
    bool is_one_of_many = compiles_nothing && sight->interpreted_share >= MOSTLY_INTERPRETED && share >= WARM_SHARE;
    return (share >= HOT_SHARE || is_one_of_many) && sight->samples >= TELLING_SAMPLES;
}

static void note_interpreted(GArray *findings, const JtSight *sight)
{
    const JtTable *interpreter = jt_sight_pane(sight, jt_interpreter_plugin.schema);
    guint most = findings->len + JT_ALERTS_A_RULE;
    for (guint i = 0; i < jt_table_length(interpreter) && findings->len < most; i++) {
        const JtRow *row = jt_table_row(interpreter, i);
        if (jt_row_is_remainder(row) || jt_findings_have_subject(findings, jt_row_name(row)))
            continue;
        if (stays_interpreted(sight, row))
            note_hot_interpreted(findings, row);
        else if (jt_row_is_null(row, JT_INTERPRETER_SAMPLES) && jt_sight_program_is_busy(sight))
            note_unsampled(findings, sight, row);
    }
}

/* Returns whether it has. */
static bool note_compiler_off(GArray *findings, const JtSight *sight)
{
    const JtTable *heaps = jt_sight_pane(sight, jt_codecache_plugin.schema);
    const JtRow *heap = jt_table_length(heaps) ? jt_table_row(heaps, 0) : NULL;
    if (g_strcmp0(jt_row_text(heap, JT_CODECACHE_COMPILER), JT_SWITCHED_OFF_COMPILER) != 0)
        return false;
    bool is_busy = jt_sight_program_is_busy(sight);
    if (!is_busy && !sight->is_file)
        return false;
    JtFinding note = {
        .rule = "compiler-off",
        .subject = sight->snapshot->identity.name,
        .row = heap,
        .evidence = g_strdup("a flag has switched its compiler off, so all its code is interpreted"),
        .advice = g_strdup("launch it without -Xint, -XX:-UseCompiler and -XX:TieredStopAtLevel=0"),
        .calls_for = is_busy ? JT_DIAGNOSIS_AT_FAULT : JT_UNDIAGNOSED,
        .gist = g_strdup(is_busy ? "it is switched off, so this busy program is interpreted"
                                 : "a flag has switched the compiler off"),
    };
    jt_findings_add_note(findings, note);
    return true;
}

static void note_c2_off(GArray *findings, const JtSight *sight)
{
    const JtRow *flag = jt_sight_c2_switch(sight);
    if (!flag)
        return;
    JtFinding note = {
        .rule = "c2-off",
        .subject = jt_row_name(flag),
        .row = flag,
        .evidence = g_strdup("it switches C2 off, and C1's code can be several times slower"),
        .advice = g_strdup("launch it without that flag, unless a quick start matters more than speed"),
    };
    jt_findings_add_note(findings, note);
}

static void name_main_compile(JtFinding *note, const JtSight *sight, const JtRow *compile, const char *figures)
{
    const char *method = jt_row_name(compile);
    g_autofree char *name = jt_finding_short_name(method);
    JtFigure growth;
    const char *grown = jt_row_display(compile, JT_COMPILES_GROWTH, &growth);
    g_autofree char *memstat = jt_advice_to_look(sight->snapshot, jt_memstat_plugin.schema, NULL);
    note->subject = method;
    note->row = compile;
    note->evidence = g_strdup_printf("its compile has grown by %s, and the compiler holds %s", grown, figures);
    note->advice = g_strconcat(memstat, " shows whether it goes on growing", NULL);
    note->gist = g_strdup_printf("the compiler holds %s, most of it for one compile of %s", figures, name);
}

static void name_compiler_area(JtFinding *note, const JtRow *area, const char *figures)
{
    note->subject = JT_COMPILER_AREA;
    note->row = area;
    note->evidence = g_strconcat("it holds ", figures, NULL);
    note->advice = g_strdup("memstat has the largest compiles; a lower -XX:CICompilerCount lets fewer run at once");
    note->gist = g_strconcat("the compiler holds ", figures, NULL);
}

/* Many compiles at once, one that is still under its level, or one that ended before jittop looked, raise no alert of
 * their own. */
static void note_compiler_area(GArray *findings, const JtSight *sight)
{
    const JtRow *area = jt_table_find(jt_sight_pane(sight, jt_memory_plugin.schema), JT_COMPILER_AREA);
    double bytes = jt_row_number(area, JT_MEMORY_RSS);
    bool is_large = bytes >= LARGE_COMPILER_AREA && bytes >= LARGE_COMPILER_SHARE * sight->rss;
    if (!is_large || jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        return;
    g_autofree char *figures = g_strdup_printf("at least %s of the process's %s", jt_format(JT_BYTES, bytes).text,
                                               jt_format(JT_BYTES, sight->rss).text);
    const JtTable *compiles = jt_sight_pane(sight, jt_compiles_plugin.schema);
    const JtRow *compile = jt_worst_compile(compiles, MAIN_COMPILE_SHARE * bytes, NAN);
    JtFinding note = {.rule = "compiler-memory", .calls_for = JT_DIAGNOSIS_AT_FAULT};
    if (compile)
        name_main_compile(&note, sight, compile, figures);
    else
        name_compiler_area(&note, area, figures);
    jt_findings_add_note(findings, note);
}

static bool keeps_loading_classes(const JtSight *sight)
{
    return jt_row_number(sight->target, JT_TARGETS_UPTIME) >= STARTED_SECONDS &&
           jt_row_number(sight->target, JT_TARGETS_CLASS_RATE) >= STEADY_CLASS_RATE;
}

static char *describe_work(const JtSight *sight)
{
    GString *text = g_string_new(NULL);
    double rate = jt_row_number(sight->target, JT_TARGETS_RECENT_RATE);
    if (isnan(sight->compiler_cpu))
        g_string_printf(text, "it %s busy", sight->is);
    else
        g_string_printf(text, "it %s using %s of a core", sight->is, jt_format(JT_SHARE, sight->compiler_cpu).text);
    if (rate >= 1)
        g_string_append_printf(text, ", for %.0f compiles a second", rate);
    if (sight->interpreted_share >= JT_BUSY_PROGRAM)
        g_string_append_printf(text, ", with %s of the samples interpreted",
                               jt_format(JT_SHARE, sight->interpreted_share).text);
    if (keeps_loading_classes(sight))
        g_string_append_printf(text, "; %.0f new classes a second bring it more to do",
                               jt_row_number(sight->target, JT_TARGETS_CLASS_RATE));
    return g_string_free(text, FALSE);
}

static char *advise_on_warm_up(const JtSight *sight)
{
    if (keeps_loading_classes(sight)) {
        g_autofree char *compiles = jt_advice_to_look(sight->snapshot, jt_compiles_plugin.schema, "--count 5");
        return g_strconcat("it will not end while classes keep coming: look for scripts, queries or proxies that are "
                           "generated for each use; ",
                           compiles, " names them", NULL);
    }
    g_autofree char *deopts = jt_advice_to_look(sight->snapshot, jt_deopts_plugin.schema, "--for 10s");
    return g_strconcat("wait; if it never ends, ", deopts, " shows what is compiled again", NULL);
}

static void note_warm_up(GArray *findings, const JtSight *sight)
{
    if (!jt_sight_jit_is_busy(sight) || jt_findings_calling_for(findings, JT_DIAGNOSIS_AT_FAULT))
        return;
    JtFinding note = {
        .rule = "warm-up",
        .subject = "the JIT",
        .evidence = describe_work(sight),
        .advice = advise_on_warm_up(sight),
        .calls_for = JT_DIAGNOSIS_WARMING,
        .gist = describe_work(sight),
    };
    jt_findings_add_note(findings, note);
    g_array_index(findings, JtFinding, findings->len - 1).pane = jt_warmup_plugin.schema->id;
}

void jt_add_jit_notes(GArray *findings, const JtSight *sight)
{
    note_compile(findings, sight);
    note_suspects(findings, sight);
    if (!note_compiler_off(findings, sight))
        note_interpreted(findings, sight);
    note_c2_off(findings, sight);
    note_compiler_area(findings, sight);
    if (sight->is_by_metrics)
        jt_add_metrics_notes(findings, sight);
    else
        note_warm_up(findings, sight);
    jt_add_saved_notes(findings, sight);
}
