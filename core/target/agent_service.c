#include "core/target/agent_service.h"

#include <math.h>

#define LONGEST_REST 15

typedef struct {
    JtService service;
    const JtAgent *agent;
    char *route;
    JtTarget *target; /* NULL from the end of one process until the next has answered */
    JtSource *source; /* that target's */
    double asked_at;  /* for the reply that the source was opened with, until it has been looked at; or 0 */
    JtDemand met;     /* by the latest look */
    double took;      /* the seconds of that look */
    double rest_until;
} Behind;

static void set_source(Behind *behind, JtSource *source)
{
    g_clear_pointer(&behind->target, jt_target_free);
    behind->source = source;
    if (!source)
        return;
    behind->target = jt_target_of_source(source, behind->service.settings);
    source->cancelled = behind->service.cancelled;
}

static bool reopen(Behind *behind, const JtDeadline *deadline, GError **error)
{
    JtAgentPlace place = {
        .http = behind->service.http,
        .route = behind->route,
        .policy = &behind->service.settings->policy,
        .deadline = deadline,
    };
    set_source(behind, behind->agent->open(&place, error));
    return behind->target != NULL;
}

/* When the agent is asked, which is what rates go by. A user who has turned to another pane does not wait. */
static JtMoment await_turn(Behind *behind, const JtDemand *demand, JtMoment now)
{
    if (behind->asked_at > 0) {
        now.seconds = behind->asked_at;
        behind->asked_at = 0;
        return now;
    }
    if (now.seconds >= behind->rest_until || !jt_demand_covers(&behind->met, demand))
        return now;
    JtDeadline end = jt_deadline(behind->rest_until - now.seconds, behind->service.cancelled);
    while (jt_deadline_pause(&end))
        continue;
    return jt_moment_now();
}

/* One slow look, such as the first or one in a pause of the collector, earns no rest. */
static void plan_rest(Behind *behind, const JtDemand *demand, JtMoment began)
{
    double ended = jt_moment_now().seconds;
    double took = ended - began.seconds;
    behind->rest_until = ended + fmin(behind->agent->rest * fmin(took, behind->took), LONGEST_REST);
    behind->took = took;
    behind->met = *demand;
}

static bool has_ended(const GPtrArray *snapshots)
{
    const JtSnapshot *snapshot = snapshots->pdata[0];
    return snapshot->state == JT_TARGET_GONE;
}

static GPtrArray *look(Behind *behind, const JtDemand *demand, JtMoment now)
{
    GPtrArray *snapshots = jt_target_sample(behind->target, demand, now);
    if (!has_ended(snapshots))
        return snapshots;
    set_source(behind, behind->agent->take_successor ? behind->agent->take_successor(behind->source) : NULL);
    if (!behind->target)
        return snapshots;
    g_ptr_array_unref(snapshots);
    return jt_target_sample(behind->target, demand, now);
}

static GPtrArray *sample(JtService *service, const JtDemand *demand, JtMoment now, const JtDeadline *deadline,
                         GError **error)
{
    Behind *behind = (Behind *)service;
    if (!behind->target && !reopen(behind, deadline, error))
        return NULL;
    JtDemand asked = *demand;
    asked.panes |= JT_PANE_BIT(0);
    now = await_turn(behind, &asked, now);
    g_autoptr(GPtrArray) snapshots = look(behind, &asked, now);
    plan_rest(behind, &asked, now);
    const JtSnapshot *snapshot = snapshots->pdata[0];
    const JtTable *targets = snapshot->panes->pdata[0];
    if (targets->failed && !has_ended(snapshots))
        return jt_fail_null(error, JT_ERROR_FAILED, "%s", targets->reason);
    return g_steal_pointer(&snapshots);
}

static bool act(JtService *service, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    const Behind *behind = (Behind *)service;
    if (behind->agent->refusal)
        return jt_fail(error, JT_ERROR_REFUSED, "%s", behind->agent->refusal);
    if (!behind->target)
        return jt_fail(error, JT_ERROR_GONE, "the process at %s has ended", jt_http_base(service->http));
    /* Not by jt_target_act, which would tell on_change a second time. */
    return behind->target->ops->act(behind->target, request, outcome, error);
}

static void free_behind(JtService *service)
{
    Behind *behind = (Behind *)service;
    set_source(behind, NULL);
    g_free(behind->route);
    g_free(behind);
}

JtService *jt_agent_service_open(const JtAgent *agent, const JtAgentPlace *place, const JtSettings *settings,
                                 GError **error)
{
    static const JtServiceOps ops = {.sample = sample, .act = act, .free = free_behind};
    JtSource *source = agent->open(place, error);
    if (!source)
        return NULL;
    Behind *behind = g_new(Behind, 1);
    *behind = (Behind){
        .service = {.ops = &ops, .http = place->http, .settings = settings, .cancelled = place->deadline->cancelled},
        .agent = agent,
        .route = g_strdup(place->route),
    };
    if (place->reply && !agent->greeting)
        behind->asked_at = (double)place->reply->asked_at / G_USEC_PER_SEC;
    set_source(behind, source);
    return &behind->service;
}
