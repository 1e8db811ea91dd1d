#include "core/target/served.h"

#include "core/model/json_read.h"
#include "core/model/overview_pane.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"

#include <string.h>

/* A change can wait for another jittop's lock, and then makes several calls. */
#define ACTION_TIMEOUTS 8
#define DRY_RUN_TIMEOUTS 2
/* A server waits that long for a compile to end, and then as long for a snapshot. It cannot hold a client for ever. */
#define SERVER_TIMEOUTS 3
#define LONGEST_SERVER_WAIT 600
#define MOST_NOTES 32

/* Commands that the server's messages suggest are typed here, where its pid means nothing. */
static char *readdress(const JtServed *served, const char *message)
{
    g_autoptr(GRegex) command = g_regex_new("(jittop (?:stop|snapshot|check|[a-z]+ [a-z]+) )([0-9]+)", 0, 0, NULL);
    g_autofree char *base = g_strdelimit(g_strdup(jt_http_base(served->http)), "\\", '/');
    g_autofree char *replacement = g_strconcat("\\1", base, "#\\2", NULL);
    return g_regex_replace(command, message, -1, 0, replacement, 0, NULL);
}

static bool check_reply(const JtServed *served, const JtHttpReply *reply, GError **error)
{
    const json_t *failure = json_object_get(reply->json, "error");
    const char *message = jt_json_get_text(failure, "message");
    if (reply->status == 200 && json_object_get(reply->json, "schema"))
        return true;
    if (!message || reply->status == 401)
        return jt_http_reject(served->http, reply, error);
    g_autofree char *text = readdress(served, message);
    JtErrorCode code = jt_error_code_find(jt_json_get_text(failure, "code"));
    if (reply->status == 403)
        code = JT_ERROR_PERMISSION;
    return jt_fail(error, code, "%.2000s", text);
}

static void readdress_text(const JtServed *served, char **text)
{
    if (!*text || !strstr(*text, "jittop "))
        return;
    g_autofree char *before = *text;
    *text = readdress(served, before);
}

static void readdress_advice(const JtServed *served, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        JtAlert *alert = snapshot->alerts->pdata[i];
        readdress_text(served, &alert->message);
        readdress_text(served, &alert->advice);
    }
    for (const JtPlugin *const *plugin = served->settings->plugins; *plugin; plugin++) {
        const JtTable *findings = (*plugin)->conclude ? jt_snapshot_pane(snapshot, (*plugin)->schema) : NULL;
        for (guint i = 0; i < jt_table_length(findings); i++) {
            JtRow *finding = findings->rows->pdata[i];
            readdress_text(served, &finding->cells[JT_OVERVIEW_ADVICE].text);
        }
    }
}

/* Makes a snapshot that the server has sent read as it should from here. */
static void adopt(const JtServed *served, JtSnapshot *snapshot)
{
    JtIdentity *who = &snapshot->identity;
    const JtTable *overview = jt_snapshot_pane(snapshot, served->settings->plugins[0]->schema);
    g_autofree char *id = g_uri_escape_string(who->id, NULL, FALSE);
    who->address = g_strconcat(jt_http_base(served->http), "#", who->pid ? jt_format(JT_ID, who->pid).text : id, NULL);
    if (!who->host)
        who->host = g_strdup(jt_http_host(served->http));
    if (jt_table_length(overview)) {
        JtRow *row = overview->rows->pdata[0];
        jt_set_text(&row->key, who->id); /* a list of targets goes by their ids */
        jt_row_set_text(row, JT_TARGETS_HOST, who->host);
    }
    for (const JtPlugin *const *plugin = served->settings->plugins; *plugin; plugin++) {
        const JtTable *pane = (*plugin)->refit ? jt_snapshot_pane(snapshot, (*plugin)->schema) : NULL;
        if (pane)
            (*plugin)->refit((JtTable *)pane, served->settings);
    }
    readdress_advice(served, snapshot);
    snapshot->time = g_get_real_time(); /* the server's clock may differ */
}

/* A snapshot leaves only its head in the reply's `json`. Anything else is parsed whole, to tell what it is. */
static GPtrArray *read_snapshots(const JtServed *served, JtHttpReply *reply, const GPtrArray *schemas, GError **error)
{
    const GString *body = reply->body;
    JtJsonCursor cursor = {.at = body->str, .end = body->str + body->len};
    g_auto(JtJsonDocument) document = {0};
    bool is_whole = jt_json_document_read(&document, &cursor, schemas) && jt_json_is_at_end(&cursor);
    if (is_whole && reply->status == 200 && json_object_get(document.head, "schema"))
        reply->json = json_incref(document.head);
    else if (is_whole)
        reply->json = jt_json_parse(body->str, body->len, NULL);
    return check_reply(served, reply, error) ? jt_json_document_snapshots(&document, error) : NULL;
}

