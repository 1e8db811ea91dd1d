/* One way into a target. A source offers abilities; one that it lacks is NULL. One thread uses it at a time. */
#pragma once

#include "core/model/snapshot.h"
#include "core/runtime/hotspot/jvm/jvm.h"
#include "core/runtime/jit_event.h"
#include "core/runtime/segment/reader.h"

typedef struct JtSource JtSource;

/* A command that takes an MBean's name or a pattern, and then attributes. Its reply is Jolokia's JSON value. */
#define JT_READ_MBEANS "MBeans.read"

typedef struct {
    char *text; /* never blank, and without its line end and colours; a reader must not change it */
    size_t length;
    bool unterminated; /* the input ends in it, so it may have been cut */
} JtLine;

/* Returns whether the line meant anything to it. A source hands it the data of its sink. */
typedef bool (*JtLineReader)(const JtLine *line, void *data);

typedef struct {
    /* Starts a sample. Fails with JT_ERROR_GONE once the target has ended. */
    bool (*refresh)(JtSource *source, GError **error);
    /* Runs a HotSpot diagnostic command. This is attaching. */
    char *(*command)(JtSource *source, const char *command, const JtDeadline *deadline, GError **error);
    /* Told before `refresh` which commands, of char *, will probably follow, for a source that can batch them. */
    void (*expect)(JtSource *source, GPtrArray *commands);
    /* Hands over the lines, or the events, that have come since the last call, for a slice of time.
     * With `to_the_end` it reads them all, and waits for a pipe to close. */
    bool (*read)(JtSource *source, bool to_the_end, JtLineReader reader, const JtJitSink *sink, GError **error);
    void (*free)(JtSource *source);
} JtSourceOps;

/* What a source knows of a process that is not on this host; NAN where it does not. */
typedef struct {
    const char *access;
    double uptime, rss;
    double jit_seconds; /* CPU or compile time so far */
} JtVitals;

/* How far a file has been read. */
typedef struct {
    double unread;  /* a share; 0 for a pipe */
    bool caught_up; /* all that is there has been read */
    bool settled;   /* a file has not changed for a while, or a pipe has closed */
    bool piped;
    const char *damage; /* where and why it stops short, or NULL */
} JtReading;

struct JtSource {
    const JtSourceOps *ops;
    JtIdentity identity;
    JtTargetState state;
    JtProcess *process; /* when it runs on this host */
    JtJvm *jvm;         /* when that process is a JVM */
    JtSegment *segment; /* when that process has a probe */
    const JtVitals *vitals;
    JtReading reading;
    atomic_int *percent_read;     /* for another thread to watch a long read; NULL until a target owns the source */
    bool has_mbeans;              /* it takes JT_READ_MBEANS */
    const atomic_bool *cancelled; /* set from another thread to end a wait; NULL until a target owns the source */
};

/* A local process. Opening only reads /proc, and fails with JT_ERROR_UNSUPPORTED if there is nothing to watch.
 * One that the user `named` is examined more closely. */
JtSource *jt_local_source_open(pid_t pid, bool named, GError **error);

/* A file, a growing file or a pipe; "-" is standard input. */
JtSource *jt_file_source_open(const char *path, GError **error);

static inline void jt_source_free(JtSource *source)
{
    jt_identity_clear(&source->identity);
    source->ops->free(source);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSource, jt_source_free)
