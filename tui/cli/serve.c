/* jittop serve */
#include "core/serve/metrics.h"
#include "core/serve/server.h"
#include "core/target/news.h"
#include "core/target/resolve.h"
#include "plugins/guard/book_metrics.h"
#include "tui/cli/options.h"
#include "tui/cli/serve_guard.h"
#include "tui/process/signals.h"

static struct {
    char *listen, *read_token_file, *certificate, *key, *record, *max_size;
    gboolean allow_changes, allow_plain_http, all, guard;
    int metrics_top;
    JtGuardOptions guarding;
} given = {.metrics_top = JT_METRICS_TOP};

static const GOptionEntry options[] = {
    {"listen", 0, 0, G_OPTION_ARG_FILENAME, &given.listen, "Where to listen (" JT_DEFAULT_LISTEN ")", "HOST:PORT"},
    {"read-token-file", 0, 0, G_OPTION_ARG_FILENAME, &given.read_token_file, "A second token, which can only read",
     "FILE"},
    {"allow-changes", 0, 0, G_OPTION_ARG_NONE, &given.allow_changes, "Let the main token change targets", NULL},
    {"cert", 0, 0, G_OPTION_ARG_FILENAME, &given.certificate, "Speak TLS with this PEM certificate", "FILE"},
    {"key", 0, 0, G_OPTION_ARG_FILENAME, &given.key, "Its private key", "FILE"},
    {"allow-plain-http", 0, 0, G_OPTION_ARG_NONE, &given.allow_plain_http, "Go without TLS off loopback", NULL},
    {"all", 0, 0, G_OPTION_ARG_NONE, &given.all, "Beside the TARGETs, list all others on this host", NULL},
    {"record", 0, 0, G_OPTION_ARG_FILENAME, &given.record, "Also record the open targets in this file", "FILE"},
    JT_MAX_SIZE_OPTION(&given.max_size),
    {"metrics-top", 0, 0, G_OPTION_ARG_INT, &given.metrics_top, "Methods of each pane in /metrics (20)", "N"},
    {"guard", 0, 0, G_OPTION_ARG_NONE, &given.guard,
     "Also guard the JVMs, as `jittop guard` does, with these options:", NULL},
    JT_GUARD_OPTIONS(given.guarding),
    {0},
};

static void log_line(const char *line)
{
    jt_say("%s", line);
}

/* Returns the path of the main token. Here --token-file is the server's own, so it is taken out of what goes to URLs.
 */
static char *load_tokens(JtApp *app, JtTokens *tokens, GError **error)
{
    g_autofree char *path = NULL;
    if (app->token_given)
        path = g_steal_pointer(&app->settings->access.token_file);
    else
        path = jt_token_file_default(error);
    if (!path || !jt_tokens_load(tokens, JT_OPERATOR, path, error))
        return NULL;
    if (given.read_token_file && !jt_tokens_load(tokens, JT_VIEWER, given.read_token_file, error))
        return NULL;
    return g_steal_pointer(&path);
}

static const char *describe_access(void)
{
    if (given.allow_changes)
        return "and taking changes";
    return given.guard ? "read-only for clients" : "read-only";
}

/* Only its answer tells that a URL is a Prometheus. Other targets go on being served, and guarded. */
static bool check_no_prometheus(JtHub *hub, bool *has_said, GError **error)
{
    static const char why[] = "it would scrape its own data back. Give its URL to `jittop` or `jittop check` instead";
    JtPrometheusShare share = jt_hub_prometheus_share(hub);
    if (share == JT_ONLY_PROMETHEUS)
        return jt_fail(error, JT_ERROR_REFUSED, "cannot serve the JVMs of a Prometheus, since %s", why);
    if (share == JT_SOME_PROMETHEUS && !*has_said) {
        jt_say("one URL is a Prometheus, whose JVMs are left out, since %s", why);
        *has_said = true;
    }
    return true;
}

