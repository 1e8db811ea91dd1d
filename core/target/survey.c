#include "core/target/survey.h"

#include "core/target/news.h"
#include "core/target/snapshot_list.h"

/* Rates and growth need two looks; this is the time between them. */
#define RATE_GAP_SECONDS 0.25
/* Just after another look, the last one would have rates that are mostly noise. */
#define LEAST_LAST_GAP_SECONDS 0.5
#define AT_ONCE 0

struct JtSurvey {
    const JtSettings *settings;
    JtBatch *batch;
    JtDemand demand;
    JtInterrupt interrupt;
    double due;    /* of the next look, in a JtMoment's seconds; or AT_ONCE */
    bool stepping; /* through a recording, since a seek */
};

JtSurvey *jt_survey_new(const JtSettings *settings, JtBatch *batch, JtDemand demand)
{
    demand.open = true;
    demand.fixed = true;
    JtSurvey *survey = g_new(JtSurvey, 1);
    *survey = (JtSurvey){.settings = settings, .batch = batch, .demand = demand, .interrupt.fd = -1, .due = AT_ONCE};
    return survey;
}

void jt_survey_free(JtSurvey *survey)
{
    jt_close(&survey->interrupt.fd);
    jt_batch_free(survey->batch);
    g_free(survey);
}

void jt_survey_set_interrupt(JtSurvey *survey, int fd)
{
    jt_close(&survey->interrupt.fd);
    survey->interrupt.fd = fd;
}

bool jt_survey_has_interrupt(const JtSurvey *survey)
{
    return survey->interrupt.fd >= 0;
}

/* The process that a request to a target is for. A server's are known only from a sample; any other is its own. */
static bool find_subject(JtBatch *batch, guint index, JtIdentity *subject, GError **error)
{
    const JtIdentity *own = jt_batch_identity(batch, index);
    if (!own->address) {
        jt_identity_copy(subject, own);
        return true;
    }
    g_autoptr(GPtrArray) snapshots = jt_batch_sample_one(batch, index, (JtDemand){.panes = JT_PANE_BIT(0)});
    jt_snapshots_prefer_living(snapshots);
    if (snapshots->len > 1)
        return jt_fail(error, JT_ERROR_REFUSED, "the URL matches %u targets; name one as URL#PID", snapshots->len);
    const JtSnapshot *only = snapshots->pdata[0];
    jt_identity_copy(subject, &only->identity);
    return true;
}

bool jt_survey_get_exact(JtSurvey *survey, const char *action, JtForce force,
                         void (*done)(const JtOutcome *outcome, const JtIdentity *subject), GError **error)
{
    for (guint i = 0; i < jt_batch_length(survey->batch); i++) {
        g_auto(JtIdentity) subject = {0};
        if (!find_subject(survey->batch, i, &subject, error))
            return false;
        g_autoptr(json_t) body = jt_request_new(action, json_pack("{sb}", "on", true));
        json_object_set_new(body, "target", json_string(subject.id));
        if (force == JT_FORCED)
            json_object_set_new(json_object_get(body, "arguments"), "force", json_true());
        JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_COMMAND);
        g_autoptr(JtReceipt) receipt = jt_batch_request(survey->batch, i, &request);
        const GError *cause = receipt->error;
        if (!cause)
            done(&receipt->outcome, &subject);
        else if (!jt_error_is(cause, JT_ERROR_UNSUPPORTED))
            return jt_fail(error, cause->code, "cannot get exact figures from %s: %s", subject.name, cause->message);
    }
    return true;
}

static const JtTimeline *timeline_of(const GPtrArray *snapshots)
{
    const JtSnapshot *first = snapshots->pdata[0];
    return first->timeline;
}

bool jt_survey_seek(JtSurvey *survey, const char *time, GError **error)
{
    g_autoptr(GPtrArray) snapshots = jt_batch_sample(survey->batch, (JtDemand){0}, NULL);
    const JtTimeline *timeline = timeline_of(snapshots);
    if (!timeline)
        return jt_fail(error, JT_ERROR_USAGE, "--at needs a readable file of `jittop record`");
    survey->stepping = true;
    return jt_timeline_parse(timeline, time, &survey->demand.replay.position.time, error);
}

