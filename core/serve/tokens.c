#include "core/serve/tokens.h"

#include "core/net/access.h"
#include "core/store/new_file.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

#define DIGEST_SIZE sizeof(((JtTokens *)NULL)->digests[0])

static void digest(const char *token, guint8 *into)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)token, -1);
    g_checksum_get_digest(checksum, into, &(gsize){DIGEST_SIZE});
}

static JtRole role_of(const JtTokens *tokens, const char *token)
{
    guint8 offered[DIGEST_SIZE];
    digest(token, offered);
    JtRole found = JT_STRANGER;
    for (JtRole role = JT_VIEWER; role <= JT_OPERATOR; role++) {
        volatile unsigned difference = !tokens->given[role];
        for (size_t i = 0; i < sizeof offered; i++)
            difference |= offered[i] ^ tokens->digests[role][i];
        found = difference ? found : role;
    }
    return found;
}

bool jt_tokens_load(JtTokens *tokens, JtRole role, const char *path, GError **error)
{
    g_autofree char *token = jt_token_read(path, error);
    if (!token)
        return false;
    if (strlen(token) < JT_SHORTEST_TOKEN)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the token in %s is under %d characters; `openssl rand -hex 32` makes one", path,
                       JT_SHORTEST_TOKEN);
    if (role_of(tokens, token) != JT_STRANGER)
        return jt_fail(error, JT_ERROR_REFUSED, "the read token is the main one too, so it could make changes");
    digest(token, tokens->digests[role]);
    tokens->given[role] = true;
    return true;
}

JtRole jt_tokens_role(const JtTokens *tokens, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!authorization || g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return JT_STRANGER;
    g_autofree char *token = g_strstrip(g_strdup(authorization + strlen(scheme)));
    return role_of(tokens, token);
}

static bool make_token_file(const char *path, GError **error)
{
    guint8 random[32];
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0700) < 0 || getrandom(random, sizeof random, 0) != sizeof random)
        return jt_fail(error, JT_ERROR_FAILED, "cannot make %s (%s); give --token-file", path, g_strerror(errno));
    g_autofree char *token = g_compute_checksum_for_data(G_CHECKSUM_SHA256, random, sizeof random);
    g_autofree char *line = g_strconcat(token, "\n", NULL);
    g_autoptr(GError) cause = NULL;
    if (jt_new_file_write(path, line, strlen(line), 0600, &cause))
        return true;
    if (jt_error_is(cause, JT_ERROR_REFUSED))
        return true; /* another server has just made one, and that will do */
    return jt_fail(error, cause->code, "%s; give --token-file", cause->message);
}

char *jt_token_file_default(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_user_state_dir(), "jittop", "token", NULL);
    struct stat about;
    if (stat(path, &about) < 0)
        return make_token_file(path, error) ? g_steal_pointer(&path) : NULL;
    if (about.st_mode & 077)
        return jt_fail_null(error, JT_ERROR_REFUSED, "other users can read %s; remove it, and jittop makes a new one",
                            path);
    return g_steal_pointer(&path);
}
