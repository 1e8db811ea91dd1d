/* The bearer tokens that a server accepts. Only their digests are kept. */
#pragma once

#include "core/model/error.h"

#define JT_SHORTEST_TOKEN 8

typedef enum { JT_STRANGER, JT_VIEWER, JT_OPERATOR } JtRole;

/* Starts zeroed. */
typedef struct {
    bool given[JT_OPERATOR + 1];
    guint8 digests[JT_OPERATOR + 1][32];
} JtTokens;

bool jt_tokens_load(JtTokens *tokens, JtRole role, const char *path, GError **error);
/* The role that the value of an Authorization header proves. Its time does not depend on how much of it is right. */
JtRole jt_tokens_role(const JtTokens *tokens, const char *authorization);

/* The path of $XDG_STATE_HOME/jittop/token, which is made if it is missing. One that others can read is refused. */
char *jt_token_file_default(GError **error);
