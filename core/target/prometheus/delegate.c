#include "core/target/prometheus/delegate.h"

#include "core/target/prometheus/stale.h"
#include "core/target/served_service.h"

#define FIRST_RETRY_SECONDS 1
#define LONGEST_RETRY_SECONDS 15

/* While there is a thread, it has the service and all of this to itself. */
typedef struct {
    GThread *thread;
    JtDemand demand;
    JtSnapshot *snapshot;
    GError *error;
    double ended_at;
    atomic_bool is_done;
} Call;

struct JtDelegate {
    JtHttp *http;
    JtService *service;
    bool is_confirmed;      /* the server has a target with just that id. It goes with the service */
    atomic_bool is_leaving; /* ends a call */
    Call call;

    JtSnapshot *latest; /* NULL if the last try has failed, or there was none */
    GError *failure;
    double heard_at, retry_at; /* in a JtMoment's seconds */
    double back_off;
};

JtDelegate *jt_delegate_new(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled)
{
    JtDelegate *delegate = g_new0(JtDelegate, 1);
    delegate->http = http;
    delegate->service = jt_served_service_new(http, settings, cancelled);
    return delegate;
}

static JtSnapshot *fetch(const JtDelegate *delegate, const JtDemand *demand, const atomic_bool *cancelled,
                         GError **error)
{
    JtService *service = delegate->service;
    JtDeadline deadline = jt_deadline(service->settings->policy.timeout, cancelled);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) snapshots = service->ops->sample(service, demand, jt_moment_now(), &deadline, &cause);
    if (jt_error_is(cause, JT_ERROR_PERMISSION))
        return jt_fail_null(error, cause->code,
                            "%s. For this server that is a key of its [group], since the command line's go only to "
                            "Prometheus",
                            cause->message);
    if (!snapshots)
        return jt_fail_again_null(error, cause);
    const JtSnapshot *snapshot = jt_snapshots_find(snapshots, jt_http_fragment(delegate->http));
    if (!snapshot)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "%s serves no target with the id that Prometheus gives",
                            jt_http_host(delegate->http));
    return jt_snapshot_ref(snapshot);
}

/* The id is a label, and a server would also take it for a pid or a part of a name. So the first look attaches to
 * nothing, and only shows that it is an id. */
static bool confirm(JtDelegate *delegate, const atomic_bool *cancelled, GError **error)
{
    if (delegate->is_confirmed)
        return true;
    g_autoptr(JtSnapshot) snapshot = fetch(delegate, &(JtDemand){.panes = JT_PANE_BIT(0)}, cancelled, error);
    delegate->is_confirmed = snapshot != NULL;
    return delegate->is_confirmed;
}

static void *run_call(void *data)
{
    JtDelegate *delegate = data;
    Call *call = &delegate->call;
    if (confirm(delegate, &delegate->is_leaving, &call->error))
        call->snapshot = fetch(delegate, &call->demand, &delegate->is_leaving, &call->error);
    call->ended_at = jt_moment_now().seconds;
    call->is_done = true;
    return NULL;
}

static void begin_call(JtDelegate *delegate, const JtDemand *demand)
{
    delegate->call.demand = *demand;
    delegate->call.is_done = false;
    delegate->call.thread = g_thread_new("delegate", run_call, delegate);
}

/* Waits for the call under way, if any, and takes its result. */
static void end_call(JtDelegate *delegate)
{
    Call *call = &delegate->call;
    if (!call->thread)
        return;
    g_thread_join(g_steal_pointer(&call->thread));
    g_clear_pointer(&delegate->latest, jt_snapshot_unref);
    g_clear_error(&delegate->failure);
    delegate->latest = g_steal_pointer(&call->snapshot);
    delegate->failure = g_steal_pointer(&call->error);
    delegate->heard_at = call->ended_at;
    if (delegate->latest)
        delegate->back_off = 0;
    else
        delegate->back_off = CLAMP(2 * delegate->back_off, FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS);
    delegate->retry_at = delegate->heard_at + delegate->back_off;
}

/* The same, but only until a deadline. Returns whether no call is under way any more. */
static bool await_call(JtDelegate *delegate, const JtDeadline *deadline)
{
    while (delegate->call.thread && !delegate->call.is_done)
        if (!jt_deadline_pause(deadline))
            return false;
    end_call(delegate);
    return true;
}

void jt_delegate_free(JtDelegate *delegate)
{
    delegate->is_leaving = true;
    end_call(delegate);
    jt_service_free(delegate->service);
    jt_http_free(delegate->http);
    g_clear_pointer(&delegate->latest, jt_snapshot_unref);
    g_clear_error(&delegate->failure);
    g_free(delegate);
}

static JtSnapshot *latest_snapshot(const JtDelegate *delegate, GError **error)
{
    const char *host = jt_http_host(delegate->http);
    if (delegate->failure)
        return jt_fail_again_null(error, delegate->failure);
    if (!delegate->latest)
        return jt_fail_null(error, JT_ERROR_TIMEOUT, "%s has not answered yet", host);
    double silence = jt_moment_now().seconds - delegate->heard_at;
    if (silence <= 2 * delegate->service->settings->policy.interval + 1)
        return jt_snapshot_ref(delegate->latest);
    g_autofree char *reason =
        g_strdup_printf("%s last answered %s ago", host, jt_format(JT_SECONDS, floor(silence)).text);
    return jt_snapshot_new_stale(delegate->latest, reason, JT_GAP_NO_DATA);
}

JtSnapshot *jt_delegate_sample(JtDelegate *delegate, const JtDemand *demand, const JtDeadline *patience, GError **error)
{
    Call *call = &delegate->call;
    if (call->is_done)
        end_call(delegate);
    if (!call->thread && jt_moment_now().seconds >= delegate->retry_at)
        begin_call(delegate, demand);
    await_call(delegate, patience);
    return latest_snapshot(delegate, error);
}

bool jt_delegate_act(JtDelegate *delegate, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    JtService *service = delegate->service;
    JtDeadline deadline = jt_deadline(JT_DELEGATE_TIMEOUTS * service->settings->policy.timeout, service->cancelled);
    if (!await_call(delegate, &deadline))
        return jt_fail(error, JT_ERROR_TIMEOUT, "%s did not answer in time (--timeout)", jt_http_host(delegate->http));
    if (!confirm(delegate, service->cancelled, error) || !service->ops->act(service, request, outcome, error))
        return false;
    delegate->retry_at = 0;
    return true;
}

bool jt_delegate_is_failing(const JtDelegate *delegate)
{
    return delegate->failure != NULL;
}
