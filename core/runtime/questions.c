#include "core/runtime/questions.h"

#define FROM_RECORDER                                                                                                  \
    " come from Flight Recorder: a JVM on this host, or a file of "                                                    \
    "`-XX:StartFlightRecording=settings=profile,filename=app.jfr`"

static const struct {
    unsigned kinds;
    const char *lacking;
} topics[JT_TOPIC_COUNT] = {
    [JT_TOPIC_COMPILES] = {JT_ENDED_COMPILES, "this needs a JVM, a flight recording, or a log of compiles"},
    [JT_TOPIC_DEOPTS] = {JT_DEOPT_KINDS,
                         "this needs a JVM, or the output of -XX:+PrintCompilation, "
                         "-Xlog:jit+compilation=debug,deoptimization=debug or --engine.TraceCompilation"},
    [JT_TOPIC_SPLITS] = {JT_JIT(SPLIT) | JT_JIT(SPLIT_REFUSED),
                         "this needs a Truffle language launched with --experimental-options "
                         "--engine.TraceSplitting --log.file=FILE, or that log"},
    [JT_TOPIC_INLINING] = {JT_JIT(CALL), "this needs a JVM on this host, a recording with jdk.CompilerInlining, or the "
                                         "output of -XX:+LogCompilation or -XX:+PrintInlining"},
    [JT_TOPIC_SAMPLES] = {JT_JIT(SAMPLE), "samples" FROM_RECORDER},
    [JT_TOPIC_INTERPRETER] = {JT_JIT(SPOT) | JT_JIT(SAMPLE), "this needs a JVM on this host, or a flight recording"},
    [JT_TOPIC_STACKS] = {JT_JIT(SAMPLE), "stacks" FROM_RECORDER},
    [JT_TOPIC_ALLOCATIONS] = {JT_JIT(ALLOCATION), "allocation samples" FROM_RECORDER},
};

/* An undeclared question would be answered in the console, where everything is gathered, and not in a one-off command.
 */
static bool check_declared(const JtSubject *subject, JtQuestion question, const char *name, GError **error)
{
    if (subject->declared & question)
        return true;
    return jt_fail(error, JT_ERROR_FAILED, "the pane asks a question that it has not declared; add %s to its needs",
                   name);
}

/* Passes on the error of the runtime that failed or, if all have left the question, says what is `lacking`. */
static void explain(GError *cause, const char *lacking, GError **error)
{
    if (cause)
        g_propagate_error(error, cause);
    else
        g_set_error_literal(error, JT_ERROR, JT_ERROR_UNSUPPORTED, lacking);
}

/* Whether a runtime's reason for giving no answer, which may be NULL, is more than that it cannot tell. */
static bool is_failure(const GError *reason)
{
    return reason && !jt_error_is(reason, JT_ERROR_UNSUPPORTED);
}

/* Keeps the first failure or, while there is none, the first reason. Takes over `reason`, which may be NULL. */
static void keep_reason(GError **kept, GError *reason)
{
    if (is_failure(reason) && !is_failure(*kept))
        g_clear_error(kept);
    if (*kept)
        g_clear_error(&reason);
    else
        *kept = reason;
}

