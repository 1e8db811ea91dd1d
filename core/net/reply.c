#include "core/net/reply.h"

#include "core/model/text.h"

/* So much of a body's start tells whether it is text. */
#define TELLING_BYTES 256
#define SMALL_JSON (1 << 20)

void jt_http_reply_take_header(JtHttpReply *reply, const char *line, size_t length)
{
    g_autofree char *header = g_strchomp(g_ascii_strdown(line, (gssize)length));
    if (g_str_has_prefix(header, "http/")) {
        g_clear_pointer(&reply->type, g_free);
        reply->is_framed = !g_str_has_prefix(header, "http/1");
        reply->wants_password = false;
    } else if (g_str_has_prefix(header, "www-authenticate: basic")) {
        reply->wants_password = true;
    } else if (g_str_has_prefix(header, "content-type:")) {
        jt_set_text(&reply->type, jt_after(header, ":"));
    } else if (g_str_has_prefix(header, "content-length:") || g_str_has_prefix(header, "transfer-encoding:")) {
        reply->is_framed = true;
    }
}

void jt_http_reply_finish(JtHttpReply *reply, int status, GString *body)
{
    if (g_str_has_prefix(body->str, JT_UTF8_BOM))
        g_string_erase(body, 0, strlen(JT_UTF8_BOM));
    reply->status = status;
    reply->html = body->str[strspn(body->str, " \t\r\n")] == '<';
    reply->body = body;
}

void jt_http_reply_parse_small_json(JtHttpReply *reply)
{
    if (reply->body->len <= SMALL_JSON)
        reply->json = jt_json_parse(reply->body->str, reply->body->len, NULL);
}

void jt_http_reply_clear(JtHttpReply *reply)
{
    json_decref(reply->json);
    if (reply->body)
        g_string_free(reply->body, TRUE);
    g_free(reply->type);
    g_free(reply->location);
    *reply = (JtHttpReply){0};
}

bool jt_http_reply_has_type(const JtHttpReply *reply, const char *part)
{
    return reply->type && strstr(reply->type, part);
}

static bool is_binary(const JtHttpReply *reply)
{
    for (size_t i = 0; i < MIN(reply->body->len, TELLING_BYTES); i++) {
        char byte = reply->body->str[i];
        if (g_ascii_iscntrl(byte) && !g_ascii_isspace(byte) && byte != '\033')
            return true;
    }
    return false;
}

static bool is_refusal(const JtHttpReply *reply)
{
    return reply->status == 401 || reply->status == 403;
}

static bool mentions(const char *text, const char *pattern)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_login_page(const JtHttpReply *reply)
{
    if (mentions(jt_after(reply->location, "://"), "/.*(log[-_]?[io]n|sign[-_]?in|oauth|/auth|/sso|saml)"))
        return true;
    if (!reply->html || reply->status != 200)
        return false;
    return mentions(reply->body->str, "type=.?password|<(title|h1|h2)>[^<]{0,80}\\b(log|sign) ?(in|on)\\b");
}

static const char *describe_body(const JtHttpReply *reply)
{
    if (reply->html)
        return is_login_page(reply) ? "HTML, a login page" : "HTML";
    if (reply->json)
        return "JSON of another kind";
    if (!reply->body || !reply->body->len)
        return "an empty body";
    if (is_binary(reply))
        return "binary data";
    return reply->status == 200 ? "text that is not JSON or metrics" : "text";
}

static char *describe_answer(const JtHttpReply *reply)
{
    if (is_refusal(reply) && reply->credentials == JT_CREDENTIALS_SENT)
        return g_strdup_printf("turned down the credentials (HTTP %d)", reply->status);
    if (is_refusal(reply))
        return g_strdup_printf("wants credentials (HTTP %d)", reply->status);
    return g_strdup_printf("answered HTTP %d with %s", reply->status, describe_body(reply));
}

char *jt_http_reply_describe(const JtHttpReply *reply)
{
    if (!reply->redirect)
        return describe_answer(reply);
    if (reply->status / 100 == 3)
        return g_strdup_printf("redirects (HTTP %d) to %.200s, where jittop does not follow", reply->redirect,
                               reply->location);
    g_autofree char *answer = describe_answer(reply);
    return g_strdup_printf("redirects (HTTP %d) to %.200s, which %s", reply->redirect, reply->location, answer);
}

const char *jt_http_reply_way_out(const JtHttpReply *reply)
{
    if (is_refusal(reply) && reply->credentials == JT_CREDENTIALS_WITHHELD)
        return "credentials do not follow a redirect to another origin, so give the final URL";
    if (is_refusal(reply) && reply->credentials == JT_CREDENTIALS_SENT)
        return "check --token-file, or --basic-file for a password";
    if (is_refusal(reply))
        return "give --token-file, or --basic-file for a password";
    if (is_login_page(reply))
        return "jittop cannot fill in a login page, so give --token-file, --basic-file or --header 'Cookie: ...'";
    if (reply->status / 100 == 3)
        return "give the final URL";
    if (reply->status == 406)
        return "it offers no format that jittop reads: Prometheus text, OpenMetrics or JSON";
    if (reply->status == 429)
        return "it limits requests, so give a longer --interval";
    if (reply->status / 100 == 5)
        return "the server, or a proxy before it, is failing or still starting";
    return NULL;
}

JtErrorCode jt_http_reply_code(const JtHttpReply *reply)
{
    if (is_refusal(reply) || is_login_page(reply))
        return JT_ERROR_PERMISSION;
    if (reply->status / 100 == 3 || reply->status / 100 == 5)
        return JT_ERROR_FAILED;
    return JT_ERROR_MALFORMED;
}

bool jt_http_reply_reject(const JtHttpReply *reply, const char *url, GError **error)
{
    g_autofree char *account = jt_http_reply_describe(reply);
    const char *way_out = jt_http_reply_way_out(reply);
    return jt_fail(error, jt_http_reply_code(reply), "%s %s; %s", url, account,
                   way_out ? way_out : "is it the right URL?");
}
