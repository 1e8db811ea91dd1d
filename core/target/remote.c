#include "core/target/remote.h"

#include "core/collect/alerts.h"
#include "core/model/text.h"
#include "core/model/undo_log.h"
#include "core/target/served.h"

#include <math.h>

typedef struct {
    JtTarget target;
    JtIdentity identity; /* stands in until the server has named its targets */
    JtServed served;
    const JtAgent *agent; /* NULL unless the server has turned out to be a runtime's, such as Jolokia */
    const char *agent_route;
    JtTarget *behind_agent;
    bool speaks_jittop;        /* it has once replied as `jittop serve` does */
    GPtrArray *last;           /* the latest snapshots, or NULL */
    GHashTable *alerters;      /* for the user's thresholds, by id */
    GError *failure;           /* of the latest try */
    JtUndoLog *on_exit;        /* what it has switched on in the server's targets */
    double back_off, retry_at; /* seconds */
} Remote;

static GHashTable *new_alerters(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_alerter_free);
}

static void run_thresholds(Remote *remote, const GPtrArray *snapshots)
{
    g_autoptr(GHashTable) before = remote->alerters;
    remote->alerters = new_alerters();
    for (guint i = 0; i < snapshots->len; i++) {
        JtSnapshot *snapshot = snapshots->pdata[i];
        void *id = NULL;
        void *alerter = NULL;
        if (!g_hash_table_steal_extended(before, snapshot->identity.id, &id, &alerter)) {
            id = g_strdup(snapshot->identity.id);
            alerter = jt_alerter_new(remote->target.settings);
        }
        guint of_server = snapshot->alerts->len;
        jt_alerter_run_thresholds(alerter, snapshot);
        if (snapshot->alerts->len > of_server && snapshot->diagnosis != JT_UNDIAGNOSED)
            jt_plugins_conclude(remote->target.settings->plugins, snapshot, JT_NOW);
        jt_plugins_conclude_late(remote->target.settings->plugins, snapshot);
        g_hash_table_replace(remote->alerters, id, alerter);
    }
}

/* For a server that has answered, but not with snapshots. If it turns jittop away, that replaces *error. */
static bool find_agent(Remote *remote, const JtHttpReply *first, const JtDeadline *deadline, GError **error)
{
    for (const JtRuntime *const *runtime = remote->target.settings->policy.runtimes; *runtime; runtime++) {
        const JtAgent *agent = (*runtime)->agent;
        if (!agent)
            continue;
        GError *refusal = NULL;
        remote->agent_route = agent->find(remote->served.http, first, deadline, &refusal);
        if (refusal) {
            g_clear_error(error);
            g_propagate_error(error, refusal);
            return false;
        }
        if (remote->agent_route) {
            remote->agent = agent;
            return true;
        }
    }
    return false;
}

static GPtrArray *sample_agent(Remote *remote, const JtDemand *demand, JtMoment now, const JtDeadline *deadline,
                               GError **error)
{
    const JtSettings *settings = remote->target.settings;
    if (!remote->behind_agent) {
        JtSource *source =
            remote->agent->open(remote->served.http, remote->agent_route, settings->policy.timeout, deadline, error);
        if (!source)
            return NULL;
        remote->behind_agent = jt_target_of_source(source, settings);
        source->cancelled = deadline->cancelled;
    }
    JtDemand asked = *demand;
    asked.panes |= JT_PANE_BIT(0);
    g_autoptr(GPtrArray) snapshots = jt_target_sample(remote->behind_agent, &asked, now);
    const JtSnapshot *snapshot = snapshots->pdata[0];
    const JtTable *overview = snapshot->panes->pdata[0];
    if (snapshot->state == JT_TARGET_GONE)
        g_clear_pointer(&remote->behind_agent, jt_target_free);
    else if (overview->failed)
        return jt_fail_null(error, JT_ERROR_FAILED, "%s", overview->reason);
    return g_steal_pointer(&snapshots);
}

