/* A close watch on a process's running compiles, and the means to stop one. It sends the process no command, so nothing
 * that happens there can hold it up. One thread uses a sentry at a time. */
#pragma once

#include "core/model/request.h"
#include "core/runtime/answers.h"

typedef enum {
    JT_STOP_PENDING,  /* the compile still runs */
    JT_STOP_HEEDED,   /* it has given up */
    JT_STOP_OVERTAKEN /* it has finished by itself */
} JtStopProgress;

typedef struct JtSentry JtSentry;

typedef struct {
    /* The running compiles, of JtCompile, until the next look. NULL once the process is ending. */
    const GArray *(*look)(JtSentry *sentry);
    /* Whether a look may find something new. This costs a fraction of one. */
    bool (*has_stirred)(JtSentry *sentry);
    /* Whether any compile of this process may be stopped. *risk is a static sentence on what a stop can do to it. */
    bool (*may_stop_any)(JtSentry *sentry, JtForce force, const char **risk, GError **error);
    /* The same for one compile of the last look. */
    bool (*may_stop)(JtSentry *sentry, const JtCompile *compile, JtForce force, GError **error);
    /* Tells a compile of the last look to stop, if it may. Call `follow` from then on, until it is no longer pending.
     */
    bool (*stop)(JtSentry *sentry, const JtCompile *compile, JtForce force, GError **error);
    /* What has come of the stop of the compile with this id. It tells that again where the first word has not held, and
     * sets an error while it has not been able to tell it at all. */
    JtStopProgress (*follow)(JtSentry *sentry, double id, GError **error);
    void (*free)(JtSentry *sentry);
} JtSentryOps;

struct JtSentry {
    const JtSentryOps *ops;
};

static inline void jt_sentry_free(JtSentry *sentry)
{
    sentry->ops->free(sentry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSentry, jt_sentry_free)