/* Takes over the server and the fleet, and runs them until a signal comes. */
static bool serve(JtServer *taken, JtRoutes *routes, JtFleet *fleet, const char *token_file, int signals,
                  GError **error)
{
    g_autoptr(JtHub) hub = jt_hub_new(fleet, routes->log);
    routes->hub = hub;
    g_autoptr(JtServer) server = taken; /* it must stop before the hub does */
    if (!jt_server_start(server, routes, error))
        return false;
    jt_say("serving on %s, %s\n  The token is in %s", jt_server_url(server), describe_access(), token_file);
    const GError *failure = NULL;
    bool has_refused = false;
    do {
        jt_hub_update(hub);
        if (!check_no_prometheus(hub, &has_refused, error))
            return false;
        jt_server_tidy(server);
        if (!failure && fleet->plan.recorder && (failure = jt_recorder_failure(fleet->plan.recorder)))
            jt_say("the recording has stopped: %s", failure->message);
    } while (jt_await_news(fleet->wake, signals, 1));
    if (fleet->plan.recorder)
        jt_say_lost_samples(jt_recorder_lost(fleet->plan.recorder));
    return true;
}

static bool check_options(const JtApp *app, GError **error)
{
    if (given.metrics_top < 1 || given.metrics_top > 1000)
        return jt_fail(error, JT_ERROR_USAGE, "--metrics-top takes 1 to 1000");
    if (given.max_size && !given.record)
        return jt_fail(error, JT_ERROR_USAGE, "--max-size goes with --record");
    if (given.allow_changes && app->settings->policy.readonly)
        return jt_fail(error, JT_ERROR_USAGE, "--allow-changes contradicts readonly");
    const char *guard_option = jt_guard_options_any(&given.guarding);
    if (guard_option && !given.guard)
        return jt_fail(error, JT_ERROR_USAGE, "%s goes with --guard", guard_option);
    return true;
}

static bool run(JtApp *app, GError **error)
{
    if (!check_options(app, error))
        return false;
    g_autoptr(GPtrArray) followed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(JtServeGuard) guard = NULL;
    if (given.guard && !(guard = jt_serve_guard_new(&given.guarding, app->settings, error)))
        return false;
    JtRoutes routes = {
        .settings = app->settings,
        .allow_changes = given.allow_changes,
        .metrics_top = given.metrics_top,
        .log = log_line,
        .append_metrics = guard ? jt_guard_append_metrics : NULL,
    };
    JtListening listening = {
        .address = given.listen ? given.listen : JT_DEFAULT_LISTEN,
        .certificate = given.certificate,
        .key = given.key,
        .plain_anywhere = given.allow_plain_http,
    };
    g_autoptr(JtServer) server = jt_server_new(&listening, error);
    if (!server)
        return false;
    g_autofree char *token_file = load_tokens(app, &routes.tokens, error);
    if (!token_file)
        return false;
    g_autoptr(GPtrArray) targets = jt_targets_resolve_following(app->arguments, app->settings, followed, error);
    if (!targets)
        return false;
    g_auto(JtFd) signals = jt_signals_catch();
    g_autoptr(JtRecorder) recorder = NULL;
    if (given.record && !(recorder = jt_recorder_from_options(given.record, given.max_size, app->settings, error)))
        return false;
    JtFleetPlan plan = {
        .targets = targets,
        .everything = given.all || !app->count,
        .followed = followed,
        .recorder = recorder,
    };
    if (guard && !jt_serve_guard_start(guard, &plan, error))
        return false;
    JtFleet *fleet = jt_fleet_new(app->settings, plan);
    return serve(g_steal_pointer(&server), &routes, fleet, token_file, signals, error);
}

const JtCommand jt_serve_command = {
    .name = "serve",
    .usage = "[TARGET...]",
    .summary = "Offer targets over HTTP, to other consoles and to Prometheus\n\n"
               "With no TARGET it lists all on this host, and attaches to those that a client opens.\n"
               "With --guard it guards every JVM that it lists, whether or not a client has opened it.\n"
               "Every route needs the token of --token-file; without that option jittop makes one.",
    .options = options,
    .run = run,
};
