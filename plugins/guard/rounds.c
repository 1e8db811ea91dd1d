#include "plugins/guard/rounds.h"

#include "core/os/cgroup.h"
#include "core/runtime/look.h"

/* Seconds between two steps. A compile can grow by a gigabyte a second. */
#define WHILE_GROWING 0.01
#define WHILE_COMPILING 0.02
#define WHILE_IDLE 0.1
/* An idle JVM whose memory has not moved is looked at this often, for a compile that only takes time. */
#define WHILE_STEADY 3.0
#define FAST_PACE_GROWTH (16 << 20)

struct JtRounds {
    const JtGuardPlan *plan;
    const JtIdentity *target;
    JtProcess *process;
    JtSentry *sentry;
    JtScribe *scribe;
    JtPatrol *patrol;
    JtCgroup *cgroup; /* or NULL */
    JtCgroupKills kills;
    bool has_large_compile; /* at the last look */
    bool has_ended;
    double pause, looked_at;
};

static void announce(const JtRounds *rounds)
{
    const JtGuardPlan *plan = rounds->plan;
    g_autofree char *levels = jt_levels_describe(&plan->levels);
    g_autoptr(GString) message = g_string_new("guarding it");
    g_autoptr(GError) obstacle = NULL;
    const char *risk = NULL;
    bool may_stop = rounds->sentry->ops->may_stop_any(rounds->sentry, plan->force, &risk, &obstacle);
    if (!levels)
        g_string_append(message, ", with every level off");
    else if (!may_stop)
        g_string_append_printf(message,
                               ", but without --force it stops nothing: %s. It reports a compile at %s, and if that "
                               "gets the JVM killed, excludes it at the next start",
                               obstacle->message, levels);
    else if (plan->mode == JT_DRY_RUN)
        g_string_append_printf(message, " in a dry run: a compile is reported at %s", levels);
    else
        g_string_append_printf(message, ": a compile is stopped at %s. %s", levels, risk);
    JtGuardEvent event = jt_guard_event(JT_GUARD_GUARDING, rounds->target, message->str);
    jt_guard_tell(plan, &event);
}

/* A process can be moved to another cgroup at any time. */
static void locate_cgroup(JtRounds *rounds)
{
    JtCgroup *cgroup = jt_cgroup_of(rounds->process);
    if (!cgroup)
        return;
    g_clear_pointer(&rounds->cgroup, jt_cgroup_free);
    rounds->cgroup = cgroup;
    rounds->kills = jt_cgroup_kills(cgroup);
}

JtRounds *jt_rounds_begin(const JtGuardPlan *plan, const JtSource *source, const JtApplication *application,
                          JtSentry *sentry)
{
    JtRounds *rounds = g_new(JtRounds, 1);
    *rounds = (JtRounds){
        .plan = plan,
        .target = &source->identity,
        .process = source->process,
        .sentry = sentry,
        .scribe = jt_scribe_new(plan, &source->identity, application, source->process),
        .kills = jt_cgroup_kills(NULL),
    };
    rounds->patrol = jt_patrol_new(plan, rounds->target, sentry, rounds->scribe);
    locate_cgroup(rounds);
    announce(rounds);
    return rounds;
}

static void append_suspect(GString *message, const JtIncident *suspect, JtRequestMode mode)
{
    g_string_append_printf(message, ". The compile of %s had grown by %s", suspect->method,
                           jt_format(JT_BYTES, suspect->latest_growth).text);
    if (mode == JT_DRY_RUN)
        return;
    if (suspect->stage >= JT_TOLD)
        g_string_append(message, ", and had just been told to stop, which can crash a JVM");
    g_string_append(message, ". That method is excluded at the next start");
}

static void tell_ending(JtRounds *rounds)
{
    bool is_oom_kill = jt_cgroup_has_killed(rounds->kills, jt_cgroup_kills(rounds->cgroup));
    if (rounds->sentry->ops->has_cleaned_up(rounds->sentry))
        jt_patrol_acquit_all(rounds->patrol);
    const JtIncident *suspect = jt_patrol_chief_suspect(rounds->patrol);
    g_autoptr(GString) message = g_string_new("it has ended");
    if (is_oom_kill)
        g_string_append(message, ", and its cgroup has counted an OOM kill");
    if (suspect)
        append_suspect(message, suspect, rounds->plan->mode);
    JtGuardEvent event = jt_guard_event(JT_GUARD_ENDED, rounds->target, message->str);
    if (suspect) {
        event.method = suspect->method;
        event.growth = suspect->latest_growth;
    }
    jt_guard_tell(rounds->plan, &event);
}

static double most_growth(const GArray *running)
{
    double most = 0;
    for (guint i = 0; i < running->len; i++)
        most = fmax(most, g_array_index(running, JtCompile, i).growth);
    return most;
}

/* It is read only while a compile could be blamed for it. */
static double read_headroom(JtRounds *rounds, double growth)
{
    bool had_large_compile = rounds->has_large_compile;
    rounds->has_large_compile = growth >= JT_BLAMED_GROWTH;
    if (!rounds->has_large_compile)
        return NAN;
    if (!had_large_compile)
        locate_cgroup(rounds);
    return jt_cgroup_memory(rounds->cgroup).headroom;
}

static bool is_worth_a_look(const JtRounds *rounds, double now)
{
    bool has_stirred = rounds->sentry->ops->has_stirred(rounds->sentry);
    double longest_gap = fmin(WHILE_STEADY, rounds->plan->levels.compile_time / 10);
    return has_stirred || rounds->pause < WHILE_IDLE || now - rounds->looked_at >= longest_gap;
}

static double await_ending(JtRounds *rounds)
{
    g_autoptr(GError) cause = NULL;
    jt_process_refresh(rounds->process, &cause);
    rounds->has_ended = jt_error_is(cause, JT_ERROR_GONE);
    if (!rounds->has_ended)
        return WHILE_COMPILING;
    tell_ending(rounds);
    return NAN;
}

static double look_and_act(JtRounds *rounds, double now)
{
    const GArray *running = rounds->sentry->ops->look(rounds->sentry);
    if (!running)
        return await_ending(rounds);
    double growth = most_growth(running);
    jt_patrol_round(rounds->patrol, running, read_headroom(rounds, growth), now);
    if (growth >= FAST_PACE_GROWTH)
        return WHILE_GROWING;
    return running->len > 0 || jt_patrol_is_busy(rounds->patrol) ? WHILE_COMPILING : WHILE_IDLE;
}

double jt_rounds_step(JtRounds *rounds)
{
    double now = jt_moment_now().seconds;
    if (is_worth_a_look(rounds, now)) {
        rounds->looked_at = now;
        rounds->pause = look_and_act(rounds, now);
    }
    return rounds->pause;
}

void jt_rounds_free(JtRounds *rounds)
{
    /* A service manager ends the guard as soon as the JVM has died. */
    if (!rounds->has_ended)
        await_ending(rounds);
    if (!rounds->has_ended)
        jt_patrol_acquit_all(rounds->patrol);
    jt_patrol_free(rounds->patrol);
    jt_scribe_free(rounds->scribe);
    g_clear_pointer(&rounds->cgroup, jt_cgroup_free);
    g_free(rounds);
}
