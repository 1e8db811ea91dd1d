#include "core/runtime/metrics/agent.h"

#include "core/runtime/metrics/page_reply.h"
#include "core/runtime/page_source.h"

/* A service then spends at most a fifth of one thread on rendering pages for jittop. */
#define REST 4

typedef struct Endpoint Endpoint;

struct Endpoint {
    JtPageSource base;
    JtHttp *http;
    const JtPolicy *policy;
    char *route;
    JtSelector *selector; /* from the URL's fragment, or NULL */
    bool is_unseen;       /* no look has had the page yet */
    Endpoint *successor;  /* once a page of another run has come */
};

static bool refresh(JtSource *source, GError **error);

static void free_endpoint(JtSource *source)
{
    Endpoint *endpoint = (Endpoint *)source;
    if (endpoint->successor)
        jt_source_free(&endpoint->successor->base.source);
    jt_page_source_clear(&endpoint->base);
    g_clear_pointer(&endpoint->selector, jt_selector_free);
    g_free(endpoint->route);
    g_free(endpoint);
}

/* Without the query, which may hold a secret. */
static char *url_of(const Endpoint *endpoint)
{
    return g_strdup_printf("%s%.*s", jt_http_base(endpoint->http), (int)strcspn(endpoint->route, "?"), endpoint->route);
}

/* Of the query, it keeps only what some services need in order to serve a page at all. */
static char *address_of(const Endpoint *endpoint)
{
    g_autofree char *url = url_of(endpoint);
    GString *address = g_string_new(url);
    if (strstr(endpoint->route, "format=prometheus"))
        g_string_append(address, "?format=prometheus");
    if (endpoint->selector)
        g_string_append_printf(address, "#%s", jt_http_fragment(endpoint->http));
    return g_string_free(address, FALSE);
}

/* `seen` tells runs apart where a page does not say when its process started. */
static void identify(Endpoint *endpoint, gint64 seen)
{
    JtIdentity *identity = &endpoint->base.source.identity;
    jt_page_identify(endpoint->base.page, endpoint->policy->mappings, identity);
    identity->host = g_strdup(jt_http_host(endpoint->http));
    identity->address = address_of(endpoint);
    if (!identity->name)
        identity->name = g_strdup(identity->host);
    g_autofree char *unique =
        g_strdup_printf("metrics %s %s %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, identity->address,
                        endpoint->route + strcspn(endpoint->route, "?"), identity->pid, identity->started, seen);
    identity->id = jt_identity_digest(unique);
}

/* It has no page yet. */
static Endpoint *new_endpoint(JtHttp *http, const char *route, const JtPolicy *policy, GError **error)
{
    static const JtSourceOps ops = {.runtime = JT_METRICS, .refresh = refresh, .free = free_endpoint};
    const char *fragment = jt_http_fragment(http);
    JtSelector *selector = NULL;
    if (fragment && strchr(fragment, '=') && !(selector = jt_selector_of_matchers(fragment, error)))
        return NULL;
    Endpoint *endpoint = g_new(Endpoint, 1);
    *endpoint = (Endpoint){
        .base = {.source.ops = &ops, .route = JT_METRICS},
        .http = http,
        .policy = policy,
        .route = g_strdup(route),
        .selector = selector,
        .is_unseen = true,
    };
    return endpoint;
}

/* Takes over both. */
static void put_page(Endpoint *endpoint, JtMetricPage *page, char *damage)
{
    jt_page_source_clear(&endpoint->base);
    endpoint->base.page = page;
    endpoint->base.damage = damage;
}

static JtMetricPage *read_reply(const Endpoint *endpoint, JtHttpReply *reply, char **damage, GError **error)
{
    g_autofree char *url = url_of(endpoint);
    if (!jt_reply_is_page(reply)) {
        jt_http_reply_reject(reply, url, error);
        return NULL;
    }
    JtPageFilter filter = {.mappings = endpoint->policy->mappings, .selector = endpoint->selector};
    JtMetricPage *page = jt_reply_read_page(reply, &filter, damage, error);
    if (!page && reply->redirect)
        g_prefix_error(error, "%s redirects (HTTP %d) to %.200s, which ", url, reply->redirect, reply->location);
    else if (!page)
        g_prefix_error(error, "%s ", url);
    return page;
}

static JtMetricPage *fetch(const Endpoint *endpoint, const JtDeadline *deadline, char **damage, GError **error)
{
    g_auto(JtHttpReply) reply = {0};
    if (!jt_http_get(endpoint->http, endpoint->route, JT_PAGE_TYPES, deadline, &reply, error))
        return NULL;
    jt_http_reply_parse_small_json(&reply);
    return read_reply(endpoint, &reply, damage, error);
}

static bool refresh(JtSource *source, GError **error)
{
    Endpoint *endpoint = (Endpoint *)source;
    if (endpoint->is_unseen) {
        endpoint->is_unseen = false;
        return true;
    }
    JtDeadline deadline = jt_deadline(endpoint->policy->timeout, source->cancelled);
    char *damage = NULL;
    JtMetricPage *page = fetch(endpoint, &deadline, &damage, error);
    if (!page)
        return false;
    if (!jt_page_is_of_another_run(endpoint->base.page, page, endpoint->policy->mappings)) {
        put_page(endpoint, page, damage);
        return true;
    }
    endpoint->successor = new_endpoint(endpoint->http, endpoint->route, endpoint->policy, NULL);
    put_page(endpoint->successor, page, damage);
    identify(endpoint->successor, g_get_real_time());
    return jt_fail(error, JT_ERROR_GONE, "another process now answers at %s", source->identity.address);
}

static JtSource *open_endpoint(const JtAgentPlace *place, GError **error)
{
    Endpoint *endpoint = new_endpoint(place->http, place->route, place->policy, error);
    if (!endpoint)
        return NULL;
    g_autoptr(JtSource) source = &endpoint->base.source;
    if (place->reply)
        endpoint->base.page = read_reply(endpoint, place->reply, &endpoint->base.damage, error);
    else
        endpoint->base.page = fetch(endpoint, place->deadline, &endpoint->base.damage, error);
    if (!endpoint->base.page)
        return NULL;
    identify(endpoint, 0);
    return g_steal_pointer(&source);
}

static JtSource *take_successor(JtSource *gone)
{
    Endpoint *successor = g_steal_pointer(&((Endpoint *)gone)->successor);
    return successor ? &successor->base.source : NULL;
}

static const char *const *usual_routes(const char *path)
{
    static const char *const of_service[] = {
        "/actuator/prometheus",   /* Spring Boot */
        "/metrics",               /* most others */
        "/q/metrics",             /* Quarkus */
        "/prometheus",            /* Micronaut */
        "/management/prometheus", /* JHipster */
        "/observe/metrics",       /* Helidon */
        NULL,
    };
    static const char *const of_endpoints[] = {"/prometheus", "/metrics", NULL};
    static const char *const none[] = {NULL};
    if (g_regex_match_simple("/(metrics|prometheus|actuator/[^/]+)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return none;
    if (g_regex_match_simple("/(actuator|management|q|observe)$", path, G_REGEX_RAW, 0))
        return of_endpoints;
    return of_service;
}

const JtAgent jt_metrics_agent = {
    .recognise = jt_reply_is_page,
    .usual_routes = usual_routes,
    .open = open_endpoint,
    .advice = "Spring Boot needs micrometer-registry-prometheus and "
              "management.endpoints.web.exposure.include=prometheus, and management.server.port moves the page",
    .take_successor = take_successor,
    .rest = REST,
    .refusal = "nothing can be changed through metrics; " JT_ON_ITS_HOST,
};
