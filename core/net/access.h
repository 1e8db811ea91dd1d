/* How to get into a URL. Secrets are named by file, so that none is in an argument or in the configuration. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Starts zeroed. */
typedef struct {
    char *token_file;
    char *basic_file; /* holds USER:PASSWORD */
    char *ca_file;
    GPtrArray *headers; /* of "Name: value" or "@FILE"; or NULL */
} JtAccess;

/* `name` is token-file, basic-file, ca-file or header. Any other is JT_ERROR_NOT_FOUND. */
bool jt_access_set(JtAccess *access, const char *name, const char *value, GError **error);
/* Fills what `access` lacks from `defaults`, and adds their headers. */
void jt_access_inherit(JtAccess *access, const JtAccess *defaults);
void jt_access_clear(JtAccess *access);
/* The request headers, of char *, with the files read. */
GPtrArray *jt_access_headers(const JtAccess *access, GError **error);

/* The one line of a file that holds a secret. No error repeats it. */
char *jt_secret_read(const char *path, GError **error);
/* The same for a bearer token, which is one word of ASCII. */
char *jt_token_read(const char *path, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtAccess, jt_access_clear)