bool jt_survey_advance(JtSurvey *survey, const GPtrArray *snapshots)
{
    if (!survey->stepping)
        return jt_snapshots_any(snapshots, JT_TARGET_LIVE) || jt_snapshots_any(snapshots, JT_TARGET_FILE);
    survey->demand.replay.position.steps++;
    survey->due = AT_ONCE;
    const JtTimeline *timeline = timeline_of(snapshots);
    return timeline && timeline->number < timeline->samples;
}

static bool any_unread(const GPtrArray *snapshots)
{
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        if (snapshot->unread > 0)
            return true;
    }
    return false;
}

/* The interval counts from when a look was due, so that the time which it takes does not add up. */
static double next_due(const JtSurvey *survey, const GPtrArray *snapshots, double now)
{
    if (any_unread(snapshots))
        return now;
    double was_due = survey->due == AT_ONCE ? now : survey->due;
    return fmax(was_due + survey->settings->policy.interval, now);
}

GPtrArray *jt_survey_next(JtSurvey *survey)
{
    JtInterrupt *interrupt = &survey->interrupt;
    if (survey->due != AT_ONCE && !interrupt->seen)
        interrupt->seen = !jt_await_news(-1, interrupt->fd, survey->due - jt_moment_now().seconds);
    if (interrupt->seen)
        return NULL;
    GPtrArray *snapshots = jt_batch_sample(survey->batch, survey->demand, interrupt);
    survey->due = next_due(survey, snapshots, jt_moment_now().seconds);
    survey->demand.one_shot = false;
    return snapshots;
}

static bool has_figures_to_come(const JtPlugin *plugin, const JtSnapshot *first)
{
    if (first->state != JT_TARGET_LIVE || !jt_plugin_is(plugin, JT_NEEDS_RATES))
        return false;
    /* A server may only just have opened the process, and then its first reply proves nothing. */
    if (first->identity.address || !plugin->one_look_is_enough)
        return true;
    const JtTable *pane = jt_snapshot_pane(first, plugin->schema);
    return !pane || !plugin->one_look_is_enough(first, pane);
}

static bool any_has_figures_to_come(const JtPlugin *plugin, const GPtrArray *first)
{
    for (guint i = 0; i < first->len; i++)
        if (has_figures_to_come(plugin, first->pdata[i]))
            return true;
    return false;
}

static bool needs_second_look(const JtSurvey *survey, const GPtrArray *first)
{
    const JtPlugin *const *plugins = survey->settings->plugins;
    bool needs_rates = false;
    for (int i = 0; plugins[i]; i++)
        if (survey->demand.panes & JT_PANE_BIT(i) && any_has_figures_to_come(plugins[i], first))
            needs_rates = true;
    if (!needs_rates)
        return false;
    /* A target that is stuck would cost a second timeout. */
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(plugins, survey->demand.panes);
    return jt_snapshots_check_read(first, schemas, NULL);
}

GPtrArray *jt_survey_look_with_rates(JtSurvey *survey)
{
    GPtrArray *first = jt_survey_next(survey);
    if (!needs_second_look(survey, first))
        return first;
    survey->due = jt_moment_now().seconds + MIN(RATE_GAP_SECONDS, survey->settings->policy.interval);
    GPtrArray *second = jt_survey_next(survey);
    if (!second)
        return first;
    g_ptr_array_unref(first);
    return second;
}

GPtrArray *jt_survey_follow(JtSurvey *survey, double seconds, void (*each)(const GPtrArray *snapshots, void *data),
                            void *data)
{
    double end = jt_moment_now().seconds + seconds;
    bool follows_files = !survey->demand.one_shot;
    GPtrArray *last = jt_survey_next(survey);
    for (;;) {
        if (each)
            each(last, data);
        bool can_change =
            jt_snapshots_any(last, JT_TARGET_LIVE) || (follows_files && jt_snapshots_any(last, JT_TARGET_FILE));
        if (!can_change || jt_moment_now().seconds >= end)
            return last;
        double least_gap = fmin(LEAST_LAST_GAP_SECONDS, survey->settings->policy.interval / 2);
        if (survey->due > end - least_gap)
            survey->due = end;
        g_autoptr(GPtrArray) next = jt_survey_next(survey);
        if (survey->interrupt.seen)
            return last;
        g_ptr_array_unref(last);
        last = g_steal_pointer(&next);
    }
}
