#include "plugins/compiles/stop.h"

#include "core/collect/sample.h"
#include "core/runtime/changes.h"
#include "plugins/compiles/choice.h"

#define FOLLOW_EVERY_US 2000

typedef struct {
    JtSentry *sentry;
    JtProcess *process;
    JtForce force;
    JtDeadline deadline;
    JtOutcome *outcome;
} Stopping;

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

static bool read_arguments(const json_t *arguments, JtCompileWish *wish, JtForce *force, GError **error)
{
    const json_t *pattern = json_object_get(arguments, "pattern");
    const json_t *forced = json_object_get(arguments, "force");
    const json_t *id = json_object_get(arguments, "id");
    if (is_given(pattern) && !json_is_string(pattern))
        return jt_fail(error, JT_ERROR_USAGE, "`pattern` is a text, such as \"com.acme.Report::render\"");
    if (is_given(forced) && !json_is_boolean(forced))
        return jt_fail(error, JT_ERROR_USAGE, "`force` is true or false");
    if (is_given(id) && !json_is_number(id))
        return jt_fail(error, JT_ERROR_USAGE, "`id` is a number, as in the compiles pane");
    *force = json_is_true(forced) ? JT_FORCED : JT_UNFORCED;
    wish->id = jt_json_get_number(arguments, "id");
    if (!is_given(pattern))
        return true;
    wish->pattern = jt_pattern_parse(json_string_value(pattern), error);
    return wish->pattern != NULL;
}

static bool check_release(const Stopping *stopping, const JtRequest *request, GError **error)
{
    JtSentry *sentry = stopping->sentry;
    const char *risk = NULL;
    g_autoptr(GError) cause = NULL;
    if (sentry->ops->may_stop_any(sentry, stopping->force, &risk, &cause)) {
        jt_outcome_note(stopping->outcome, "%s", risk);
        return true;
    }
    const json_t *given = jt_request_arguments(request);
    json_t *arguments = json_is_object(given) ? json_deep_copy(given) : json_object();
    json_object_set_new(arguments, "force", json_true());
    stopping->outcome->offer = jt_request_new(JT_STOP_COMPILE, arguments);
    return jt_fail(error, JT_ERROR_REFUSED, "%s, so there a stop must be forced (--force)", cause->message);
}

static bool fail_unheeded(const Stopping *stopping, const JtCompile *compile, const GError *trouble, GError **error)
{
    if (trouble)
        return jt_fail(error, JT_ERROR_FAILED, "the compile of %s could not be told to stop: %s", compile->method,
                       trouble->message);
    const char *reason = "it is in a phase that does not count its nodes";
    if (g_ascii_toupper(stopping->process->stat.state) == 'T')
        reason = "the JVM is stopped";
    return jt_fail(error, JT_ERROR_FAILED,
                   "the compile of %s was told to stop, and has not heeded that yet: %s. It may still give up; if it "
                   "goes on, stop it again",
                   compile->method, reason);
}

static bool await_end(const Stopping *stopping, const JtCompile *compile, JtStopProgress *progress, GError **error)
{
    for (;;) {
        g_autoptr(GError) trouble = NULL;
        *progress = stopping->sentry->ops->follow(stopping->sentry, compile->id, &trouble);
        if (*progress != JT_STOP_PENDING)
            return true;
        if (!jt_process_refresh(stopping->process, NULL))
            return jt_fail(error, JT_ERROR_GONE,
                           "the JVM ended after the compile of %s was told to stop. If it has left an hs_err file, the "
                           "stop may have crashed it",
                           compile->method);
        if (jt_deadline_passed(&stopping->deadline))
            return fail_unheeded(stopping, compile, trouble, error);
        g_usleep(FOLLOW_EVERY_US);
    }
}

static void note_effect(JtOutcome *outcome, const JtCompile *compile)
{
    if (compile->osr > 0)
        jt_outcome_note(outcome, "That compile is for a running loop. C2 may still take up the method as a whole.");
    else
        jt_outcome_note(outcome,
                        "C2 compiles the method no more, and it runs as slower C1 code until the JVM restarts.");
}

static bool stop_all(const Stopping *stopping, const GArray *chosen, GString *summary, GError **error)
{
    gint64 started = g_get_monotonic_time();
    for (guint i = 0; i < chosen->len; i++)
        if (!stopping->sentry->ops->stop(stopping->sentry, &g_array_index(chosen, JtCompile, i), stopping->force,
                                         error))
            return false;
    for (guint i = 0; i < chosen->len; i++) {
        const JtCompile *compile = &g_array_index(chosen, JtCompile, i);
        JtStopProgress progress = JT_STOP_PENDING;
        if (!await_end(stopping, compile, &progress, error))
            return false;
        JtFigure took = jt_format(JT_SECONDS, (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
        g_string_append(summary, i ? "; " : "");
        if (progress == JT_STOP_OVERTAKEN) {
            g_string_append_printf(summary, "the compile of %s finished by itself before it could stop",
                                   compile->method);
            continue;
        }
        g_string_append_printf(summary, "stopped the compile of %s, which ended within %s", compile->method, took.text);
        note_effect(stopping->outcome, compile);
    }
    return true;
}

static void explain_all(JtOutcome *outcome, const GArray *chosen, GString *summary)
{
    g_string_append(summary, chosen->len == 1 ? "stop the compile of " : "stop the compiles of ");
    for (guint i = 0; i < chosen->len; i++) {
        const JtCompile *compile = &g_array_index(chosen, JtCompile, i);
        g_string_append_printf(summary, "%s%s", i ? ", " : "", compile->method);
        note_effect(outcome, compile);
    }
    jt_outcome_note(outcome, "It writes one word into the JVM's memory, and cannot be undone.");
    if (chosen->len == 1)
        outcome->binding = json_pack("{so}", "id", jt_json_number(g_array_index(chosen, JtCompile, 0).id));
}

static bool run_stop(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    g_auto(JtCompileWish) wish = {0};
    Stopping stopping = {.process = sample->source->process, .outcome = outcome};
    if (!read_arguments(jt_request_arguments(request), &wish, &stopping.force, error))
        return false;
    g_autoptr(JtSentry) sentry = jt_post_sentry(sample->subject, error);
    if (!sentry)
        return false;
    stopping.sentry = sentry;
    g_autoptr(GArray) chosen = jt_compiles_choose(sentry, &wish, error);
    if (!chosen || !check_release(&stopping, request, error))
        return false;

    stopping.deadline = jt_deadline(sample->settings->policy.timeout, sample->source->cancelled);
    g_autoptr(GString) summary = g_string_new(NULL);
    if (request->mode == JT_DRY_RUN)
        explain_all(outcome, chosen, summary);
    else if (!stop_all(&stopping, chosen, summary, error))
        return false;
    outcome->summary = g_strdup(summary->str);
    return true;
}

const JtAction jt_compile_actions[] = {
    {JT_STOP_COMPILE, run_stop},
    {0},
};
