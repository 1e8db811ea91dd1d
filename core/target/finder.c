#include "core/target/finder.h"

#include "core/target/agent_service.h"
#include "core/target/prometheus/prometheus.h"
#include "core/target/search.h"
#include "core/target/served.h"
#include "core/target/served_service.h"

#define TRIVIAL_QUERY "/api/v1/query?query=1"
/* The ends of the URLs that people copy from the pages of Prometheus, Thanos and VictoriaMetrics. */
#define PROMETHEUS_PAGES                                                                                               \
    "(/api/v1(/.*)?|/vmui(/.*)?|(/classic|/new)?/(graph|query|targets|alerts|rules|status|config|flags|stores|"        \
    "service-discovery|tsdb-status|federate))$"
/* Where Mimir and Cortex have that API. */
#define MIMIR_ROOT "/prometheus"
#define OWN_METRICS "/metrics"

typedef struct {
    JtSearch search;
    JtHttp *http;
    const JtSettings *settings;
    const atomic_bool *cancelled;
    const JtDemand *demand;
    char *path; /* as the user gave it */
    JtFinding finding;
    GError *error; /* of what has been recognised */
} Finder;

/* Each try_ function is true if it has recognised what answers, even if that has then failed. */

static void take_first_sample(Finder *finder, JtService *service)
{
    finder->finding.service = service;
    if (!service)
        return;
    JtDeadline deadline = jt_deadline(finder->settings->policy.timeout, finder->cancelled);
    finder->finding.snapshots =
        service->ops->sample(service, finder->demand, jt_moment_now(), &deadline, &finder->error);
}

static bool try_agent(Finder *finder, const JtAgent *agent, const char *route, JtHttpReply *reply)
{
    if (!agent || !agent->recognise(reply))
        return false;
    JtAgentPlace place = {
        .http = finder->http,
        .route = route,
        .reply = reply,
        .policy = &finder->settings->policy,
        .deadline = &finder->search.deadline,
    };
    take_first_sample(finder, jt_agent_service_open(agent, &place, finder->settings, &finder->error));
    return true;
}

static bool try_agents(Finder *finder, const char *route, JtHttpReply *reply)
{
    for (const JtRuntime *const *runtime = finder->settings->policy.runtimes; *runtime; runtime++)
        if (try_agent(finder, (*runtime)->agent, route, reply))
            return true;
    return false;
}

/* Leaves the reply in *reply if it is not the server's. */
static bool try_server(Finder *finder, const char *root, JtHttpReply *reply)
{
    if (!jt_search_may_ask(&finder->search, JT_ASKED_FOR_API))
        return false;
    jt_http_set_path(finder->http, root);
    JtService *service = jt_served_service_new(finder->http, finder->settings, finder->cancelled);
    g_autoptr(GError) failure = NULL;
    GPtrArray *snapshots = jt_served_service_try(service, finder->demand, &finder->search.deadline, reply, &failure);
    if (snapshots || jt_served_recognise(finder->http, reply) || jt_served_is_document(root)) {
        finder->finding = (JtFinding){.service = service, .snapshots = snapshots};
        finder->error = g_steal_pointer(&failure);
        return true;
    }
    jt_search_note(&finder->search, JT_ASKED_FOR_API, JT_SNAPSHOT_ROUTE, reply, failure);
    jt_service_free(service);
    jt_http_set_path(finder->http, finder->path);
    return false;
}

static bool is_of_prometheus(const json_t *reply)
{
    if (g_strcmp0(jt_json_get_text(reply, "status"), "success") == 0)
        return jt_json_get_text(json_object_get(reply, "data"), "resultType") != NULL;
    static const char *const errors[] = {"execution", "timeout", "unavailable", "bad_data", NULL};
    const char *kind = jt_json_get_text(reply, "errorType");
    return kind && g_strv_contains(errors, kind);
}

static bool try_prometheus(Finder *finder, const char *root)
{
    g_auto(JtHttpReply) reply = {0};
    jt_http_set_path(finder->http, root);
    if (!jt_search_ask(&finder->search, JT_ASKED_FOR_API, TRIVIAL_QUERY, &reply) || !is_of_prometheus(reply.json)) {
        jt_http_set_path(finder->http, finder->path);
        return false;
    }
    g_clear_error(&finder->error);
    take_first_sample(finder,
                      jt_prometheus_service_new(finder->http, "", finder->settings, finder->cancelled, &finder->error));
    return true;
}