static GPtrArray *fetch(Remote *remote, const JtDemand *demand, JtMoment now, GError **error)
{
    JtDeadline deadline = jt_deadline(remote->target.settings->policy.timeout, &remote->target.cancelled);
    if (remote->agent)
        return sample_agent(remote, demand, now, &deadline, error);
    g_auto(JtHttpReply) reply = {0};
    GPtrArray *snapshots = jt_served_sample(&remote->served, demand, remote->last, &deadline, &reply, error);
    remote->speaks_jittop |=
        json_object_get(reply.json, "schema") || json_is_object(json_object_get(reply.json, "error"));
    if (snapshots) {
        remote->served.timeout = jt_json_get_number(reply.json, "timeout");
        run_thresholds(remote, snapshots);
    }
    if (remote->speaks_jittop || !reply.status || !find_agent(remote, &reply, &deadline, error))
        return snapshots;
    g_clear_error(error);
    return sample_agent(remote, demand, now, &deadline, error);
}

/* What was last known of a target, or nothing, with the reason on each pane. */
static JtSnapshot *without_news(const Remote *remote, const JtSnapshot *last, guint32 panes, gint64 time)
{
    if (last && last->state == JT_TARGET_GONE)
        return jt_snapshot_ref(last);
    const JtIdentity *identity = last ? &last->identity : &remote->identity;
    bool ended = last && jt_error_is(remote->failure, JT_ERROR_NOT_FOUND);
    JtSnapshot *snapshot = jt_snapshot_new(identity, ended ? JT_TARGET_GONE : JT_TARGET_LIVE, time);
    snapshot->closed = last && last->closed;
    const JtPlugin *const *plugins = remote->target.settings->plugins;
    for (int i = 0; plugins[i]; i++) {
        const JtTable *previous = jt_snapshot_pane(last, plugins[i]->schema);
        if (!previous && i > 0 && !(panes & JT_PANE_BIT(i)))
            continue;
        JtTable *pane = jt_table_new_without_data(plugins[i]->schema, previous, remote->failure->message);
        pane->failed = true;
        g_ptr_array_add(snapshot->panes, pane);
    }
    for (guint i = 0; last && i < last->alerts->len; i++)
        g_ptr_array_add(snapshot->alerts, jt_alert_copy(last->alerts->pdata[i]));
    jt_plugins_conclude(plugins, snapshot, JT_NOW);
    return snapshot;
}

/* NULL if it fails, or if it is too soon after a failure to try again. */
static GPtrArray *fetch_or_back_off(Remote *remote, const JtDemand *demand, JtMoment now)
{
    if (now.seconds < remote->retry_at)
        return NULL;
    g_clear_error(&remote->failure);
    GPtrArray *snapshots = fetch(remote, demand, now, &remote->failure);
    if (snapshots) {
        remote->back_off = 0;
        remote->retry_at = 0;
        return snapshots;
    }
    remote->back_off = CLAMP(2 * remote->back_off, 0.5, JT_LONGEST_BACK_OFF);
    remote->retry_at = jt_moment_now().seconds + remote->back_off * g_random_double_range(0.7, 1);
    return NULL;
}

static GPtrArray *sample(JtTarget *target, const JtDemand *demand, JtMoment now)
{
    Remote *remote = (Remote *)target;
    GPtrArray *snapshots = fetch_or_back_off(remote, demand, now);
    if (!snapshots) {
        snapshots = jt_snapshots_new();
        if (!remote->last) {
            g_ptr_array_add(snapshots, without_news(remote, NULL, demand->panes, now.time));
            return snapshots;
        }
        for (guint i = 0; i < remote->last->len; i++)
            g_ptr_array_add(snapshots, without_news(remote, remote->last->pdata[i], demand->panes, now.time));
    }
    g_clear_pointer(&remote->last, g_ptr_array_unref);
    remote->last = jt_snapshots_copy(snapshots);
    return snapshots;
}

