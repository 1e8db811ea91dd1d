/* From the user's words to targets. Nothing here signals a process or opens a connection. */
#pragma once

#include "core/target/target.h"

/* The JtTargets that a NULL-terminated list of TARGET arguments names, each once. Every one must name some. */
GPtrArray *jt_targets_resolve(char *const *names, const JtSettings *settings, GError **error);
/* The same for a command that waits for more: parts of names are added to `followed`, which owns them, and one
 * that is forced with `name:` need not match yet. */
GPtrArray *jt_targets_resolve_following(char *const *names, const JtSettings *settings, GPtrArray *followed,
                                        GError **error);
