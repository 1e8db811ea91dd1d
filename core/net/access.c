#include "core/net/access.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/os/io.h"
#include "core/os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define MAX_SECRET_FILE 16384

static bool is_header(const char *line)
{
    return g_regex_match_simple("^[A-Za-z0-9_.-]+:[^\\r\\n]*$", line, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void add_header(JtAccess *access, const char *header)
{
    if (!access->headers)
        access->headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(access->headers, g_strdup(header));
}

static void set_path(char **slot, const char *path)
{
    g_free(*slot);
    *slot = jt_expand_home(path);
}

bool jt_access_set(JtAccess *access, const char *name, const char *value, GError **error)
{
    if (g_str_equal(name, "token-file")) {
        set_path(&access->token_file, value);
    } else if (g_str_equal(name, "basic-file")) {
        set_path(&access->basic_file, value);
    } else if (g_str_equal(name, "ca-file")) {
        set_path(&access->ca_file, value);
    } else if (g_str_equal(name, "header")) {
        if (*value != '@' && !is_header(value))
            return jt_fail(error, JT_ERROR_USAGE, "a header is 'Name: value', or @FILE for a file of such lines");
        add_header(access, value);
    } else {
        return jt_fail(error, JT_ERROR_NOT_FOUND,
                       "there is no '%s'; there are token-file, basic-file, ca-file and header", name);
    }
    return true;
}

void jt_access_inherit(JtAccess *access, const JtAccess *defaults)
{
    if (!access->token_file && !access->basic_file) {
        access->token_file = g_strdup(defaults->token_file);
        access->basic_file = g_strdup(defaults->basic_file);
    }
    if (!access->ca_file)
        access->ca_file = g_strdup(defaults->ca_file);
    for (guint i = 0; defaults->headers && i < defaults->headers->len; i++)
        add_header(access, defaults->headers->pdata[i]);
}

void jt_access_clear(JtAccess *access)
{
    g_free(access->token_file);
    g_free(access->basic_file);
    g_free(access->ca_file);
    g_clear_pointer(&access->headers, g_ptr_array_unref);
    *access = (JtAccess){0};
}

/* The lines that are not blank, without the blanks around them. A pipe will do, as from `<(pass show jittop)`. */
static GPtrArray *read_lines_now(const char *path, GError **error)
{
    char text[MAX_SECRET_FILE + 1];
    size_t length = 0;
    g_auto(JtFd) fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : 1;
    while (count > 0 && length < sizeof text) {
        count = read(fd, text + length, sizeof text - length);
        length += MAX(count, 0);
    }
    if (count < 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot read %s: %s", path, g_strerror(errno));
    if (length > MAX_SECRET_FILE || memchr(text, '\0', length))
        return jt_fail_null(error, JT_ERROR_FAILED, "%s is UTF-16, binary or over 16K; save it as UTF-8", path);
    text[length] = '\0';
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    char *cursor = text + (g_str_has_prefix(text, JT_UTF8_BOM) ? strlen(JT_UTF8_BOM) : 0);
    for (char *line = NULL; (line = jt_next_line(&cursor));)
        if (*g_strchug(line))
            g_ptr_array_add(lines, g_strdup(line));
    return lines;
}

/* A pipe gives its lines once, and each URL needs them. */
static GPtrArray *read_lines(const char *path, GError **error)
{
    static GMutex mutex;
    static GHashTable *known;
    JT_LOCK(&mutex);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *lines = g_hash_table_lookup(known, path);
    if (lines)
        return g_ptr_array_ref(lines);
    bool can_be_read_again = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    lines = read_lines_now(path, error);
    if (lines && !can_be_read_again)
        g_hash_table_insert(known, g_strdup(path), g_ptr_array_ref(lines));
    return lines;
}

char *jt_secret_read(const char *path, GError **error)
{
    g_autoptr(GPtrArray) lines = read_lines(path, error);
    if (lines && lines->len != 1)
        return jt_fail_null(error, JT_ERROR_FAILED, "%s must hold one line, and holds %u", path, lines->len);
    return lines ? g_strdup(lines->pdata[0]) : NULL;
}

char *jt_token_read(const char *path, GError **error)
{
    g_autofree char *token = jt_secret_read(path, error);
    for (const char *at = token; at && *at; at++)
        if (!g_ascii_isgraph(*at))
            return jt_fail_null(error, JT_ERROR_FAILED, "%s must hold only the token: one word of ASCII", path);
    return g_steal_pointer(&token);
}

static char *bearer_authorization(const char *path, GError **error)
{
    g_autofree char *token = jt_token_read(path, error);
    if (!token)
        return NULL;
    return g_strconcat("Authorization: Bearer ", token, NULL);
}

static char *basic_authorization(const char *path, GError **error)
{
    g_autofree char *secret = jt_secret_read(path, error);
    if (!secret)
        return NULL;
    if (!strchr(secret, ':'))
        return jt_fail_null(error, JT_ERROR_FAILED, "%s must hold USER:PASSWORD", path);
    g_autofree char *encoded = g_base64_encode((const guchar *)secret, strlen(secret));
    return g_strconcat("Authorization: Basic ", encoded, NULL);
}

static char *authorization(const JtAccess *access, GError **error)
{
    if (access->token_file && access->basic_file)
        return jt_fail_null(error, JT_ERROR_USAGE, "give a token-file or a basic-file, not both");
    if (access->token_file)
        return bearer_authorization(access->token_file, error);
    return basic_authorization(access->basic_file, error);
}

static bool add_from_file(GPtrArray *headers, const char *name, GError **error)
{
    g_autofree char *path = jt_expand_home(name);
    g_autoptr(GPtrArray) lines = read_lines(path, error);
    for (guint i = 0; lines && i < lines->len; i++) {
        if (!is_header(lines->pdata[i]))
            return jt_fail(error, JT_ERROR_FAILED, "each line of %s must be 'Name: value'", path);
        g_ptr_array_add(headers, g_strdup(lines->pdata[i]));
    }
    return lines != NULL;
}

GPtrArray *jt_access_headers(const JtAccess *access, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    if (access->token_file || access->basic_file) {
        char *header = authorization(access, error);
        if (!header)
            return NULL;
        g_ptr_array_add(headers, header);
    }
    for (guint i = 0; access->headers && i < access->headers->len; i++) {
        const char *header = access->headers->pdata[i];
        if (*header != '@')
            g_ptr_array_add(headers, g_strdup(header));
        else if (!add_from_file(headers, header + 1, error))
            return NULL;
    }
    return g_steal_pointer(&headers);
}
