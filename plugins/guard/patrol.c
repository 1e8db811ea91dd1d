#include "plugins/guard/patrol.h"

#define MINUTE 60.0
#define RETRY_SECONDS 1.0
/* A dying JVM's compiles can seem to end a moment before it does. */
#define ACQUITTAL_SECONDS 0.3

struct JtPatrol {
    const JtGuardPlan *plan;
    const JtIdentity *target;
    JtSentry *sentry;
    JtScribe *scribe;
    GPtrArray *incidents;
    double stopped_at[JT_MOST_STOPS_A_MINUTE]; /* a ring */
    guint stops;
    double now, headroom; /* of this round */
};

JtPatrol *jt_patrol_new(const JtGuardPlan *plan, const JtIdentity *target, JtSentry *sentry, JtScribe *scribe)
{
    JtPatrol *patrol = g_new(JtPatrol, 1);
    *patrol = (JtPatrol){
        .plan = plan,
        .target = target,
        .sentry = sentry,
        .scribe = scribe,
        .incidents = g_ptr_array_new_with_free_func((GDestroyNotify)jt_incident_free),
    };
    return patrol;
}

void jt_patrol_free(JtPatrol *patrol)
{
    g_ptr_array_unref(patrol->incidents);
    g_free(patrol);
}

static JtIncident *find_incident(const JtPatrol *patrol, const JtCompile *compile)
{
    for (guint i = 0; i < patrol->incidents->len; i++) {
        JtIncident *incident = patrol->incidents->pdata[i];
        if (incident->id == compile->id)
            return incident;
    }
    return NULL;
}

static JtIncident *open_incident(JtPatrol *patrol, const JtCompile *compile)
{
    JtIncident *incident = find_incident(patrol, compile);
    if (!incident) {
        incident = jt_incident_new(compile);
        g_ptr_array_add(patrol->incidents, incident);
    }
    return incident;
}

static void move_to(const JtPatrol *patrol, JtIncident *incident, JtIncidentStage stage)
{
    incident->stage = stage;
    incident->staged_at = patrol->now;
}

static void tell(const JtPatrol *patrol, const JtIncident *incident, JtGuardEventKind kind, const char *rest)
{
    jt_incident_tell(incident, patrol->plan, patrol->target, kind, rest);
}

static double *oldest_stop(JtPatrol *patrol)
{
    return &patrol->stopped_at[patrol->stops % JT_MOST_STOPS_A_MINUTE];
}

static bool give_order(JtPatrol *patrol, const JtCompile *compile, GError **error)
{
    const JtSentryOps *ops = patrol->sentry->ops;
    if (!ops->may_stop(patrol->sentry, compile, patrol->plan->force, error))
        return false;
    if (patrol->stops >= JT_MOST_STOPS_A_MINUTE && patrol->now - *oldest_stop(patrol) < MINUTE)
        return jt_fail(error, JT_ERROR_REFUSED, "the guard has stopped %d in the last minute, and so only reports",
                       JT_MOST_STOPS_A_MINUTE);
    if (patrol->plan->mode == JT_FOR_REAL && !ops->stop(patrol->sentry, compile, patrol->plan->force, error))
        return false;
    *oldest_stop(patrol) = patrol->now;
    patrol->stops++;
    return true;
}

/* Whether it is time to try to stop a compile. `incident` may be NULL. */
static bool is_due(const JtPatrol *patrol, const JtIncident *incident)
{
    if (!incident || incident->stage == JT_WATCHED)
        return true;
    return incident->stage == JT_SPARED && patrol->now - incident->staged_at >= RETRY_SECONDS;
}

static void try_to_stop(JtPatrol *patrol, const JtCompile *compile, JtGuardCause cause)
{
    JtIncident *incident = open_incident(patrol, compile);
    if (!is_due(patrol, incident))
        return;
    incident->cause = cause;
    incident->growth = compile->growth;
    incident->cpu = compile->cpu;
    incident->headroom = patrol->headroom;

    g_autoptr(GError) obstacle = NULL;
    if (!give_order(patrol, compile, &obstacle)) {
        g_autofree char *rest = g_strconcat(": ", obstacle->message, NULL);
        if (incident->stage != JT_SPARED)
            tell(patrol, incident, JT_GUARD_REFUSED, rest);
        move_to(patrol, incident, JT_SPARED);
    } else if (patrol->plan->mode == JT_DRY_RUN) {
        tell(patrol, incident, JT_GUARD_WOULD_STOP, "");
        move_to(patrol, incident, JT_SETTLED);
    } else {
        move_to(patrol, incident, JT_TOLD);
    }
}