static GPtrArray *fetch(const JtServed *served, const char *selector, const JtDemand *demand, const char *detail,
                        const JtDeadline *deadline, JtHttpReply *reply, GError **error)
{
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(served->settings->plugins, demand->panes);
    g_autoptr(GString) route = g_string_append(g_string_new(served->route), "?lenient=yes");
    for (guint i = 0; i < schemas->len; i++)
        g_string_append_printf(route, "&pane=%s", ((const JtSchema *)schemas->pdata[i])->id);
    if (selector)
        g_string_append_uri_escaped(g_string_append(route, "&target="), selector, NULL, FALSE);
    if (selector && (!demand->open || served->settings->policy.no_attach))
        g_string_append(route, "&attach=no");
    if (detail)
        g_string_append_printf(route, "&detail=%s", detail);
    if (!jt_http_call_unparsed(served->http, route->str, NULL, deadline, reply, error))
        return NULL;
    g_autoptr(GPtrArray) snapshots = read_snapshots(served, reply, schemas, error);
    if (!snapshots)
        return NULL;
    if (selector) /* a simple server ignores the query */
        jt_snapshots_pick(snapshots, selector);
    for (guint i = 0; i < snapshots->len; i++)
        adopt(served, snapshots->pdata[i]);
    if (snapshots->len > 0)
        return g_steal_pointer(&snapshots);
    const char *host = jt_http_host(served->http);
    if (selector)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "%s serves no target like %s", host, selector);
    return jt_fail_null(error, JT_ERROR_NOT_FOUND, "%s serves no target yet", host);
}

GPtrArray *jt_served_sample(const JtServed *served, const JtDemand *demand, const GPtrArray *known,
                            const JtDeadline *deadline, JtHttpReply *reply, GError **error)
{
    const char *selector = jt_http_fragment(served->http);
    const JtSnapshot *focus = jt_snapshots_find(known, demand->server.focus);
    const char *detail = NULL;
    if (demand->detail)
        detail = "yes";
    else if (focus || demand->server.children)
        detail = "first";
    JtDemand all = *demand;
    all.panes = (demand->panes & ~demand->unseen) | JT_PANE_BIT(0); /* the server raises the alerts */
    bool alone = known && known->len == 1 && (selector || !((const JtSnapshot *)known->pdata[0])->closed);
    if (!focus || alone)
        return fetch(served, selector, &all, detail, deadline, reply, error);

    /* The focused target's own panes come in a second call, so that the server polls no other for them. */
    JtDemand common = all;
    common.panes &= ~demand->server.focus_only;
    GPtrArray *snapshots = fetch(served, selector, &common, NULL, deadline, reply, error);
    guint place = 0;
    if (!snapshots || !g_ptr_array_find(snapshots, jt_snapshots_find(snapshots, demand->server.focus), &place))
        return snapshots;
    g_autoptr(GPtrArray) focused = fetch(served, demand->server.focus, &all, detail, deadline, reply, NULL);
    if (focused) {
        jt_snapshot_unref(snapshots->pdata[place]);
        snapshots->pdata[place] = jt_snapshot_ref(focused->pdata[0]);
    }
    return snapshots;
}

static json_t *request_in(const json_t *object, const char *key)
{
    json_t *request = json_object_get(object, key);
    return jt_json_get_text(request, "action") ? json_incref(request) : NULL;
}

static bool read_result(const JtServed *served, const json_t *result, JtOutcome *outcome, GError **error)
{
    const json_t *notes = json_object_get(result, "notes");
    if (!jt_json_get_text(result, "summary"))
        return jt_fail(error, JT_ERROR_MALFORMED, "%s did not say what it did", jt_http_host(served->http));
    outcome->summary = g_strdup(jt_json_get_text(result, "summary"));
    outcome->undo = request_in(result, "undo");
    outcome->offer = request_in(result, "offer");
    outcome->binding = json_incref(json_object_get(result, "binding"));
    for (size_t i = 0; i < MIN(json_array_size(notes), MOST_NOTES); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        g_autofree char *text = readdress(served, note ? note : "");
        jt_outcome_note(outcome, "%.2000s", text);
    }
    return true;
}

static double seconds_to_wait(const JtServed *served, const JtRequest *request)
{
    double timeout = served->settings->policy.timeout;
    if (request->mode == JT_DRY_RUN)
        return DRY_RUN_TIMEOUTS * timeout;
    double seconds = ACTION_TIMEOUTS * timeout;
    if (served->timeout > 0 && jt_plugins_act_in_memory(served->settings->plugins, jt_request_action(request)))
        seconds += fmin(SERVER_TIMEOUTS * served->timeout, LONGEST_SERVER_WAIT);
    return seconds;
}

bool jt_served_act(const JtServed *served, const JtRequest *request, const atomic_bool *cancelled, JtOutcome *outcome,
                   GError **error)
{
    bool dry_run = request->mode == JT_DRY_RUN;
    g_autoptr(json_t) body = json_deep_copy(request->body);
    g_auto(JtHttpReply) reply = {0};
    g_autoptr(GError) cause = NULL;
    JtDeadline deadline = jt_deadline(seconds_to_wait(served, request), cancelled);
    json_object_set_new(body, "dry_run", json_boolean(dry_run));
    if (!jt_http_call(served->http, JT_ACTIONS_ROUTE, body, &deadline, &reply, &cause))
        return jt_fail(error, cause->code, "%s%s", cause->message,
                       dry_run ? "" : ". The change may or may not have been made");
    const json_t *failure = json_object_get(reply.json, "error");
    outcome->offer = request_in(failure, "offer");
    bool no_route = reply.status == 404 || reply.status == 405 || reply.status == 501;
    if (no_route && !failure)
        return jt_fail(error, JT_ERROR_REFUSED, "%s serves snapshots, and takes no change", jt_http_host(served->http));
    if (!check_reply(served, &reply, error))
        return false;
    return read_result(served, json_object_get(reply.json, "result"), outcome, error);
}
