#include "tui/cli/serve_guard.h"

#include "plugins/guard/book.h"
#include "plugins/guard/guard.h"
#include "plugins/guard/reporter.h"
#include "plugins/registry.h"

struct JtServeGuard {
    JtSettings *settings;
    JtGuardPlan plan;
    JtReporter *reporter;
    JtGuardBook *book;
    JtGuard *guard; /* NULL until it has started */
};

static void take_event(const JtGuardEvent *event, void *data)
{
    const JtServeGuard *guard = data;
    jt_guard_book_add(guard->book, event);
    JtGuardSink sink = jt_reporter_sink(guard->reporter);
    sink.take(event, sink.data);
}

JtServeGuard *jt_serve_guard_new(const JtGuardOptions *given, JtSettings *settings, GError **error)
{
    JtGuardPlan plan;
    if (!jt_guard_options_read(given, settings, &plan, error) || !jt_guard_check_plan(&plan, error))
        return NULL;
    JtReporter *reporter = jt_reporter_new(given->log, given->exec, error);
    if (!reporter)
        return NULL;
    JtServeGuard *guard = g_new(JtServeGuard, 1);
    plan.sink = (JtGuardSink){.take = take_event, .data = guard};
    *guard = (JtServeGuard){
        .settings = settings,
        .plan = plan,
        .reporter = reporter,
        .book = jt_guard_book_new(g_get_monotonic_time),
    };
    settings->guard_book = guard->book;
    return guard;
}

void jt_serve_guard_free(JtServeGuard *guard)
{
    g_clear_pointer(&guard->guard, jt_guard_free);
    jt_reporter_free(guard->reporter);
    guard->settings->guard_book = NULL;
    jt_guard_book_free(guard->book);
    g_free(guard);
}

bool jt_serve_guard_start(JtServeGuard *guard, JtFleetPlan *fleet, GError **error)
{
    g_autoptr(GPtrArray) jvms = g_ptr_array_new();
    for (guint i = 0; i < fleet->targets->len; i++) {
        JtTarget *target = fleet->targets->pdata[i];
        if (jt_guard_check_target(target, NULL))
            g_ptr_array_add(jvms, target);
    }
    if (!jvms->len && !fleet->followed->len && !fleet->everything)
        return jt_fail(
            error, JT_ERROR_USAGE,
            "--guard takes only HotSpot JVMs that run on this host, and no TARGET is one; name one, or add --all");
    JtGuardScope scope = {.targets = jvms, .followed = fleet->followed, .everything = fleet->everything};
    guard->guard = jt_guard_new(&guard->plan, scope, error);
    fleet->watched = jt_plugins_set(guard->settings->plugins, (const JtPlugin *const[]){&jt_guard_plugin, NULL});
    return guard->guard != NULL;
}
