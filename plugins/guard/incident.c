#include "plugins/guard/incident.h"

static const char *const deeds[JT_GUARD_EVENT_KINDS] = {
    [JT_GUARD_STOPPED] = "stopped",        [JT_GUARD_WOULD_STOP] = "would stop", [JT_GUARD_UNHEEDED] = "tried to stop",
    [JT_GUARD_FINISHED] = "tried to stop", [JT_GUARD_REFUSED] = "did not stop",
};

JtIncident *jt_incident_new(const JtCompile *compile)
{
    JtIncident *incident = g_new(JtIncident, 1);
    *incident = (JtIncident){.id = compile->id, .method = g_strdup(compile->method), .stage = JT_WATCHED};
    return incident;
}

void jt_incident_free(JtIncident *incident)
{
    g_free(incident->method);
    g_free(incident);
}

static char *describe_cause(const JtIncident *incident)
{
    JtFigure growth = jt_format(JT_BYTES, incident->growth);
    if (incident->cause == JT_BY_COMPILE_TIME)
        return g_strdup_printf("had used %s of CPU", jt_format(JT_SECONDS, incident->cpu).text);
    if (incident->cause == JT_BY_HEADROOM)
        return g_strdup_printf("had grown by %s and left the cgroup %s", growth.text,
                               jt_format(JT_BYTES, incident->headroom).text);
    return g_strdup_printf("had grown by %s", growth.text);
}

void jt_incident_tell(const JtIncident *incident, const JtGuardPlan *plan, const JtIdentity *target,
                      JtGuardEventKind kind, const char *rest)
{
    g_autofree char *cause = describe_cause(incident);
    g_autofree char *message =
        g_strdup_printf("%s the compile of %s, which %s%s", deeds[kind], incident->method, cause, rest);
    JtGuardEvent event = jt_guard_event(kind, target, message);
    event.method = incident->method;
    event.cause = incident->cause;
    event.growth = incident->growth;
    event.cpu = incident->cpu;
    event.headroom = incident->headroom;
    jt_guard_tell(plan, &event);
}
