#include "plugins/guard/rounds.h"

#include "core/os/ending.h"
#include "core/os/oom_watch.h"
#include "core/runtime/look.h"

/* Seconds between two steps. A compile can grow by a gigabyte a second. */
#define WHILE_GROWING 0.01
#define WHILE_COMPILING 0.02
#define WHILE_IDLE 0.1
/* An idle JVM whose memory has not moved is looked at this often, for a compile that only takes time. */
#define WHILE_STEADY 10.0
/* A JVM can end, or exec another program, in a process that lives on. */
#define LONGEST_BLINDNESS 30.0
#define FAST_PACE_GROWTH (16 << 20)

struct JtRounds {
    const JtGuardPlan *plan;
    const JtIdentity *target;
    JtProcess *process;
    JtSentry *sentry;
    JtScribe *scribe;
    JtPatrol *patrol;
    JtCgroup *cgroup; /* or NULL */
    JtOomWatch oom_watch;
    bool has_large_compile; /* at the last look */
    int ending_watch;
    bool is_over;
    double pause, looked_at, seen_at;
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
    rounds->oom_watch = jt_oom_watch_start(cgroup, jt_moment_now().seconds);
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
        .oom_watch = jt_oom_watch_start(NULL, 0),
        .ending_watch = jt_ending_watch(source->process),
        .seen_at = jt_moment_now().seconds,
    };
    rounds->patrol = jt_patrol_new(plan, rounds->target, sentry, rounds->scribe);
    locate_cgroup(rounds);
    announce(rounds);
    return rounds;
}

static void append_suspect(const JtRounds *rounds, GString *message, const JtIncident *suspect)
{
    g_string_append_printf(message, ". The compile of %s had grown by %s", suspect->method,
                           jt_format(JT_BYTES, suspect->latest_growth).text);
    if (rounds->plan->mode == JT_DRY_RUN)
        return;
    if (suspect->stage >= JT_TOLD)
        g_string_append(message, ", and had just been told to stop, which can crash a JVM");
    if (!jt_scribe_has_failed(rounds->scribe))
        g_string_append(message, ". That method is to be excluded at the next start");
}

static void tell_ending(JtRounds *rounds, JtEnding ending)
{
    static const char *const words[] = {
        [JT_ENDING_UNKNOWN] = "it has ended",
        [JT_ENDING_ORDERLY] = "it has ended",
        [JT_ENDING_KILLED] = "it was killed",
        [JT_ENDING_FAILED] = "it has crashed or failed",
    };
    rounds->is_over = true;
    if (ending == JT_ENDING_ORDERLY)
        jt_patrol_acquit_all(rounds->patrol);
    const JtIncident *suspect = jt_patrol_chief_suspect(rounds->patrol);
    g_autoptr(GString) message = g_string_new(words[ending]);
    JtOomAnswer answer = jt_oom_watch_ask(&rounds->oom_watch, rounds->cgroup, jt_moment_now().seconds);
    if (ending != JT_ENDING_ORDERLY && answer == JT_OOM_KILLED)
        g_string_append(message, ", and its cgroup has counted an OOM kill");
    if (suspect)
        append_suspect(rounds, message, suspect);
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

static void notice_ending(JtRounds *rounds)
{
    g_autoptr(GError) cause = NULL;
    if (!jt_process_refresh(rounds->process, &cause) && jt_error_is(cause, JT_ERROR_GONE))
        tell_ending(rounds, jt_ending_read(rounds->process, rounds->ending_watch));
}

static double await_ending(JtRounds *rounds, double now)
{
    notice_ending(rounds);
    if (!rounds->is_over && now - rounds->seen_at > LONGEST_BLINDNESS)
        tell_ending(rounds, JT_ENDING_ORDERLY);
    return rounds->is_over ? NAN : WHILE_GROWING;
}

static double look_and_act(JtRounds *rounds, double now)
{
    const GArray *running = rounds->sentry->ops->look(rounds->sentry);
    if (!running)
        return await_ending(rounds, now);
    rounds->seen_at = now;
    jt_oom_watch_follow(&rounds->oom_watch, rounds->cgroup, now);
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
    if (!rounds->is_over)
        notice_ending(rounds);
    if (!rounds->is_over)
        jt_patrol_acquit_all(rounds->patrol);
    jt_patrol_free(rounds->patrol);
    jt_scribe_free(rounds->scribe);
    g_clear_pointer(&rounds->cgroup, jt_cgroup_free);
    jt_close(&rounds->ending_watch);
    g_free(rounds);
}
