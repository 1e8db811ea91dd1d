#include "core/target/remote.h"

#include "core/target/finder.h"

typedef struct {
    JtTarget target;
    JtIdentity identity; /* stands in until the server has named its targets */
    JtHttp *http;
    JtService *service;        /* NULL until it is known what answers */
    GPtrArray *last;           /* the latest snapshots, or NULL */
    GError *failure;           /* of the latest try */
    double back_off, retry_at; /* seconds */
} Remote;

static GPtrArray *fetch(Remote *remote, const JtDemand *demand, JtMoment now, GError **error)
{
    const JtTarget *target = &remote->target;
    if (!remote->service) {
        JtFinding finding = jt_find_service(remote->http, target->settings, &target->cancelled, demand, error);
        remote->service = finding.service;
        return finding.snapshots;
    }
    JtDeadline deadline = jt_deadline(target->settings->policy.timeout, &target->cancelled);
    return remote->service->ops->sample(remote->service, demand, now, &deadline, error);
}

static bool tells_of_failure(const JtSnapshot *snapshot, const GError *failure)
{
    const JtTable *first = snapshot->panes->len ? snapshot->panes->pdata[0] : NULL;
    return first && first->failed && g_strcmp0(first->reason, failure->message) == 0;
}

/* What was last known of a target, or nothing, with the reason on each pane. */
static JtSnapshot *without_news(const Remote *remote, const JtSnapshot *last, guint32 panes, gint64 time)
{
    if (last && last->state == JT_TARGET_GONE)
        return jt_snapshot_ref(last);
    /* A fleet has thousands of closed ones, so they get no new panes, and are not made anew for the same reason. */
    bool closed = last && last->closed;
    if (closed && tells_of_failure(last, remote->failure))
        return jt_snapshot_ref(last);
    const JtIdentity *identity = last ? &last->identity : &remote->identity;
    bool ended = last && jt_error_is(remote->failure, JT_ERROR_NOT_FOUND);
    JtSnapshot *snapshot = jt_snapshot_new(identity, ended ? JT_TARGET_GONE : JT_TARGET_LIVE, time);
    snapshot->closed = closed;
    const JtPlugin *const *plugins = remote->target.settings->plugins;
    for (int i = 0; plugins[i]; i++) {
        const JtTable *previous = jt_snapshot_pane(last, plugins[i]->schema);
        if (!previous && i > 0 && (closed || !(panes & JT_PANE_BIT(i))))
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

static bool act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Remote *remote = (Remote *)target;
    if (!remote->last)
        g_ptr_array_unref(sample(target, &(JtDemand){.panes = JT_PANE_BIT(0)}, jt_moment_now()));
    if (remote->failure)
        return jt_fail_again(error, remote->failure);
    return remote->service->ops->act(remote->service, request, outcome, error);
}

static void free_remote(JtTarget *target)
{
    Remote *remote = (Remote *)target;
    g_clear_pointer(&remote->service, jt_service_free);
    g_clear_pointer(&remote->last, g_ptr_array_unref);
    g_clear_error(&remote->failure);
    jt_http_free(remote->http);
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
    char *name = g_strconcat(jt_http_base(http), fragment ? "#" : NULL, fragment, NULL);
    const char *query = strchr(jt_http_typed_route(http), '?');
    g_autofree char *unique = g_strconcat(name, query, NULL);
    remote->identity = (JtIdentity){.id = jt_identity_digest(unique), .name = name, .address = g_strdup(name)};
    remote->target = (JtTarget){.ops = &ops, .settings = settings, .identity = &remote->identity};
    remote->http = http;
    return &remote->target;
}