/* The server keeps to its own options, and knows nothing of its client's. */
static bool check_policy(const JtSettings *settings, const JtRequest *request, GError **error)
{
    bool in_memory = jt_plugins_act_in_memory(settings->plugins, jt_request_action(request));
    if (in_memory && settings->policy.no_memory)
        return jt_fail(error, JT_ERROR_REFUSED, "the server would write into its memory, which --no-memory forbids");
    if (!in_memory && settings->policy.no_attach)
        return jt_fail(error, JT_ERROR_REFUSED, "a change would make the server attach, which --no-attach forbids");
    return true;
}

static bool act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Remote *remote = (Remote *)target;
    if (remote->failure)
        return jt_fail(error, remote->failure->code, "%s", remote->failure->message);
    if (remote->behind_agent) /* not by jt_target_act, which would tell on_change a second time */
        return remote->behind_agent->ops->act(remote->behind_agent, request, outcome, error);
    if (!check_policy(target->settings, request, error))
        return false;
    if (!jt_served_act(&remote->served, request, &target->cancelled, outcome, error))
        return false;
    if (request->mode == JT_FOR_REAL && jt_outcome_is_undone_on_exit(outcome)) {
        json_t *off = jt_request_new(jt_request_action(request), json_pack("{sb}", "on", false));
        jt_undo_log_add_switch(remote->on_exit, request, off);
    }
    return true;
}

/* The target may have been cancelled by now, so this waits without regard to that. */
static void send_undo(const JtRequest *undo, void *context)
{
    const Remote *remote = context;
    g_auto(JtOutcome) outcome = {0};
    g_autoptr(GError) error = NULL;
    if (jt_served_act(&remote->served, undo, NULL, &outcome, &error))
        return;
    if (jt_error_is(error, JT_ERROR_GONE) || jt_error_is(error, JT_ERROR_NOT_FOUND))
        return;
    jt_policy_notify(&remote->target.settings->policy, JT_NOTICE_LEFT_ON,
                     "cannot switch off %s through %s: %s.\n  The server tries again once no client is left",
                     jt_request_action(undo), remote->identity.name, error->message);
}

static void free_remote(JtTarget *target)
{
    Remote *remote = (Remote *)target;
    jt_undo_log_run(remote->on_exit, send_undo, remote);
    jt_undo_log_free(remote->on_exit);
    g_clear_pointer(&remote->behind_agent, jt_target_free);
    g_clear_pointer(&remote->last, g_ptr_array_unref);
    g_hash_table_unref(remote->alerters);
    g_clear_error(&remote->failure);
    jt_http_free(remote->served.http);
    jt_identity_clear(&remote->identity);
    g_free(remote);
}

JtTarget *jt_remote_target_new(const char *url, const JtAccess *access, const JtSettings *settings, GError **error)
{
    static const JtTargetOps ops = {.sample = sample, .act = act, .free = free_remote};
    JtHttp *http = jt_http_new(url, access, error);
    if (!http)
        return NULL;
    Remote *remote = g_new0(Remote, 1);
    const char *fragment = jt_http_fragment(http);
    const char *base = jt_http_base(http);
    char *name = g_strconcat(base, fragment ? "#" : NULL, fragment, NULL);
    remote->identity = (JtIdentity){.id = jt_identity_digest(name), .name = name, .address = g_strdup(name)};
    remote->target = (JtTarget){.ops = &ops, .settings = settings, .identity = &remote->identity};
    remote->on_exit = jt_undo_log_new(NULL);
    remote->alerters = new_alerters();
    bool direct = g_str_has_suffix(base, JT_SNAPSHOT_ROUTE) || g_str_has_suffix(base, ".json");
    remote->served = (JtServed){.http = http, .route = direct ? "" : JT_SNAPSHOT_ROUTE, .settings = settings};
    return &remote->target;
}