/* Defines jt_ask_NAME, which tries each runtime's answers.NAME until one answers or fails. */
#define QUESTION(Answer, name, question, lacking)                                                                      \
    Answer *jt_ask_##name(JtSubject *subject, GError **error)                                                          \
    {                                                                                                                  \
        if (!check_declared(subject, question, #question, error))                                                      \
            return NULL;                                                                                               \
        g_autoptr(GError) cause = NULL;                                                                                \
        for (int i = 0; i < subject->count && !is_failure(cause); i++) {                                               \
            const JtOpenRuntime *open = &subject->open[i];                                                             \
            if (!open->runtime->answers.name)                                                                          \
                continue;                                                                                              \
            GError *reason = NULL;                                                                                     \
            Answer *answer = open->runtime->answers.name(open->state, &reason);                                        \
            if (answer)                                                                                                \
                return answer;                                                                                         \
            keep_reason(&cause, reason);                                                                               \
        }                                                                                                              \
        explain(g_steal_pointer(&cause), lacking, error);                                                              \
        return NULL;                                                                                                   \
    }

QUESTION(const JtThreads, threads, JT_ASKS_THREADS, JT_NEEDS_JVM)
QUESTION(const JtCpuUse, cpu_use, JT_ASKS_CPU_USE, JT_NEEDS_JVM)
QUESTION(const JtMemoryUse, memory_use, JT_ASKS_MEMORY_USE, JT_NEEDS_JVM)
QUESTION(const JtCompiles, compiles, JT_ASKS_COMPILES, JT_NEEDS_JVM)
QUESTION(const JtCompiles, running_compiles, JT_ASKS_COMPILES, JT_NEEDS_JVM)
QUESTION(const JtCompiles, last_compiles, JT_ASKS_COMPILES, JT_NEEDS_JVM)
QUESTION(const JtCodeHeaps, code_heaps, JT_ASKS_CODE_HEAPS, JT_NEEDS_JVM)
QUESTION(JtMethods, methods, JT_ASKS_METHODS, "this needs a running JVM, a flight recording, or a log of compiles")
QUESTION(const JtCompileMemory, compile_memory, JT_ASKS_COMPILE_MEMORY, JT_NEEDS_JVM)
QUESTION(const JtJobs, jobs, JT_ASKS_JOBS, JT_NEEDS_JVM ", or a program that links libjittop-probe")
QUESTION(const JtSavers, savers, JT_ASKS_SAVERS, "savers come from a probe, an Android dump or adb:PACKAGE")
QUESTION(const JtKnobs, knobs, JT_ASKS_KNOBS, JT_NEEDS_PROBE)
QUESTION(const JtFlags, flags, JT_ASKS_FLAGS, "this needs a JVM on this host, a flight recording, or a log of compiles")
QUESTION(const JtCrashes, crashes, JT_ASKS_CRASHES, "this needs the hs_err or replay file of a JVM that has crashed")
QUESTION(const JtLimitList, limits, JT_ASKS_LIMITS, JT_NEEDS_JVM)
QUESTION(const JtLimitLookup, limit_lookup, JT_ASKS_LIMITS, JT_NEEDS_JVM)

JtVitals jt_ask_vitals(JtSubject *subject)
{
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        JtVitals vitals = jt_vitals(NULL);
        if (open->runtime->answers.vitals && open->runtime->answers.vitals(open->state, &vitals))
            return vitals;
    }
    const JtSource *source = subject->context.source;
    if (source->process)
        return jt_vitals("proc");
    return jt_vitals(source->state == JT_TARGET_FILE ? "file" : NULL);
}

const JtGuest *jt_ask_guest(const JtSubject *subject)
{
    return subject->context.guest.is_present ? &subject->context.guest : NULL;
}

const JtHeard *jt_subject_heard(const JtSubject *subject)
{
    return jt_event_merger_heard(subject->context.events);
}

/* The best origin that has told of these kinds lately. */
static void describe_route(const JtHeard *heard, unsigned kinds, JtBasis *basis)
{
    const JtOrigin *best = NULL;
    basis->exact = true;
    for (int kind = 0; kind < JT_JIT_KINDS; kind++) {
        const JtOrigin *origin = heard->latest[kind];
        if (!origin || !(kinds & 1U << kind))
            continue;
        basis->exact &= !origin->sampled;
        if (!best || origin->rank > best->rank)
            best = origin;
    }
    basis->route = best ? best->route : NULL;
}

bool jt_ask_events(JtSubject *subject, JtTopic topic, JtCoverage *coverage, GError **error)
{
    *coverage = (JtCoverage){0};
    if (!check_declared(subject, JT_ASKS_EVENTS, "JT_ASKS_EVENTS", error))
        return false;
    g_autoptr(GError) cause = NULL;
    bool covered = false;
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        if (open->runtime->answers.events)
            covered |= open->runtime->answers.events(open->state, topic, coverage, cause ? NULL : &cause);
    }
    const JtHeard *heard = jt_subject_heard(subject);
    describe_route(heard, topics[topic].kinds, &coverage->basis);
    if (covered || (!cause && heard->kinds & topics[topic].kinds))
        return true;
    explain(g_steal_pointer(&cause), topics[topic].lacking, error);
    return false;
}

bool jt_ask_rings(JtSubject *subject, JtRingScope scope, JtRings *rings, GError **error)
{
    jt_rings_init(rings);
    if (!check_declared(subject, JT_ASKS_RINGS, "JT_ASKS_RINGS", error))
        return false;
    for (int i = 0; i < subject->count; i++) {
        const JtOpenRuntime *open = &subject->open[i];
        GError *reason = NULL;
        if (open->runtime->answers.rings)
            open->runtime->answers.rings(open->state, scope, rings, &reason);
        keep_reason(&rings->failure, reason);
    }
    if (rings->list->len > 0 || (rings->basis.none && !rings->failure))
        return true;
    const char *lacking = rings->basis.caveat;
    if (!lacking)
        lacking = "rings come from a probe, a JVM of 11 or later, io_uring or MaTSa's log";
    explain(g_steal_pointer(&rings->failure), lacking, error);
    return false;
}

unsigned jt_subject_questions_of_files(const JtSubject *subject)
{
    unsigned questions = JT_ASKS_EVENTS;
    for (const JtRuntime *const *runtime = subject->context.policy.runtimes; *runtime; runtime++)
        questions |= (*runtime)->lines_answer;
    for (int i = 0; i < subject->count; i++) /* which has the readers of reports too */
        questions |= subject->open[i].runtime->lines_answer;
    return questions;
}

bool jt_subject_has_compiler(const JtSubject *subject)
{
    for (int i = 0; i < subject->count; i++)
        if (subject->open[i].runtime->answers.compile_memory)
            return true;
    return false;
}
