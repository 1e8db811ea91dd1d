#include "core/serve/routes.h"

#include "core/model/json.h"
#include "core/serve/metrics.h"
#include "core/serve/parameters.h"
#include "core/target/served.h"

#include <string.h>

static JtResponse respond_json(unsigned status, json_t *taken)
{
    g_autoptr(json_t) document = taken;
    g_autofree char *line = jt_json_line(document);
    GString *body = g_string_append_c(g_string_new(line), '\n');
    return (JtResponse){.status = status, .type = "application/json", .body = body};
}

static JtResponse refuse(unsigned status, const char *code, const char *message, json_t *offer)
{
    return respond_json(
        status, json_pack("{s{ss so sO*}}", "error", "code", code, "message", jt_json_text(message), "offer", offer));
}

static unsigned status_of(const GError *error)
{
    if (jt_error_is(error, JT_ERROR_USAGE))
        return 400;
    if (jt_error_is(error, JT_ERROR_NOT_FOUND))
        return 404;
    return 409;
}

static JtResponse refuse_error(const GError *error, json_t *offer)
{
    JtErrorCode code = error->domain == JT_ERROR ? error->code : JT_ERROR_FAILED;
    return refuse(status_of(error), jt_error_code_name(code), error->message, offer);
}

static json_t *snapshot_document(const JtRoutes *routes, const JtCall *call, GError **error)
{
    g_auto(JtParameters) parameters = {0};
    if (!jt_parameters_read(&parameters, call->query, error))
        return NULL;
    JtWish wish = {
        .selectors = (char **)parameters.targets->pdata,
        .opens = parameters.attach,
        .detail = parameters.selection.detail == JT_EVERY_ROW,
    };
    JtUnknownPane unknown = parameters.lenient ? JT_UNKNOWN_PANE_IS_SKIPPED : JT_UNKNOWN_PANE_FAILS;
    g_autoptr(GPtrArray) schemas =
        jt_plugins_choose(routes->settings->plugins, (char **)parameters.panes->pdata, unknown, &wish.panes, error);
    if (!schemas || !jt_query_check(&parameters.selection.query, schemas, error))
        return NULL;
    parameters.selection.schemas = schemas;
    g_autoptr(GPtrArray) snapshots = jt_hub_read(routes->hub, &wish, error);
    if (!snapshots)
        return NULL;
    return jt_json_document(snapshots, g_get_real_time(), &parameters.selection);
}

static JtResponse get_snapshot(const JtRoutes *routes, const JtCall *call)
{
    g_autoptr(GError) error = NULL;
    json_t *document = snapshot_document(routes, call, &error);
    if (!document)
        return refuse_error(error, NULL);
    json_object_set_new(document, "timeout", jt_json_number(routes->settings->policy.timeout));
    return respond_json(200, document);
}

static JtResponse get_metrics(const JtRoutes *routes, G_GNUC_UNUSED const JtCall *call)
{
    g_autoptr(GPtrArray) snapshots = jt_hub_read(routes->hub, &(JtWish){.scrapes = true}, NULL);
    GString *body = jt_metrics_format(snapshots, routes->settings->plugins, routes->metrics_top);
    if (routes->append_metrics)
        routes->append_metrics(routes->settings, body);
    return (JtResponse){.status = 200, .type = "text/plain; version=0.0.4; charset=utf-8", .body = body};
}

static bool nests_too_deep(const GString *body)
{
    bool quoted = false;
    int depth = 0;
    for (gsize i = 0; i < body->len; i++) {
        char at = body->str[i];
        if (quoted && at == '\\')
            i++;
        else if (at == '"')
            quoted = !quoted;
        else if (!quoted && (at == '[' || at == '{'))
            depth++;
        else if (!quoted && depth > 0 && (at == ']' || at == '}'))
            depth--;
        if (depth > JT_MAX_NESTING)
            return true;
    }
    return false;
}

/* *pane is the index of the plugin that has the action. */
static json_t *read_request(const JtRoutes *routes, const GString *body, int *pane, GError **error)
{
    if (nests_too_deep(body))
        return jt_fail_null(error, JT_ERROR_USAGE, "the body nests deeper than the limit of %d", JT_MAX_NESTING);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) request = jt_json_parse(body->str, body->len, &cause);
    if (!request)
        return jt_fail_null(error, JT_ERROR_USAGE, "cannot read the body: %s", cause->message);
    const char *target = jt_json_get_text(request, "target");
    const json_t *arguments = json_object_get(request, "arguments");
    const json_t *dry_run = json_object_get(request, "dry_run");
    if (!target || !*target || (arguments && !json_is_object(arguments)) || (dry_run && !json_is_boolean(dry_run)))
        return jt_fail_null(error, JT_ERROR_USAGE,
                            "the body is {\"target\": ID, \"action\": NAME, \"arguments\": {...}, \"dry_run\": false}");
    if (!jt_plugins_find_action(routes->settings->plugins, jt_json_get_text(request, "action"), pane, error))
        return NULL;
    return g_steal_pointer(&request);
}