/* The path without an end that matches the pattern, or NULL if it has none. */
static char *cut_end(const char *path, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(regex, path, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return NULL;
    return g_strndup(path, start);
}

/* Whether an agent has answered, but could not be opened. A page with nothing of use is such a one. */
static bool is_unsettled(const Finder *finder)
{
    return finder->error && !finder->finding.service;
}

/* The metrics of `jittop serve` and of Prometheus lead to those servers, which tell far more. */
static bool try_own_metrics(Finder *finder, const char *root, JtHttpReply *page)
{
    g_auto(JtHttpReply) reply = {0};
    bool may_be_jittops = page->body->len == 0 || strstr(page->body->str, "# TYPE jittop_");
    if (may_be_jittops && try_server(finder, root, &reply))
        return true;
    if (!try_agents(finder, jt_http_typed_route(finder->http), page))
        return false;
    if (is_unsettled(finder))
        try_prometheus(finder, root);
    return true;
}

static bool try_as_typed(Finder *finder)
{
    g_auto(JtHttpReply) reply = {0};
    const char *route = jt_http_typed_route(finder->http);
    if (!jt_search_ask(&finder->search, JT_ASKED_AS_TYPED, route, &reply))
        return false;
    g_autofree char *root = cut_end(finder->path, OWN_METRICS "$");
    if (root && reply.status == 200)
        return try_own_metrics(finder, root, &reply);
    if (root && reply.status / 100 == 5) /* an exporter would try to render its page at the routes under it too */
        finder->search.is_over = true;
    if (try_agents(finder, route, &reply))
        return true;
    /* Spring Boot, for one, knows no page by a name with a slash after it. */
    const char *without_slash = route + strspn(route, "/");
    if (reply.status != 404 || without_slash == route)
        return false;
    return jt_search_ask(&finder->search, JT_ASKED_FOR_PAGE, without_slash, &reply) &&
           try_agents(finder, without_slash, &reply);
}

/* Jolokia gives itself away in its answer to any route, and some exporters serve their page at every one. */
static bool try_server_or_any_route(Finder *finder)
{
    g_auto(JtHttpReply) reply = {0};
    if (try_server(finder, finder->path, &reply))
        return true;
    return reply.status && !reply.redirect && !finder->search.has_typed && try_agents(finder, "", &reply);
}

static bool try_usual_route(Finder *finder, const JtAgent *agent, const char *usual)
{
    g_auto(JtHttpReply) reply = {0};
    if (agent->greeting) {
        g_autofree char *greeting = g_strconcat(usual, agent->greeting, NULL);
        return jt_search_ask(&finder->search, JT_ASKED_FOR_API, greeting, &reply) &&
               try_agent(finder, agent, usual, &reply);
    }
    g_autofree char *route = g_strconcat(usual, strchr(jt_http_typed_route(finder->http), '?'), NULL);
    return jt_search_ask(&finder->search, JT_ASKED_FOR_PAGE, route, &reply) && try_agent(finder, agent, route, &reply);
}

static bool try_usual_routes(Finder *finder)
{
    for (const JtRuntime *const *runtime = finder->settings->policy.runtimes; *runtime; runtime++) {
        const JtAgent *agent = (*runtime)->agent;
        if (!agent)
            continue;
        for (const char *const *route = agent->usual_routes(finder->path); *route; route++)
            if (try_usual_route(finder, agent, *route))
                return true;
    }
    return false;
}

/* A URL that is only a host is fetched last, since it is most likely a home page. */
static bool try_all(Finder *finder)
{
    if (jt_served_is_document(finder->path))
        return try_server_or_any_route(finder);
    g_autofree char *root = cut_end(finder->path, PROMETHEUS_PAGES);
    if (root && try_prometheus(finder, root))
        return true;
    bool is_bare = !*finder->path && !*jt_http_typed_route(finder->http);
    if (!is_bare && try_as_typed(finder))
        return true;
    if (try_server_or_any_route(finder) || (!root && try_prometheus(finder, finder->path)))
        return true;
    bool has_agent = try_usual_routes(finder);
    if (!is_bare || finder->finding.service)
        return has_agent;
    if (try_prometheus(finder, MIMIR_ROOT))
        return true;
    if (has_agent)
        jt_search_add_obstacle(&finder->search, finder->error);
    return has_agent || try_as_typed(finder);
}

static const char *find_advice(const JtPolicy *policy)
{
    for (const JtRuntime *const *runtime = policy->runtimes; *runtime; runtime++)
        if ((*runtime)->agent && (*runtime)->agent->advice)
            return (*runtime)->agent->advice;
    return NULL;
}

JtFinding jt_find_service(JtHttp *http, const JtSettings *settings, const atomic_bool *cancelled,
                          const JtDemand *demand, GError **error)
{
    g_autofree char *path = g_strdup(jt_http_path(http));
    Finder finder = {
        .search = jt_search_begin(http, settings->policy.timeout, cancelled),
        .http = http,
        .settings = settings,
        .cancelled = cancelled,
        .demand = demand,
        .path = path,
    };
    if (!try_all(&finder))
        jt_search_explain(&finder.search, find_advice(&settings->policy), error);
    else if (finder.error)
        g_propagate_error(error, finder.error);
    if (!finder.finding.service)
        jt_http_set_path(http, path);
    jt_search_end(&finder.search);
    return finder.finding;
}
