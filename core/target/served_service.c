#include "core/target/served_service.h"

#include "core/collect/alerts.h"
#include "core/model/undo_log.h"
#include "core/target/served.h"

typedef struct {
    JtService service;
    JtServed served;
    GPtrArray *last;      /* the latest snapshots, or NULL */
    GHashTable *alerters; /* for the user's thresholds, by id */
    JtUndoLog *on_exit;   /* what it has switched on in the server's targets */
} Client;

static GHashTable *new_alerters(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_alerter_free);
}

static void run_thresholds(Client *client, const GPtrArray *snapshots)
{
    g_autoptr(GHashTable) before = client->alerters;
    client->alerters = new_alerters();
    for (guint i = 0; i < snapshots->len; i++) {
        JtSnapshot *snapshot = snapshots->pdata[i];
        void *id = NULL;
        void *alerter = NULL;
        if (!g_hash_table_steal_extended(before, snapshot->identity.id, &id, &alerter)) {
            id = g_strdup(snapshot->identity.id);
            alerter = jt_alerter_new(client->service.settings);
        }
        guint of_server = snapshot->alerts->len;
        jt_alerter_run_thresholds(alerter, snapshot);
        if (snapshot->alerts->len > of_server && snapshot->diagnosis != JT_UNDIAGNOSED)
            jt_plugins_conclude(client->service.settings->plugins, snapshot, JT_NOW);
        jt_plugins_conclude_late(client->service.settings->plugins, snapshot);
        g_hash_table_replace(client->alerters, id, alerter);
    }
}

GPtrArray *jt_served_service_try(JtService *service, const JtDemand *demand, const JtDeadline *deadline,
                                 JtHttpReply *reply, GError **error)
{
    Client *client = (Client *)service;
    GPtrArray *snapshots = jt_served_sample(&client->served, demand, client->last, deadline, reply, error);
    if (!snapshots)
        return NULL;
    client->served.timeout = jt_json_get_number(reply->json, "timeout");
    run_thresholds(client, snapshots);
    g_clear_pointer(&client->last, g_ptr_array_unref);
    client->last = jt_snapshots_copy(snapshots);
    return snapshots;
}

static GPtrArray *sample(JtService *service, const JtDemand *demand, G_GNUC_UNUSED JtMoment now,
                         const JtDeadline *deadline, GError **error)
{
    g_auto(JtHttpReply) reply = {0};
    return jt_served_service_try(service, demand, deadline, &reply, error);
}

/* The server keeps to its own options, and knows nothing of its client's. */
static bool check_policy(const JtSettings *settings, const JtRequest *request, GError **error)
{
    bool in_memory = jt_plugins_act_in_memory(settings->plugins, jt_request_action(request));
    if (in_memory && settings->policy.no_memory)
        return jt_fail(error, JT_ERROR_REFUSED, "the server would write into its memory, which --no-memory forbids");
    if (!in_memory && settings->policy.no_attach)
        return jt_fail(error, JT_ERROR_REFUSED, "a change would make the server attach, which --no-attach forbids");
    return true;
}

static bool act(JtService *service, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Client *client = (Client *)service;
    if (!check_policy(service->settings, request, error))
        return false;
    if (!jt_served_act(&client->served, request, service->cancelled, outcome, error))
        return false;
    if (request->mode == JT_FOR_REAL && jt_outcome_is_undone_on_exit(outcome)) {
        json_t *off = jt_request_new(jt_request_action(request), json_pack("{sb}", "on", false));
        jt_undo_log_add_switch(client->on_exit, request, off);
    }
    return true;
}

/* The target may have been cancelled by now, so this waits without regard to that. */
static void send_undo(const JtRequest *undo, void *context)
{
    const Client *client = context;
    g_auto(JtOutcome) outcome = {0};
    g_autoptr(GError) error = NULL;
    if (jt_served_act(&client->served, undo, NULL, &outcome, &error))
        return;
    if (jt_error_is(error, JT_ERROR_GONE) || jt_error_is(error, JT_ERROR_NOT_FOUND))
        return;
    jt_policy_notify(&client->service.settings->policy, JT_NOTICE_LEFT_ON,
                     "cannot switch off %s through %s: %s.\n  The server tries again once no client is left",
                     jt_request_action(undo), jt_http_base(client->service.http), error->message);
}

static void free_client(JtService *service)
{
    Client *client = (Client *)service;
    jt_undo_log_run(client->on_exit, send_undo, client);
    jt_undo_log_free(client->on_exit);
    g_clear_pointer(&client->last, g_ptr_array_unref);
    g_hash_table_unref(client->alerters);
    g_free(client);
}

bool jt_served_is_document(const char *path)
{
    return g_str_has_suffix(path, JT_SNAPSHOT_ROUTE) || g_str_has_suffix(path, ".json");
}

JtService *jt_served_service_new(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled)
{
    static const JtServiceOps ops = {.sample = sample, .act = act, .free = free_client};
    const char *route = jt_served_is_document(jt_http_path(http)) ? "" : JT_SNAPSHOT_ROUTE;
    Client *client = g_new(Client, 1);
    *client = (Client){
        .service = {.ops = &ops, .http = http, .settings = settings, .cancelled = cancelled},
        .served = {.http = http, .route = route, .settings = settings},
        .alerters = new_alerters(),
        .on_exit = jt_undo_log_new(NULL),
    };
    return &client->service;
}

static bool is_error_code(const char *name)
{
    static const char *const of_http[] = {"unauthorized", "forbidden", NULL};
    return g_strv_contains(of_http, name) || g_str_equal(name, jt_error_code_name(jt_error_code_find(name)));
}

/* Many other servers wrap their errors in much the same way. */
bool jt_served_recognise(const JtHttp *http, const JtHttpReply *reply)
{
    if (json_object_get(reply->json, "schema"))
        return true;
    const json_t *failure = json_object_get(reply->json, "error");
    const char *code = jt_json_get_text(failure, "code");
    const char *message = jt_json_get_text(failure, "message");
    if (!code || !message || !is_error_code(code))
        return false;
    /* A server lacks only a target that was asked for, or a route, and then it lists those that it has. */
    return reply->status != 404 || jt_http_fragment(http) || strstr(message, JT_ACTIONS_ROUTE);
}
