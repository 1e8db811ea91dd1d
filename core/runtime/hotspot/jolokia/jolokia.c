#include "core/runtime/hotspot/jolokia/jolokia.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/commands/distant_jvm.h"

#include <math.h>
#include <string.h>

#define JOLOKIA_ROUTE "/jolokia"

enum { RUNTIME, COMPILATION, MAIN_CLASS };

typedef struct {
    JtDistantJvm jvm;
    JtHttp *http;
    char *route;
    double timeout;
    GHashTable *items; /* the replies that came with the refresh, by command, each until it is taken */
} Jolokia;

bool jt_jolokia_recognise(const json_t *reply)
{
    return json_is_number(json_object_get(reply, "status")) &&
           (json_object_get(reply, "error_type") || json_object_get(reply, "request") ||
            json_object_get(json_object_get(reply, "value"), "agent"));
}

/* Longs can arrive as strings. */
static double number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : jt_leading_number(json_string_value(value));
}

/* "Compiler.directives_print" is compilerDirectivesPrint. */
static char *operation_of(const char *command)
{
    GString *name = g_string_new(NULL);
    for (const char *at = command; *at; at++)
        if (*at != '.' && *at != '_')
            g_string_append_c(name, at > command && strchr("._", at[-1]) ? g_ascii_toupper(*at) : g_ascii_tolower(*at));
    return g_string_free(name, FALSE);
}

json_t *jt_jolokia_request(const char *command)
{
    static const char *const with_parameter[] = {"Compiler.memory", "VM.events", "VM.flags",
                                                 "VM.uptime",       "VM.log",    NULL};
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    json_t *rest = json_array();
    bool reads = g_str_equal(words[0], JT_READ_MBEANS) && words[1];
    for (char **word = words + 1 + reads; *word; word++)
        json_array_append_new(rest, jt_json_text(*word));
    if (reads)
        return json_pack("{ss ss so}", "type", "read", "mbean", words[1], "attribute", rest);
    g_autofree char *operation = operation_of(words[0]);
    g_autoptr(json_t) parameter = rest;
    return json_pack("{ss ss ss so}", "type", "exec", "mbean", "com.sun.management:type=DiagnosticCommand", "operation",
                     operation, "arguments",
                     g_strv_contains(with_parameter, words[0]) ? json_pack("[O]", parameter) : json_array());
}

static const json_t *value_of(const json_t *item, GError **error)
{
    double status = number_of(json_object_get(item, "status"));
    const char *complaint = jt_json_get_text(item, "error");
    if (status == 200)
        return json_object_get(item, "value") ? json_object_get(item, "value") : json_null();
    if (status == 401 || status == 403)
        return jt_fail_null(error, JT_ERROR_PERMISSION, "Jolokia's access policy forbids it (%.200s)",
                            complaint ? complaint : "no reason given");
    bool lacking = status == 404 || jt_after(jt_json_get_text(item, "error_type"), "NoSuchMethod") ||
                   (complaint && (strstr(complaint, "No operation") || strstr(complaint, "Unknown argument")));
    return jt_fail_null(error, lacking ? JT_ERROR_UNSUPPORTED : JT_ERROR_FAILED, "%s (%.200s)",
                        lacking ? "this JVM lacks that command" : "Jolokia gave an error",
                        complaint ? complaint : "its reply lacks an item; is it cut short by maxCollectionSize?");
}

char *jt_jolokia_text(const json_t *item, GError **error)
{
    const json_t *value = value_of(item, error);
    if (!value || json_is_string(value))
        return g_strdup(json_string_value(value));
    return json_is_null(value) ? g_strdup("") : jt_json_line(value);
}

/* The replies are matched by index, since their echo of the request can be off. */
static json_t *bulk(Jolokia *jolokia, const json_t *requests, const JtDeadline *deadline, GError **error)
{
    g_auto(JtHttpReply) reply = {0};
    if (!jt_http_call(jolokia->http, jolokia->route, requests, deadline, &reply, error))
        return NULL;
    if (json_is_array(reply.json) && reply.status == 200)
        return json_incref(reply.json);
    g_autoptr(GError) cause = NULL;
    if (jt_jolokia_recognise(reply.json) && !value_of(reply.json, &cause) && cause) /* one error for the whole list */
        return jt_fail_null(error, jt_error_is(cause, JT_ERROR_PERMISSION) ? JT_ERROR_PERMISSION : JT_ERROR_FAILED,
                            "%s", cause->message);
    jt_http_reject(jolokia->http, &reply, error);
    return NULL;
}

static json_t *vitals_requests(void)
{
    return json_pack(
        "[oo{ss ss ss ss}]",
        jt_jolokia_request(JT_READ_MBEANS " java.lang:type=Runtime Name StartTime Uptime VmVersion SpecVersion"),
        jt_jolokia_request(JT_READ_MBEANS " java.lang:type=Compilation Name TotalCompilationTime"), "type", "read",
        "mbean", "java.lang:type=Runtime", "attribute", "SystemProperties", "path", "sun.java.command");
}

static gint64 start_time(const json_t *runtime)
{
    double milliseconds = number_of(json_object_get(runtime, "StartTime"));
    return milliseconds > 0 && milliseconds < 1e14 ? (gint64)milliseconds * 1000 : 0;
}

