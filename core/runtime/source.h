/* Where a target's bytes come from: a process on this host, a file, or something distant that one runtime has opened.
 * A source knows nothing of what they mean. One thread uses it at a time. */
#pragma once

#include "core/model/snapshot.h"
#include "core/os/process.h"
#include "core/os/tail.h"
#include "core/runtime/jit_event.h"

/* A long backlog is read in slices of this length. */
#define JT_SLICE_SECONDS 0.5

typedef struct JtSource JtSource;

typedef struct {
    /* The name of the runtime that made a source of this kind, and that alone knows the rest of it. Otherwise NULL. */
    const char *runtime;
    /* Optional. Starts a look. Fails with JT_ERROR_GONE once the target has ended. */
    bool (*refresh)(JtSource *source, GError **error);
    /* A file's. Hands over the lines, or the events, that have come since the last call. */
    bool (*read)(JtSource *source, JtExtent extent, const JtLineSink *lines, const JtJitSink *events, GError **error);
    void (*free)(JtSource *source);
} JtSourceOps;

struct JtSource {
    const JtSourceOps *ops;
    JtIdentity identity;
    JtTargetState state;
    JtProcess *process; /* when it runs on this host */
    JtReading reading;  /* of a file */
    /* These two are NULL until a target owns the source. */
    atomic_int *percent_read;     /* for another thread to watch a long read */
    const atomic_bool *cancelled; /* set from another thread to end a wait */
};

static inline bool jt_source_is_of(const JtSource *source, const char *runtime)
{
    return g_strcmp0(source->ops->runtime, runtime) == 0;
}

/* Whether it has lines or events to hand over. A process that was found in a file has none of its own. */
static inline bool jt_source_is_stream(const JtSource *source)
{
    return source->ops->read != NULL;
}

static inline void jt_source_free(JtSource *source)
{
    jt_identity_clear(&source->identity);
    source->ops->free(source);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSource, jt_source_free)
