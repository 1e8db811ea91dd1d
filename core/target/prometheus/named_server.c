#include "core/target/prometheus/named_server.h"

#include "core/net/loopback.h"

#define NO_PORT (-1)
#define URL_FLAGS (G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY | G_URI_FLAGS_PARSE_RELAXED)

/* A URL of the configuration that fits the label. */
typedef struct {
    const JtGroup *group;
    const char *url;
    char *place; /* the URL in one spelling, without password and fragment */
} Candidate;

static void clear_candidate(Candidate *candidate)
{
    g_free(candidate->place);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, clear_candidate)

/* NULL unless the label is HOST or HOST:PORT and no more. */
static GUri *parse_instance(const char *instance)
{
    const char *pattern = "^([A-Za-z0-9_.-]{1,253}|\\[[0-9A-Fa-f:.]{2,45}\\])(:[0-9]{1,5})?$";
    if (!g_regex_match_simple(pattern, instance, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    g_autofree char *url = g_strconcat("http://", instance, NULL);
    return g_uri_parse(url, URL_FLAGS, NULL);
}

/* NULL for a target that is no URL. */
static GUri *parse_url(const char *target)
{
    g_autoptr(GUri) uri = g_uri_parse(target, URL_FLAGS, NULL);
    if (!uri || !g_uri_get_host(uri))
        return NULL;
    const char *scheme = g_uri_get_scheme(uri);
    return g_str_equal(scheme, "http") || g_str_equal(scheme, "https") ? g_steal_pointer(&uri) : NULL;
}

static int port_of(GUri *url)
{
    if (g_uri_get_port(url) != NO_PORT)
        return g_uri_get_port(url);
    return g_str_equal(g_uri_get_scheme(url), "https") ? 443 : 80;
}

static char *place_of(GUri *url)
{
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(url), -1);
    char *place =
        g_uri_join(URL_FLAGS, g_uri_get_scheme(url), NULL, host, port_of(url), g_uri_get_path(url), NULL, NULL);
    for (char *end = strchr(place, '\0'); end[-1] == '/';)
        *--end = '\0';
    return place;
}

static bool fits(GUri *url, GUri *label)
{
    if (g_ascii_strcasecmp(g_uri_get_host(url), g_uri_get_host(label)) != 0)
        return false;
    return g_uri_get_port(label) == NO_PORT || g_uri_get_port(label) == port_of(url);
}

static bool has_credentials(const JtGroup *group)
{
    return group->access.token_file || group->access.basic_file || group->access.headers;
}

/* Where several groups name one URL, the first with credentials counts. Fails if another URL has fitted before. */
static bool consider(Candidate *best, Candidate next, const char *instance, GError **error)
{
    if (best->url && !g_str_equal(best->place, next.place))
        return jt_fail(error, JT_ERROR_REFUSED,
                       "both %s and %s in the configuration fit the instance %s; keep one, or give each an instance "
                       "label with its own host and port",
                       best->place, next.place, instance);
    if (!best->url || (!has_credentials(best->group) && has_credentials(next.group))) {
        clear_candidate(best);
        *best = (Candidate){.group = next.group, .url = next.url, .place = g_strdup(next.place)};
    }
    return true;
}

static bool find_server(const JtSettings *settings, const char *excepted, const char *instance, Candidate *best,
                        GError **error)
{
    g_autoptr(GUri) label = parse_instance(instance);
    if (!label)
        return jt_fail(error, JT_ERROR_NOT_FOUND, "its instance label is not the HOST:PORT of its server");
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(settings->groups), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const JtGroup *group = g_hash_table_lookup(settings->groups, name->data);
        for (guint i = 0; i < group->targets->len; i++) {
            g_autoptr(GUri) url = parse_url(group->targets->pdata[i]);
            if (!url || !fits(url, label))
                continue;
            g_auto(Candidate) next = {.group = group, .url = group->targets->pdata[i], .place = place_of(url)};
            if (!g_str_equal(next.place, excepted) && !consider(best, next, instance, error))
                return false;
        }
    }
    if (!best->url)
        return jt_fail(error, JT_ERROR_NOT_FOUND, "the configuration does not name its server, %s", instance);
    return true;
}

JtHttp *jt_named_server_http(const JtSettings *settings, const JtHttp *prometheus, const char *instance, const char *id,
                             GError **error)
{
    g_autoptr(GUri) own_url = parse_url(jt_http_base(prometheus));
    g_autofree char *own_place = own_url ? place_of(own_url) : g_strdup("");
    g_auto(Candidate) server = {0};
    if (!find_server(settings, own_place, instance, &server, error))
        return NULL;

    g_auto(JtAccess) access = {0};
    jt_access_inherit(&access, &server.group->access);
    jt_access_inherit(&access, &settings->remote_section);
    g_autoptr(GString) url = g_string_new_len(server.url, (gssize)strcspn(server.url, "#"));
    g_string_append_c(url, '#');
    g_string_append_uri_escaped(url, id, NULL, FALSE);
    return jt_http_new(url->str, &access, error);
}

char *jt_named_server_advice(const char *instance)
{
    g_autoptr(GUri) label = parse_instance(instance);
    if (!label)
        return g_strdup("name the URL of its `jittop serve` as a target of its own");
    /* Off loopback, a server wants TLS. */
    const char *scheme = jt_host_is_local(g_uri_get_host(label)) ? "http" : "https";
    return g_strdup_printf("if that server is yours, add a [group NAME] with `targets = %s://%s%s` and "
                           "`token-file = FILE` to the configuration",
                           scheme, instance, g_uri_get_port(label) == NO_PORT ? ":PORT" : "");
}
