/* Which of the running compiles a request to stop means. */
#pragma once

#include "core/model/pattern.h"
#include "core/runtime/sentry.h"

typedef struct {
    JtPattern *pattern; /* or NULL */
    double id;          /* or NAN */
} JtCompileWish;

/* The JtCompiles that match and are of a kind that can be stopped: at least one. With no wish, it watches until one
 * stands out. They borrow from the sentry's last look. */
GArray *jt_compiles_choose(JtSentry *sentry, const JtCompileWish *wish, GError **error);

void jt_compile_wish_clear(JtCompileWish *wish);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtCompileWish, jt_compile_wish_clear)
