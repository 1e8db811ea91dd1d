#include "tui/cli/sampling.h"

#include "core/target/resolve.h"
#include "plugins/registry.h"
#include "tui/process/signals.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PROGRESS_SECONDS 0.25

typedef struct {
    JtTarget *target;
    JtDemand demand;
    int wake;
    atomic_bool done;
    GThread *thread;
} Job;

static void *run_job(void *data)
{
    Job *job = data;
    GPtrArray *snapshots = jt_target_sample(job->target, &job->demand, jt_moment_now());
    job->done = true;
    eventfd_write(job->wake, 1);
    return snapshots;
}

static void await_job(const Job *job, JtSampler *sampler)
{
    bool shown = false;
    while (!job->done) {
        if (!jt_await_news(job->wake, sampler->interrupted ? -1 : sampler->signals, PROGRESS_SECONDS)) {
            sampler->interrupted = true;
            for (guint i = 0; i < sampler->targets->len; i++)
                ((JtTarget *)sampler->targets->pdata[i])->cancelled = true;
        }
        if (!job->done && job->target->percent_read && isatty(STDERR_FILENO))
            shown = fprintf(stderr, "\rjittop: reading, %d%%; Ctrl-C stops", job->target->percent_read) > 0;
    }
    if (shown)
        fprintf(stderr, "\r%40s\r", "");
}

static GPtrArray *sample(JtSampler *sampler)
{
    const GPtrArray *targets = sampler->targets;
    GPtrArray *snapshots = jt_snapshots_new();
    g_autofree Job *jobs = g_new(Job, targets->len);
    g_auto(JtFd) wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    for (guint i = 0; i < targets->len; i++) {
        jobs[i] = (Job){targets->pdata[i], sampler->demand, wake};
        if (sampler->demand.open) /* without attaching, nothing waits */
            jobs[i].thread = g_thread_new("sample", run_job, &jobs[i]);
    }
    for (guint i = 0; i < targets->len; i++) {
        if (jobs[i].thread)
            await_job(&jobs[i], sampler);
        g_ptr_array_extend_and_steal(snapshots, jobs[i].thread ? g_thread_join(jobs[i].thread) : run_job(&jobs[i]));
    }
    return snapshots;
}

GPtrArray *jt_sample_all(const GPtrArray *targets, JtDemand demand)
{
    return sample(&(JtSampler){.targets = (GPtrArray *)targets, demand, .signals = -1});
}

GPtrArray *jt_sample_living(const GPtrArray *targets, JtDemand demand)
{
    GPtrArray *snapshots = jt_sample_all(targets, demand);
    if (!jt_any_in_state(snapshots, JT_TARGET_LIVE))
        return snapshots;
    for (guint i = snapshots->len; i-- > 0;)
        if (((const JtSnapshot *)snapshots->pdata[i])->state == JT_TARGET_GONE)
            g_ptr_array_remove_index(snapshots, i);
    return snapshots;
}

bool jt_any_in_state(const GPtrArray *snapshots, JtTargetState state)
{
    for (guint i = 0; i < snapshots->len; i++)
        if (((const JtSnapshot *)snapshots->pdata[i])->state == state)
            return true;
    return false;
}

bool jt_sampler_open(JtSampler *sampler, const JtApp *app, char *const *names, JtDemand demand, GError **error)
{
    demand.open = demand.fixed = true;
    *sampler = (JtSampler){app->settings, jt_targets_resolve(names, app->settings, error), demand, -1};
    return sampler->targets != NULL;
}

void jt_sampler_catch_signals(JtSampler *sampler)
{
    if (sampler->signals < 0)
        sampler->signals = jt_signals_catch();
}

/* A server's targets are known only from a sample; any other target is its own. */
static GPtrArray *subjects_of(JtTarget *target)
{
    if (target->identity->address)
        return jt_sample_living(&(GPtrArray){(void *[]){target}, 1}, (JtDemand){.panes = JT_PANE_BIT(0)});
    GPtrArray *subjects = jt_snapshots_new();
    g_ptr_array_add(subjects, jt_snapshot_new(target->identity, JT_TARGET_LIVE, 0));
    return subjects;
}

