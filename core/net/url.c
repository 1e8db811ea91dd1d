#include "core/net/url.h"

#include "core/model/text.h"

GUri *jt_url_parse(const char *url)
{
    GUri *uri =
        g_uri_parse(url, G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY | G_URI_FLAGS_PARSE_RELAXED, NULL);
    if (uri && g_uri_get_host(uri) && *g_uri_get_host(uri) && g_str_has_prefix(g_uri_get_scheme(uri), "http"))
        return uri;
    g_clear_pointer(&uri, g_uri_unref);
    return NULL;
}

char *jt_url_origin(GUri *uri)
{
    int usual = g_str_equal(g_uri_get_scheme(uri), "https") ? 443 : 80;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int port = g_uri_get_port(uri) == usual ? -1 : g_uri_get_port(uri);
    return g_uri_join(0, g_uri_get_scheme(uri), NULL, host, port, "", NULL, NULL);
}

char *jt_url_path(GUri *uri)
{
    const char *path = g_uri_get_path(uri);
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return g_strndup(path, length);
}

char *jt_url_fragment(const char *url)
{
    const char *typed = jt_after(url, "#");
    if (!typed || !*typed)
        return NULL;
    char *decoded = strchr(typed, '"') ? NULL : g_uri_unescape_string(typed, NULL);
    return decoded ? decoded : g_strdup(typed);
}
