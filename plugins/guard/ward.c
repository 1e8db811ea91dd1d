#include "plugins/guard/ward.h"

#include "core/os/urgency.h"
#include "core/runtime/changes.h"
#include "plugins/guard/fitter.h"
#include "plugins/guard/rounds.h"

#include <sys/eventfd.h>

/* Until this age, what looks like an unknown JVM may be one that is starting. */
#define DOUBTFUL_SECONDS 2.0
#define SHORTEST_RETRY 0.02
#define LONGEST_RETRY 0.5
#define UNWATCHED_PAUSE 1.0

struct JtWard {
    const JtGuardPlan *plan;
    pid_t pid;
    int news;
    JtSubject *subject;
    GAsyncQueue *dismissal;
    GThread *thread;
    atomic_bool has_watched, has_finished;
};

/* False once the ward has been dismissed. */
static bool pause_for(const JtWard *ward, double seconds)
{
    return !g_async_queue_timeout_pop(ward->dismissal, (guint64)(seconds * G_USEC_PER_SEC));
}

/* NULL with no error if the JVM ends or the ward is dismissed first. */
static JtSentry *await_sentry(const JtWard *ward, GError **error)
{
    const JtSource *source = ward->subject->context.source;
    for (;;) {
        g_autoptr(GError) cause = NULL;
        JtLook look = {.now = jt_moment_now(), .open = true};
        bool has_begun = jt_subject_begin(ward->subject, look, (JtJitSink){0}, &cause);
        g_autoptr(JtSentry) sentry = has_begun ? jt_post_sentry(ward->subject, &cause) : NULL;
        if (jt_error_is(cause, JT_ERROR_GONE))
            return NULL;
        double age = jt_process_age(source->process);
        bool is_young = age < DOUBTFUL_SECONDS;
        bool is_identified = source->identity.version || !is_young;
        if (sentry && is_identified)
            return g_steal_pointer(&sentry);
        bool may_be_starting =
            jt_error_is(cause, JT_ERROR_TIMEOUT) || (is_young && !jt_error_is(cause, JT_ERROR_PERMISSION));
        if (!sentry && is_identified && !may_be_starting)
            return jt_fail_again_null(error, cause);
        if (!pause_for(ward, CLAMP(age / 20, SHORTEST_RETRY, LONGEST_RETRY)))
            return NULL;
    }
}

static void watch(JtWard *ward, const JtApplication *application, JtSentry *sentry)
{
    ward->has_watched = true;
    JtRounds *rounds = jt_rounds_begin(ward->plan, ward->subject->context.source, application, sentry);
    jt_urgency_raise(JT_PROMPT);
    double pause = jt_rounds_step(rounds);
    while (!isnan(pause) && pause_for(ward, pause))
        pause = jt_rounds_step(rounds);
    jt_rounds_free(rounds);
}

static void tell_unwatched(const JtWard *ward, const GError *cause)
{
    g_autofree char *message = g_strconcat("cannot guard it: ", cause->message, NULL);
    JtGuardEvent event = jt_guard_event(JT_GUARD_REFUSED, &ward->subject->context.source->identity, message);
    jt_guard_tell(ward->plan, &event);
}

/* A JVM whose memory is closed can still take ceilings. */
static void await_fitter(const JtWard *ward, const JtFitter *fitter)
{
    while (fitter && !jt_fitter_has_finished(fitter) && pause_for(ward, UNWATCHED_PAUSE))
        continue;
}

static void guard_jvm(JtWard *ward)
{
    const JtSource *source = ward->subject->context.source;
    g_autoptr(GError) cause = NULL;
    g_autoptr(JtSentry) sentry = await_sentry(ward, &cause);
    if (!sentry && !cause)
        return;
    JtApplication application = {
        .name = source->identity.name,
        .version = source->identity.version,
        .user = source->process->status.uid,
    };
    JtFitter *fitter = jt_fitter_start(ward->plan, &source->identity, &application);
    if (sentry) {
        watch(ward, &application, sentry);
    } else {
        tell_unwatched(ward, cause);
        await_fitter(ward, fitter);
    }
    g_clear_pointer(&fitter, jt_fitter_free);
}

static void *work(void *data)
{
    JtWard *ward = data;
    guard_jvm(ward);
    ward->has_finished = true;
    eventfd_write(ward->news, 1);
    return NULL;
}

JtWard *jt_ward_new(const JtGuardPlan *plan, pid_t pid, int news, GError **error)
{
    JtSubject *subject = jt_subject_open_process(pid, JT_NAMED, &plan->settings->policy, error);
    if (!subject)
        return NULL;
    JtWard *ward = g_new(JtWard, 1);
    *ward = (JtWard){.plan = plan, .pid = pid, .news = news, .subject = subject, .dismissal = g_async_queue_new()};
    ward->thread = g_thread_try_new("ward", work, ward, NULL);
    if (ward->thread)
        return ward;
    jt_ward_free(ward);
    return jt_fail_null(error, JT_ERROR_FAILED, "no thread can be started");
}

void jt_ward_dismiss(JtWard *ward)
{
    g_async_queue_push(ward->dismissal, ward);
}

void jt_ward_free(JtWard *ward)
{
    jt_ward_dismiss(ward);
    if (ward->thread)
        g_thread_join(ward->thread);
    g_async_queue_unref(ward->dismissal);
    jt_subject_free(ward->subject);
    g_free(ward);
}

pid_t jt_ward_pid(const JtWard *ward)
{
    return ward->pid;
}

bool jt_ward_has_finished(const JtWard *ward)
{
    return ward->has_finished;
}

bool jt_ward_has_watched(const JtWard *ward)
{
    return ward->has_watched;
}