bool jt_sampler_get_exact(JtSampler *sampler, const JtPlugin *plugin, GError **error)
{
    if (plugin->exact_lasts)
        jt_sampler_catch_signals(sampler);
    for (guint i = 0; i < sampler->targets->len; i++) {
        g_autoptr(GPtrArray) subjects = subjects_of(sampler->targets->pdata[i]);
        const JtIdentity *who = &((const JtSnapshot *)subjects->pdata[0])->identity;
        if (subjects->len > 1)
            return jt_fail(error, JT_ERROR_REFUSED, "the URL matches %u targets; name one as URL#PID", subjects->len);
        g_autoptr(json_t) body = jt_request_new(plugin->exact_action, json_pack("{sb}", "on", true));
        g_auto(JtOutcome) outcome = {0};
        g_autoptr(GError) cause = NULL;
        json_object_set_new(body, "target", json_string(who->id));
        JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_COMMAND);
        if (jt_target_act(sampler->targets->pdata[i], &request, &outcome, &cause))
            jt_say_outcome(&outcome, who);
        else if (!jt_error_is(cause, JT_ERROR_UNSUPPORTED))
            return jt_fail(error, cause->code, "cannot get exact figures from %s: %s", who->name, cause->message);
    }
    return true;
}

GPtrArray *jt_sampler_next(JtSampler *sampler)
{
    if (sampler->next > 0 && !sampler->interrupted)
        sampler->interrupted = !jt_await_news(-1, sampler->signals, sampler->next - jt_moment_now().seconds);
    if (sampler->interrupted)
        return NULL;
    GPtrArray *snapshots = sample(sampler);
    double now = jt_moment_now().seconds;
    sampler->next = fmax((sampler->next > 0 ? sampler->next : now) + sampler->settings->interval, now);
    sampler->demand.whole = false;
    for (guint i = 0; i < snapshots->len; i++)
        if (((const JtSnapshot *)snapshots->pdata[i])->unread > 0)
            sampler->next = now;
    return snapshots;
}

GPtrArray *jt_sampler_watch(JtSampler *sampler, double seconds, void (*each)(const GPtrArray *snapshots, void *data),
                            void *data)
{
    double end = jt_moment_now().seconds + seconds;
    bool follows_files = !sampler->demand.whole;
    GPtrArray *last = NULL;
    for (GPtrArray *snapshots = NULL; (snapshots = jt_sampler_next(sampler));) {
        if (last && sampler->interrupted) {
            g_ptr_array_unref(snapshots);
            break;
        } /* it was cut short */
        g_clear_pointer(&last, g_ptr_array_unref);
        last = snapshots;
        if (each)
            each(last, data);
        if (jt_moment_now().seconds >= end ||
            !(jt_any_in_state(last, JT_TARGET_LIVE) || (follows_files && jt_any_in_state(last, JT_TARGET_FILE))))
            break;
        sampler->next = fmin(sampler->next, end);
    }
    return last;
}

void jt_sampler_clear(JtSampler *sampler)
{
    if (sampler->settings)
        jt_close(&sampler->signals);
    g_clear_pointer(&sampler->targets, g_ptr_array_unref);
}

bool jt_parse_duration(const char *text, double *seconds, GError **error)
{
    if (!text || jt_parse(JT_SECONDS, text, seconds, error))
        return true;
    g_prefix_error(error, "--for: ");
    return false;
}

const JtPlugin *jt_tracer(const JtApp *app, GError **error)
{
    if (app->settings->readonly || app->settings->no_attach)
        return jt_fail_null(error, JT_ERROR_USAGE, "--trace switches on a log in the JVM, which %s forbids",
                            app->settings->readonly ? "readonly" : "no-attach");
    return &jt_deopts_plugin;
}
