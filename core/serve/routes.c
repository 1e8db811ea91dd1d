#include "core/serve/routes.h"

#include "core/model/json.h"
#include "core/serve/metrics.h"
#include "core/target/served.h"

#include <string.h>

#define FIRST_ROWS 200

static JtResponse respond_json(unsigned status, json_t *taken)
{
    g_autoptr(json_t) document = taken;
    g_autofree char *line = jt_json_line(document);
    return (JtResponse){status, "application/json", NULL, g_string_append_c(g_string_new(line), '\n')};
}

static JtResponse refuse(unsigned status, const char *code, const char *message, json_t *offer)
{
    return respond_json(
        status, json_pack("{s{ss so sO*}}", "error", "code", code, "message", jt_json_text(message), "offer", offer));
}

static JtResponse refuse_error(const GError *error, json_t *offer)
{
    unsigned status = jt_error_is(error, JT_ERROR_USAGE) ? 400 : jt_error_is(error, JT_ERROR_NOT_FOUND) ? 404 : 409;
    return refuse(status, jt_error_code_name(error->domain == JT_ERROR ? error->code : JT_ERROR_FAILED), error->message,
                  offer);
}

typedef struct {
    GPtrArray *targets, *panes; /* of borrowed char *; they end with NULL */
    JtSelection selection;
    bool lenient, attach;
} Parameters;

static void clear_parameters(Parameters *parameters)
{
    g_ptr_array_unref(parameters->targets);
    g_ptr_array_unref(parameters->panes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parameters, clear_parameters)

/* A name with no value is a yes. */
static bool read_flag(const char *value, bool *flag, GError **error)
{
    double on = 1;
    bool read = !*value || jt_parse(JT_FLAG, value, &on, error);
    *flag = on != 0;
    return read;
}

static bool read_parameter(Parameters *parameters, const char *name, char *value, GError **error)
{
    JtQuery *query = &parameters->selection.query;
    gint64 top = 0;
    bool detail = false;
    if (g_str_equal(name, "target") || g_str_equal(name, "pane")) {
        g_ptr_array_add(*name == 't' ? parameters->targets : parameters->panes, value);
        return *value || jt_fail(error, JT_ERROR_USAGE, "it is empty");
    }
    if (g_str_equal(name, "filter") || g_str_equal(name, "sort")) {
        *(*name == 'f' ? &query->filter : &query->sort) = *value ? value : NULL;
        return true;
    }
    if (g_str_equal(name, "top")) {
        bool read = g_ascii_string_to_signed(value, 10, 0, G_MAXINT, &top, NULL);
        query->top = (int)top;
        return read || jt_fail(error, JT_ERROR_USAGE, "it takes a whole number of rows");
    }
    if (g_str_equal(name, "detail")) {
        bool first = g_str_equal(value, "first");
        bool read = first || read_flag(value, &detail, error);
        parameters->selection.detail = first ? FIRST_ROWS : detail ? JT_EVERY_ROW : 0;
        return read;
    }
    bool *flag = g_str_equal(name, "reverse")   ? &query->reverse
                 : g_str_equal(name, "attach")  ? &parameters->attach
                 : g_str_equal(name, "lenient") ? &parameters->lenient
                                                : NULL;
    return flag ? read_flag(value, flag, error)
                : parameters->lenient ||
                      jt_fail(error, JT_ERROR_USAGE,
                              "there are only target, pane, filter, sort, reverse, top, detail, attach and lenient");
}

static json_t *snapshot_document(const JtService *service, const JtCall *call, GError **error)
{
    g_auto(Parameters) parameters = {g_ptr_array_new(), g_ptr_array_new(), .attach = true};
    for (guint i = 0; i < call->query->len; i += 2) {
        if (!read_parameter(&parameters, call->query->pdata[i], call->query->pdata[i + 1], error)) {
            g_prefix_error(error, "the parameter '%.100s' is wrong: ", (const char *)call->query->pdata[i]);
            return NULL;
        }
    }
    g_ptr_array_add(parameters.targets, NULL);
    g_ptr_array_add(parameters.panes, NULL);
    JtWish wish = {(char **)parameters.targets->pdata, 0, parameters.attach,
                   parameters.selection.detail == JT_EVERY_ROW};
    g_autoptr(GPtrArray) schemas = jt_plugins_choose(service->settings->plugins, (char **)parameters.panes->pdata,
                                                     parameters.lenient, &wish.panes, error);
    if (!schemas || !jt_query_check(&parameters.selection.query, schemas, error))
        return NULL;
    parameters.selection.schemas = schemas;
    g_autoptr(GPtrArray) snapshots = jt_hub_read(service->hub, &wish, error);
    return snapshots ? jt_json_document(snapshots, g_get_real_time(), &parameters.selection) : NULL;
}

static JtResponse get_snapshot(const JtService *service, const JtCall *call)
{
    g_autoptr(GError) error = NULL;
    json_t *document = snapshot_document(service, call, &error);
    return document ? respond_json(200, document) : refuse_error(error, NULL);
}

static JtResponse get_metrics(const JtService *service, G_GNUC_UNUSED const JtCall *call)
{
    g_autoptr(GPtrArray) snapshots = jt_hub_read(service->hub, &(JtWish){0}, NULL);
    return (JtResponse){200, "text/plain; version=0.0.4; charset=utf-8", NULL,
                        jt_metrics_format(snapshots, service->settings->plugins, service->metrics_top)};
}

static bool nests_too_deep(const GString *body)
{
    bool quoted = false;
    for (gsize i = 0, depth = 0; i < body->len; i++) {
        char at = body->str[i];
        i += quoted && at == '\\';
        quoted ^= at == '"';
        depth += !quoted && (at == '[' || at == '{');
        depth -= !quoted && depth && (at == ']' || at == '}');
        if (depth > JT_MAX_NESTING)
            return true;
    }
    return false;
}

static json_t *read_request(const JtService *service, const GString *body, int *pane, GError **error)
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
    return jt_plugins_find_action(service->settings->plugins, jt_json_get_text(request, "action"), pane, error)
               ? g_steal_pointer(&request)
               : NULL;
}