static bool refresh(JtDistantJvm *jvm, const GPtrArray *expected, GError **error)
{
    Jolokia *jolokia = (Jolokia *)jvm;
    const JtSource *source = &jvm->source;
    g_autoptr(json_t) requests = vitals_requests();
    json_array_remove(requests, MAIN_CLASS);
    for (guint i = 0; i < expected->len; i++)
        json_array_append_new(requests, jt_jolokia_request(expected->pdata[i]));
    JtDeadline deadline = jt_deadline(jolokia->timeout, source->cancelled);
    g_hash_table_remove_all(jolokia->items);
    g_autoptr(json_t) items = bulk(jolokia, requests, &deadline, error);
    const json_t *runtime = items ? value_of(json_array_get(items, RUNTIME), error) : NULL;
    if (!runtime)
        return false;
    if (start_time(runtime) != source->identity.started)
        return jt_fail(error, JT_ERROR_GONE, "another JVM now answers at %s", jt_http_base(jolokia->http));
    const json_t *compilation = value_of(json_array_get(items, COMPILATION), NULL);
    jvm->uptime = number_of(json_object_get(runtime, "Uptime")) / 1000;
    jvm->compile_seconds = number_of(json_object_get(compilation, "TotalCompilationTime")) / 1000;
    for (guint i = 0; i < expected->len && MAIN_CLASS + i < json_array_size(items); i++)
        g_hash_table_insert(jolokia->items, g_strdup(expected->pdata[i]),
                            json_incref(json_array_get(items, MAIN_CLASS + i)));
    return true;
}

static char *command(JtDistantJvm *jvm, const char *text, const JtDeadline *deadline, GError **error)
{
    Jolokia *jolokia = (Jolokia *)jvm;
    g_autoptr(json_t) item = json_incref(g_hash_table_lookup(jolokia->items, text));
    if (g_hash_table_remove(jolokia->items, text))
        return jt_jolokia_text(item, error);
    g_autoptr(json_t) requests = json_pack("[o]", jt_jolokia_request(text));
    g_autoptr(json_t) items = bulk(jolokia, requests, deadline, error);
    return items ? jt_jolokia_text(json_array_get(items, 0), error) : NULL;
}

static void free_jolokia(JtSource *source)
{
    Jolokia *jolokia = (Jolokia *)source;

    g_hash_table_unref(jolokia->items);
    g_free(jolokia->route);
    g_free(jolokia);
}

static void identify(Jolokia *jolokia, const json_t *runtime, const char *main_class)
{
    const char *name = jt_json_get_text(runtime, "Name"); /* "4242@host" */
    const char *version = jt_json_get_text(runtime, "VmVersion");
    const char *specification = jt_json_get_text(runtime, "SpecVersion");
    if (specification && g_str_has_prefix(specification, "1.")) /* JDK 8's VM calls itself 25 */
        version = specification;
    g_autofree char *word = main_class && *main_class ? g_strndup(main_class, strcspn(main_class, " ")) : NULL;
    g_autofree char *unique = g_strdup_printf("jolokia %s %" G_GINT64_FORMAT, name ? name : "", start_time(runtime));
    jolokia->jvm.source.identity = (JtIdentity){
        .id = jt_identity_digest(unique),
        .host = g_strdup(jt_after(name, "@") ? jt_after(name, "@") : jt_http_host(jolokia->http)),
        .pid = jt_leading_number(name) < G_MAXINT ? (int)jt_leading_number(name) : 0,
        .started = start_time(runtime),
        .name = word ? g_path_get_basename(word) : g_strdup(jt_http_host(jolokia->http)),
        .runtime = g_strdup(JT_HOTSPOT),
        .version = version ? g_strndup(version, strcspn(version, "+-")) : NULL,
        .address = g_strconcat(jt_http_base(jolokia->http), jolokia->route, NULL),
    };
}

static void unref_json(void *value)
{
    json_decref(value);
}

static JtSource *open_jolokia(const JtAgentPlace *place, GError **error)
{
    static const JtSourceOps ops = {.runtime = JT_HOTSPOT, .free = free_jolokia};
    const char *route = g_str_equal(place->route, JOLOKIA_ROUTE) ? JOLOKIA_ROUTE "/" : "/";
    Jolokia *jolokia = g_new(Jolokia, 1);
    *jolokia = (Jolokia){
        .jvm =
            {
                .source = {.ops = &ops, .cancelled = place->deadline->cancelled},
                .route = "jolokia",
                .has_mbeans = true,
                .refresh = refresh,
                .command = command,
                .uptime = NAN,
                .compile_seconds = NAN,
            },
        .http = place->http,
        .route = g_strdup(route),
        .timeout = place->policy->timeout,
        .items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_json),
    };
    g_autoptr(JtSource) source = &jolokia->jvm.source;
    g_autoptr(json_t) requests = vitals_requests();
    g_autoptr(json_t) items = bulk(jolokia, requests, place->deadline, error);
    const json_t *runtime = items ? value_of(json_array_get(items, RUNTIME), error) : NULL;
    if (!runtime)
        return NULL;
    identify(jolokia, runtime, json_string_value(value_of(json_array_get(items, MAIN_CLASS), NULL)));
    return g_steal_pointer(&source);
}

static bool recognise(const JtHttpReply *reply)
{
    return jt_jolokia_recognise(reply->json);
}

static const char *const *usual_routes(G_GNUC_UNUSED const char *path)
{
    static const char *const routes[] = {"", JOLOKIA_ROUTE, NULL};
    return routes;
}

const JtAgent jt_jolokia_agent = {
    .recognise = recognise,
    .usual_routes = usual_routes,
    .greeting = "/version",
    .open = open_jolokia,
};