/* While one stop is under way, the next compile is stopped only once half the headroom has gone too. */
static void defend_headroom(JtPatrol *patrol, const GArray *running)
{
    const JtCompile *largest = NULL;
    double level = patrol->plan->levels.headroom;
    for (guint i = 0; i < running->len; i++) {
        const JtCompile *compile = &g_array_index(running, JtCompile, i);
        const JtIncident *incident = find_incident(patrol, compile);
        if (incident && incident->stage >= JT_TOLD)
            level = patrol->plan->levels.headroom / 2;
        if (is_due(patrol, incident) && compile->growth >= (largest ? largest->growth : JT_BLAMED_GROWTH))
            largest = compile;
    }
    if (largest && patrol->headroom < level)
        try_to_stop(patrol, largest, JT_BY_HEADROOM);
}

static void keep_track(JtPatrol *patrol, const JtCompile *compile)
{
    bool is_dangerous = jt_compile_is_dangerous(compile, patrol->headroom);
    JtIncident *incident = is_dangerous ? open_incident(patrol, compile) : find_incident(patrol, compile);
    if (!incident)
        return;
    incident->seen_at = patrol->now;
    incident->latest_growth = compile->growth;
    if (!incident->is_suspect)
        jt_scribe_note(patrol->scribe, JT_NOTE_SUSPECT, incident->method, compile->growth);
    incident->is_suspect = true;
}

static bool awaits_its_end(const JtIncident *incident)
{
    return incident->stage == JT_TOLD || incident->stage == JT_UNHEEDED;
}

static void follow(JtPatrol *patrol, JtIncident *incident)
{
    g_autoptr(GError) trouble = NULL;
    JtStopProgress progress = patrol->sentry->ops->follow(patrol->sentry, incident->id, &trouble);
    if (progress == JT_STOP_HEEDED) {
        jt_scribe_note(patrol->scribe, JT_NOTE_STOPPED, incident->method, incident->growth);
        tell(patrol, incident, JT_GUARD_STOPPED, "");
        move_to(patrol, incident, JT_SETTLED);
    } else if (progress == JT_STOP_OVERTAKEN) {
        tell(patrol, incident, JT_GUARD_FINISHED, ", but it finished first");
        move_to(patrol, incident, JT_SETTLED);
    } else if (incident->stage == JT_TOLD &&
               patrol->now - incident->staged_at >= patrol->plan->settings->policy.timeout) {
        g_autofree char *rest =
            g_strconcat(", but it goes on: ", trouble ? trouble->message : "it has not heeded the order yet", NULL);
        tell(patrol, incident, JT_GUARD_UNHEEDED, rest);
        move_to(patrol, incident, JT_UNHEEDED);
    }
}

/* A note is for a method, which two compiles can share. */
static void close_incident(JtPatrol *patrol, guint index)
{
    JtIncident *closed = g_ptr_array_steal_index(patrol->incidents, index);
    bool is_shared = false;
    for (guint i = 0; i < patrol->incidents->len; i++)
        is_shared |= g_str_equal(((const JtIncident *)patrol->incidents->pdata[i])->method, closed->method);
    if (!is_shared)
        jt_scribe_note(patrol->scribe, JT_NOTE_ACQUITTAL, closed->method, NAN);
    jt_incident_free(closed);
}

void jt_patrol_round(JtPatrol *patrol, const GArray *running, double headroom, double seconds)
{
    patrol->now = seconds;
    patrol->headroom = headroom;
    for (guint i = 0; i < running->len; i++) {
        const JtCompile *compile = &g_array_index(running, JtCompile, i);
        JtGuardCause cause = jt_levels_passed_by(&patrol->plan->levels, compile);
        if (cause != JT_NO_CAUSE)
            try_to_stop(patrol, compile, cause);
    }
    defend_headroom(patrol, running);
    for (guint i = 0; i < running->len; i++)
        keep_track(patrol, &g_array_index(running, JtCompile, i));

    for (guint i = patrol->incidents->len; i-- > 0;) {
        JtIncident *incident = patrol->incidents->pdata[i];
        if (awaits_its_end(incident))
            follow(patrol, incident);
        else if (seconds - incident->seen_at >= ACQUITTAL_SECONDS)
            close_incident(patrol, i);
    }
}

void jt_patrol_acquit_all(JtPatrol *patrol)
{
    for (guint i = patrol->incidents->len; i-- > 0;)
        if (!awaits_its_end(patrol->incidents->pdata[i]))
            close_incident(patrol, i);
}

bool jt_patrol_is_busy(const JtPatrol *patrol)
{
    return patrol->incidents->len > 0;
}

const JtIncident *jt_patrol_chief_suspect(const JtPatrol *patrol)
{
    const JtIncident *chief = NULL;
    for (guint i = 0; i < patrol->incidents->len; i++) {
        const JtIncident *incident = patrol->incidents->pdata[i];
        if (!chief || incident->latest_growth > chief->latest_growth)
            chief = incident;
    }
    return chief;
}
