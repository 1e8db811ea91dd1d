#include "plugins/crash/rules.h"

#include "core/collect/alerts.h"
#include "plugins/advice.h"
#include "plugins/codecache/rules.h"
#include "plugins/crash/story.h"
#include "plugins/remedies.h"

/* Every program leans on these, so to leave one interpreted would do harm of its own. */
static bool is_of_library(const char *method)
{
    return g_str_has_prefix(method, "java.") || g_str_has_prefix(method, "jdk.") || g_str_has_prefix(method, "sun.");
}

/* A limit of one node is sure to end a compile that is only too large. It may come too late for one that crashes. */
static bool may_stay_with_c1(const JtRow *row)
{
    JtDeath cause = jt_crash_word(row, JT_CRASH_CAUSE);
    bool was_too_large = cause == JT_DEATH_NATIVE_MEMORY || cause == JT_DEATH_MEMORY_CEILING;
    bool is_by_c2 = g_strcmp0(jt_row_text(row, JT_CRASH_COMPILER), "c2") == 0;
    return is_by_c2 && (was_too_large || is_of_library(jt_row_name(row)));
}

static char *advise_on_compile(const JtSettings *settings, const JtSnapshot *snapshot, const JtRow *row)
{
    const char *method = jt_row_name(row);
    g_autofree char *flag =
        may_stay_with_c1(row) ? jt_advise_exclusion(settings, snapshot, method) : jt_advise_interpreting(method);
    switch (jt_crash_word(row, JT_CRASH_CAUSE)) {
    case JT_DEATH_NATIVE_MEMORY:
    case JT_DEATH_MEMORY_CEILING:
        return g_steal_pointer(&flag);
    case JT_DEATH_UNKNOWN:
        return g_strconcat("open the whole hs_err file first; if that agrees, ", flag, NULL);
    default:
        return g_strconcat("update the JDK; until then, ", flag, NULL);
    }
}

static const char *advise_on_jit(const JtRow *row)
{
    switch (jt_crash_word(row, JT_CRASH_CAUSE)) {
    case JT_DEATH_CODE_CACHE:
        return "enlarge the code cache at the next launch, with -XX:ReservedCodeCacheSize";
    case JT_DEATH_NATIVE_MEMORY:
        return "launch it under `jittop guard`, which stops a compile that takes too much";
    default:
        return jt_row_number(row, JT_CRASH_EXCERPT) > 0 ? "open the whole hs_err file, which names the method"
                                                        : "update the JDK";
    }
}

static const char *advise_on_java_memory(const JtRow *row)
{
    if (jt_crash_was_of_metaspace(row))
        return "look for classes that are loaded without end, or raise -XX:MaxMetaspaceSize";
    return "look for a leak in a heap dump, or raise -Xmx";
}

static const char *advise_on_other(const JtRow *row)
{
    JtDeath cause = jt_crash_word(row, JT_CRASH_CAUSE);
    if (cause == JT_DEATH_NATIVE_MEMORY)
        return "look at -Xmx, the number of threads, and the limits of the process";
    if (cause == JT_DEATH_SENT_SIGNAL)
        return "find out who sent it; `siginfo` in the hs_err file may have their pid";
    if (cause == JT_DEATH_JAVA_MEMORY)
        return advise_on_java_memory(row);
    if (jt_crash_word(row, JT_CRASH_PLACE) == JT_DIED_IN_COMPILED_CODE)
        return "suspect Unsafe or a native library first; if it is always this method, try excluding it, or a newer "
               "JDK";
    return "take the hs_err file to the makers of that code";
}

static char *advise(const JtSettings *settings, const JtSnapshot *snapshot, const JtRow *row)
{
    switch (jt_crash_word(row, JT_CRASH_BLAME)) {
    case JT_BLAME_COMPILE:
        return advise_on_compile(settings, snapshot, row);
    case JT_BLAME_JIT:
        return g_strdup(advise_on_jit(row));
    case JT_BLAME_MACHINE:
        return g_strdup("no method is at fault: free some memory, add swap, or lower -Xmx");
    case JT_BLAME_OTHER:
        return g_strdup(advise_on_other(row));
    default:
        if (jt_row_number(row, JT_CRASH_EXCERPT) > 0)
            return g_strdup("open the whole hs_err file");
        return g_strdup(
            "look at the limits of the process; -XX:NativeMemoryTracking=summary adds more to the next one");
    }
}

static void check_crashes(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = pane->rows->len; i-- > 0;) {
        const JtRow *row = jt_table_row(pane, i);
        const char *subject = jt_crash_is_about_method(row) ? jt_row_name(row) : snapshot->identity.name;
        if (!jt_rule_passed(run, subject, 1))
            continue;
        g_autofree char *evidence = jt_crash_evidence(row);
        g_autofree char *advice = advise(jt_rule_settings(run), snapshot, row);
        jt_rule_report(run, (JtCase){.subject = subject, .row = row, .advice = advice}, "%s", evidence);
    }
}

static JtDiagnosis settle(const JtRow *row, char **gist)
{
    static const JtDiagnosis diagnoses[JT_CRASH_BLAMES] = {
        [JT_BLAME_UNKNOWN] = JT_DIAGNOSIS_UNKNOWN, [JT_BLAME_COMPILE] = JT_DIAGNOSIS_AT_FAULT,
        [JT_BLAME_JIT] = JT_DIAGNOSIS_AT_FAULT,    [JT_BLAME_MACHINE] = JT_DIAGNOSIS_CLEAR,
        [JT_BLAME_OTHER] = JT_DIAGNOSIS_CLEAR,
    };
    *gist = jt_crash_gist(row);
    return diagnoses[jt_crash_word(row, JT_CRASH_BLAME)];
}

static void remedy(const JtSnapshot *snapshot, const JtRow *row, JtRemedies *remedies)
{
    if (jt_crash_word(row, JT_CRASH_CAUSE) == JT_DEATH_CODE_CACHE)
        jt_remedy_code_cache(snapshot, row, remedies);
    if (jt_crash_word(row, JT_CRASH_BLAME) != JT_BLAME_COMPILE)
        return;
    if (may_stay_with_c1(row))
        jt_remedy_keep_from_c2(snapshot, row, remedies);
    else
        jt_remedy_interpret(snapshot, row, remedies);
}

const JtRule jt_crash_rules[] = {
    {
        .id = "jvm-crash",
        .severity = JT_CRITICAL,
        .unit = JT_COUNT,
        .level = 0,
        .settle = settle,
        .remedy = remedy,
        .gist = "the JVM crashed",
        .help = "A file tells that a JVM crashed, or ran out of native memory",
        .check = check_crashes,
    },
    {0},
};
