/* jittop guard */
#include "plugins/guard/guard.h"
#include "core/os/sidecar.h"
#include "core/target/news.h"
#include "core/target/resolve.h"
#include "plugins/guard/reporter.h"
#include "tui/cli/guard_memory.h"
#include "tui/cli/guard_options.h"
#include "tui/cli/options.h"
#include "tui/cli/program.h"
#include "tui/process/signals.h"

static struct {
    JtGuardOptions guard;
    JtGuardMemoryOptions memory;
    char *duration;
} given;

static const GOptionEntry options[] = {
    JT_GUARD_OPTIONS(given.guard),
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "End after this long", "TIME"},
    JT_GUARD_MEMORY_OPTIONS(given.memory),
    {0},
};

typedef struct {
    JtGuardPlan plan;
    JtGuardScope scope;
    double seconds;
    int signals;
} Duty;

/* Fails if all its JVMs have ended, or have turned out to be closed, before it could watch any. */
static bool stand_guard(Duty duty, JtReporter *reporter, GError **error)
{
    duty.plan.sink = jt_reporter_sink(reporter);
    g_autoptr(JtGuard) guard = jt_guard_new(&duty.plan, duty.scope, error);
    if (!guard)
        return false;
    double end = jt_moment_now().seconds + duty.seconds;
    while (!jt_guard_is_done(guard)) {
        double left = end - jt_moment_now().seconds;
        if (left <= 0 || !jt_await_news(jt_guard_news(guard), duty.signals, left))
            return true;
    }
    return jt_guard_has_watched(guard) || jt_fail(error, JT_ERROR_FAILED, "no JVM was guarded");
}

static bool guard_targets(const JtApp *app, Duty duty, GError **error)
{
    if (!jt_guard_check_plan(&duty.plan, error))
        return false;
    g_autoptr(GPtrArray) followed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) targets = jt_targets_resolve_following(app->arguments, app->settings, followed, error);
    if (!targets)
        return false;
    for (guint i = 0; i < targets->len; i++)
        if (!jt_guard_check_target(targets->pdata[i], error))
            return false;
    g_auto(JtFd) signals = jt_signals_catch();
    g_autoptr(JtReporter) reporter = jt_reporter_new(given.guard.log, given.guard.exec, error);
    if (!reporter)
        return false;
    if (targets->len == 0)
        jt_say("guarding every JVM %s, as it comes", app->count ? "of that name" : "on this host");
    duty.scope = (JtGuardScope){.targets = targets, .followed = followed, .everything = app->count == 0};
    duty.signals = signals;
    return stand_guard(duty, reporter, error);
}

/* An outlet that cannot be opened is no reason to leave the program unguarded. */
static JtReporter *open_reporter_as_far_as_possible(void)
{
    g_autoptr(GError) cause = NULL;
    JtReporter *reporter = jt_reporter_new(given.guard.log, given.guard.exec, &cause);
    if (reporter)
        return reporter;
    jt_say("%s\n  The guard's events go to standard error only.", cause->message);
    return jt_reporter_new(NULL, NULL, NULL);
}

static bool guard_family(Duty duty, GError **error)
{
    g_auto(JtFd) signals = jt_signals_catch();
    g_autoptr(JtReporter) reporter = open_reporter_as_far_as_possible();
    duty.signals = signals;
    return stand_guard(duty, reporter, error);
}

static bool guard_program(JtApp *app, Duty duty, GError **error)
{
    if (app->count)
        return jt_fail(error, JT_ERROR_USAGE, "give TARGETs or a command after --, and not both");
    duty.scope = (JtGuardScope){.family = getpid()};
    g_autoptr(GError) cause = NULL;
    pid_t sidecar = jt_guard_check_plan(&duty.plan, &cause) ? jt_sidecar_fork(&cause) : -1;
    if (sidecar < 0)
        return jt_program_run_unguarded(app, cause);
    if (sidecar == 0)
        return guard_family(duty, error);
    jt_sidecar_let_trace(sidecar, app->program[0]);
    return jt_program_run(app);
}

static bool run(JtApp *app, GError **error)
{
    Duty duty = {.seconds = INFINITY};
    if (!jt_guard_options_read(&given.guard, app->settings, &duty.plan, error))
        return false;
    if (jt_guard_memory_is_asked(&given.memory))
        return jt_guard_memory_run(&given.memory, app, duty.plan.mode, error);
    if (!jt_parse_duration(given.duration, &duty.seconds, error))
        return false;
    return app->program ? guard_program(app, duty, error) : guard_targets(app, duty, error);
}

const JtCommand jt_guard_command = {
    .name = "guard",
    .usage = "[TARGET... | -- COMMAND...]",
    .summary = "Stop runaway compiles unattended, and keep them from coming back\n\n"
               "  jittop guard -- java -jar app.jar    runs the command, and guards its JVMs\n"
               "  jittop guard TARGET...               name:PART is followed across restarts\n"
               "  jittop guard                         every JVM on this host\n"
               "  jittop guard --list|--export [NAME]  the methods that it remembers; also --forget PATTERN [NAME]\n\n"
               "A stop can crash the JVM, though rarely. On JDKs where it often does, the guard only reports.",
    .options = options,
    .run = run,
    .takes_program = true,
};