static void G_GNUC_PRINTF(3, 4) log_call(const JtRoutes *routes, const JtCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strdup_printf("%s %s %s", jt_format_timestamp(g_get_real_time()).text, call->peer,
                                            g_strdelimit(what, "\n", ' '));
    routes->log(line);
}

/* The result, and after a real change also the pane that shows it. */
static JtResponse read_back(const JtRoutes *routes, const JtIdentity *who, int pane, const JtReceipt *receipt)
{
    JtWish wish = {.selectors = (char *[]){who->id, NULL}};
    if (receipt->request.mode == JT_FOR_REAL)
        wish.panes = JT_PANE_BIT(pane);
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(routes->settings->plugins, wish.panes);
    g_autoptr(GPtrArray) snapshots = jt_hub_read(routes->hub, &wish, NULL);
    if (!snapshots)
        snapshots = jt_snapshots_new();
    json_t *document = jt_json_document(snapshots, g_get_real_time(), &(JtSelection){.schemas = schemas});
    json_object_set_new(document, "result", jt_outcome_json(&receipt->outcome, receipt->request.mode));
    return respond_json(200, document);
}

static JtResponse refuse_action(const JtRoutes *routes, const JtCall *call, const GError *error)
{
    log_call(routes, call, "action refused: %s", error->message);
    return refuse_error(error, NULL);
}

static JtResponse post_action(const JtRoutes *routes, const JtCall *call)
{
    g_autoptr(GError) error = NULL;
    int pane = 0;
    g_autoptr(json_t) body = read_request(routes, call->body, &pane, &error);
    if (!body)
        return refuse_action(routes, call, error);
    JtRequestMode mode = json_is_true(json_object_get(body, "dry_run")) ? JT_DRY_RUN : JT_FOR_REAL;
    JtRequest request = jt_request_issue(body, mode, JT_FROM_HTTP);
    g_auto(JtIdentity) who = {0};
    g_autoptr(JtReceipt) receipt = jt_hub_act(routes->hub, &request, &who, &error);
    if (!receipt)
        return refuse_action(routes, call, error);

    const char *action = jt_request_action(&request);
    g_autofree char *described = jt_identity_describe(&who);
    if (receipt->error) {
        log_call(routes, call, "%s on %s refused: %s", action, described, receipt->error->message);
        return refuse_error(receipt->error, receipt->outcome.offer);
    }
    if (mode == JT_FOR_REAL)
        log_call(routes, call, "%s on %s done: %s", action, described, receipt->outcome.summary);
    return read_back(routes, &who, pane, receipt);
}

typedef struct {
    const char *path, *method;
    JtResponse (*answer)(const JtRoutes *routes, const JtCall *call);
    bool changes;
} Route;

static const Route *find_route(const char *path)
{
    static const Route routes[] = {
        {.path = JT_SNAPSHOT_ROUTE, .method = "GET", .answer = get_snapshot},
        {.path = JT_ACTIONS_ROUTE, .method = "POST", .answer = post_action, .changes = true},
        {.path = "/metrics", .method = "GET", .answer = get_metrics},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(path, routes[i].path))
            return &routes[i];
    return NULL;
}

/* Why a caller may not use a route, or NULL. A stranger does not learn whether there is such a route. */
static const char *find_bar(const JtRoutes *routes, JtRole role, const Route *route)
{
    if (role == JT_STRANGER)
        return "send a valid token, as `Authorization: Bearer TOKEN`";
    if (!route || !route->changes)
        return NULL;
    if (!routes->allow_changes)
        return "this server takes no change; it was started without --allow-changes";
    if (role != JT_OPERATOR)
        return "this is the read token; a change needs the main one";
    return NULL;
}

static bool takes_method(const Route *route, const char *method)
{
    if (g_str_equal(method, "HEAD"))
        method = "GET";
    return g_str_equal(method, route->method);
}

bool jt_routes_admit(const JtRoutes *routes, const JtCall *call, JtResponse *refusal)
{
    JtRole role = jt_tokens_role(&routes->tokens, call->authorization);
    const Route *route = find_route(call->path);
    const char *bar = find_bar(routes, role, route);
    if (bar && route && route->changes)
        log_call(routes, call, "action refused: %s", bar);
    if (role == JT_STRANGER) {
        *refusal = refuse(401, "unauthorized", bar, NULL);
    } else if (bar) {
        *refusal = refuse(403, "forbidden", bar, NULL);
    } else if (!route) {
        *refusal =
            refuse(404, "not_found", "the routes are " JT_SNAPSHOT_ROUTE ", " JT_ACTIONS_ROUTE " and /metrics", NULL);
    } else if (!takes_method(route, call->method)) {
        g_autofree char *message = g_strconcat("this route takes ", route->method, NULL);
        *refusal = refuse(405, "usage", message, NULL);
        refusal->allow = route->method;
    } else if (call->too_large) {
        *refusal = refuse(413, "too_large", "the body is larger than the limit of 64K", NULL);
    } else {
        return true;
    }
    return false;
}

JtResponse jt_routes_answer(const JtRoutes *routes, const JtCall *call)
{
    JtResponse refusal;
    if (!jt_routes_admit(routes, call, &refusal))
        return refusal;
    return find_route(call->path)->answer(routes, call);
}