static void G_GNUC_PRINTF(3, 4) log_call(const JtService *service, const JtCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strdup_printf("%s %s %s", jt_format_timestamp(g_get_real_time()).text, call->peer,
                                            g_strdelimit(what, "\n", ' '));
    service->log(line);
}

static JtResponse read_back(const JtService *service, const JtIdentity *who, int pane, const JtReceipt *receipt)
{
    JtWish wish = {(char *[]){who->id, NULL}, receipt->request.mode == JT_DRY_RUN ? 0 : JT_PANE_BIT(pane), false,
                   false};
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(service->settings->plugins, wish.panes);
    g_autoptr(GPtrArray) snapshots = jt_hub_read(service->hub, &wish, NULL);
    if (!snapshots)
        snapshots = jt_snapshots_new();
    json_t *document = jt_json_document(snapshots, g_get_real_time(), &(JtSelection){.schemas = schemas});
    json_t *notes = json_array();
    for (guint i = 0; receipt->outcome.notes && i < receipt->outcome.notes->len; i++)
        json_array_append_new(notes, jt_json_text(receipt->outcome.notes->pdata[i]));
    json_object_set_new(document, "result",
                        json_pack("{so so sO? sb}", "summary", jt_json_text(receipt->outcome.summary), "notes", notes,
                                  "undo", receipt->outcome.undo, "dry_run", receipt->request.mode == JT_DRY_RUN));
    return respond_json(200, document);
}

static JtResponse post_action(const JtService *service, const JtCall *call)
{
    g_autoptr(GError) error = NULL;
    g_auto(JtIdentity) who = {0};
    int pane = 0;
    g_autoptr(json_t) body = read_request(service, call->body, &pane, &error);
    bool dry_run = json_is_true(json_object_get(body, "dry_run"));
    JtRequest request = jt_request_issue(body, dry_run ? JT_DRY_RUN : JT_FOR_REAL, JT_FROM_HTTP);
    g_autoptr(JtReceipt) receipt = body ? jt_hub_act(service->hub, &request, &who, &error) : NULL;
    if (!receipt) {
        log_call(service, call, "action refused: %s", error->message);
        return refuse_error(error, NULL);
    }
    g_autofree char *described = jt_identity_describe(&who);
    if (receipt->error || !dry_run)
        log_call(service, call, "%s on %s %s: %s", jt_request_action(&request), described,
                 receipt->error ? "refused" : "done",
                 receipt->error ? receipt->error->message : receipt->outcome.summary);
    return receipt->error ? refuse_error(receipt->error, receipt->outcome.offer)
                          : read_back(service, &who, pane, receipt);
}

typedef struct {
    const char *path, *method;
    JtResponse (*answer)(const JtService *service, const JtCall *call);
} Route;

static const Route *find_route(const char *path)
{
    static const Route routes[] = {
        {JT_SNAPSHOT_ROUTE, "GET", get_snapshot},
        {JT_ACTIONS_ROUTE, "POST", post_action},
        {"/metrics", "GET", get_metrics},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(path, routes[i].path))
            return &routes[i];
    return NULL;
}

bool jt_service_admit(const JtService *service, const JtCall *call, JtResponse *refusal)
{
    JtRole role = jt_tokens_role(&service->tokens, call->authorization);
    const Route *route = find_route(call->path);
    bool changes = route && route->answer == post_action;
    const char *bar = role == JT_STRANGER       ? "send a valid token, as `Authorization: Bearer TOKEN`"
                      : !changes                ? NULL
                      : !service->allow_changes ? "this server takes no change; it was started without --allow-changes"
                      : role != JT_OPERATOR     ? "this is the read token; a change needs the main one"
                                                : NULL;
    if (bar && changes)
        log_call(service, call, "action refused: %s", bar);
    if (bar) {
        *refusal =
            refuse(role == JT_STRANGER ? 401 : 403, role == JT_STRANGER ? "unauthorized" : "forbidden", bar, NULL);
    } else if (!route) {
        *refusal =
            refuse(404, "not_found", "the routes are " JT_SNAPSHOT_ROUTE ", " JT_ACTIONS_ROUTE " and /metrics", NULL);
    } else if (!g_str_equal(g_str_equal(call->method, "HEAD") ? "GET" : call->method, route->method)) {
        *refusal = refuse(405, "usage", changes ? "this route takes POST" : "this route takes GET", NULL);
        refusal->allow = route->method;
    } else if (call->too_large) {
        *refusal = refuse(413, "too_large", "the body is larger than the limit of 64K", NULL);
    } else {
        return true;
    }
    return false;
}

JtResponse jt_service_answer(const JtService *service, const JtCall *call)
{
    JtResponse refusal;
    return jt_service_admit(service, call, &refusal) ? find_route(call->path)->answer(service, call) : refusal;
}
