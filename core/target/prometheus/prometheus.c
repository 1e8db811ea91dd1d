#include "core/target/prometheus/prometheus.h"

#include "core/target/prometheus/roster.h"

typedef struct {
    JtService service;
    JtPrometheus prometheus;
    JtRoster *roster;
} Fleet;

static GPtrArray *sample(JtService *service, G_GNUC_UNUSED const JtDemand *demand, JtMoment now,
                         const JtDeadline *deadline, GError **error)
{
    Fleet *fleet = (Fleet *)service;
    if (!jt_roster_refresh(fleet->roster, now, deadline, error))
        return NULL;
    const GPtrArray *jvms = jt_roster_jvms(fleet->roster);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < jvms->len; i++)
        g_ptr_array_add(snapshots, jt_snapshot_ref(((const JtListedJvm *)jvms->pdata[i])->snapshot));
    return snapshots;
}

static bool act(G_GNUC_UNUSED JtService *service, G_GNUC_UNUSED const JtRequest *request,
                G_GNUC_UNUSED JtOutcome *outcome, GError **error)
{
    return jt_fail(error, JT_ERROR_REFUSED, "Prometheus takes no change; name the JVM's own `jittop serve`");
}

static void free_fleet(JtService *service)
{
    Fleet *fleet = (Fleet *)service;
    g_clear_pointer(&fleet->roster, jt_roster_free);
    g_free((char *)fleet->prometheus.route);
    g_free(fleet);
}

JtService *jt_prometheus_service_new(JtHttp *http, const char *route, const JtSettings *settings,
                                     const atomic_bool *cancelled, GError **error)
{
    static const JtServiceOps ops = {.sample = sample, .act = act, .free = free_fleet};
    Fleet *fleet = g_new0(Fleet, 1);
    fleet->service = (JtService){.ops = &ops, .http = http, .settings = settings, .cancelled = cancelled};
    fleet->prometheus = (JtPrometheus){.http = http, .route = g_strdup(route)};
    fleet->roster = jt_roster_new(&fleet->prometheus, settings, error);
    if (!fleet->roster) {
        free_fleet(&fleet->service);
        return NULL;
    }
    return &fleet->service;
}
