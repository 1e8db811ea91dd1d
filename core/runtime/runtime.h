/* A runtime is one const descriptor: all that jittop knows of one kind of program, such as HotSpot or ART.
 * Only its name and `open` are required. Several can read one target, as HotSpot and Truffle do. */
#pragma once

#include "core/net/http.h"
#include "core/runtime/context.h"
#include "core/runtime/crashes.h"
#include "core/runtime/jit_reader.h"
#include "core/runtime/limits.h"
#include "core/runtime/rings.h"
#include "core/runtime/savers.h"
#include "core/runtime/sentry.h"

/* A runtime's side of questions.h. A function that returns NULL or false and sets no error leaves the question to the
 * next runtime, as one that is missing does. So does JT_ERROR_UNSUPPORTED, whose message is shown if none answers.
 * An answer belongs to the state. */
typedef struct {
    bool (*vitals)(void *state, JtVitals *vitals); /* they start unknown */
    const JtThreads *(*threads)(void *state, GError **error);
    const JtCpuUse *(*cpu_use)(void *state, GError **error);
    const JtMemoryUse *(*memory_use)(void *state, GError **error);
    const JtCompiles *(*compiles)(void *state, GError **error);
    const JtCompiles *(*running_compiles)(void *state, GError **error);
    const JtCompiles *(*last_compiles)(void *state, GError **error);
    const JtCodeHeaps *(*code_heaps)(void *state, GError **error);
    JtMethods *(*methods)(void *state, GError **error);
    const JtCompileMemory *(*compile_memory)(void *state, GError **error);
    const JtJobs *(*jobs)(void *state, GError **error);
    const JtLimitList *(*limits)(void *state, GError **error);
    const JtLimitLookup *(*limit_lookup)(void *state, GError **error);
    const JtSavers *(*savers)(void *state, GError **error);
    const JtKnobs *(*knobs)(void *state, GError **error);
    const JtFlags *(*flags)(void *state, GError **error);
    const JtCrashes *(*crashes)(void *state, GError **error);

    /* Every runtime is asked these two, and adds to the same answer. */
    /* Reads the routes that are read only on demand. True if it covers the topic. */
    bool (*events)(void *state, JtTopic topic, JtCoverage *coverage, GError **error);
    void (*rings)(void *state, JtRingScope scope, JtRings *rings, GError **error);
} JtRuntimeAnswers;

/* A runtime's side of changes.h. False with no error leaves the change to the next runtime, and any error ends it. */
typedef struct {
    bool (*ceilings)(void *state, JtEditor editor, const JtRequest *request, JtOutcome *outcome, GError **error);
    bool (*trace)(void *state, JtTrace trace, const JtRequest *request, JtOutcome *outcome, GError **error);
    bool (*dump)(void *state, const JtRequest *request, JtOutcome *outcome, GError **error);
    bool (*knob)(void *state, guint index, double value, double *taken, GError **error);
    bool (*sentry)(void *state, JtSentry **sentry, GError **error);
} JtRuntimeChanges;

/* What an agent is opened with. */
typedef struct {
    JtHttp *http;       /* the source borrows it */
    const char *route;  /* from its base to the agent. It may end with a query */
    JtHttpReply *reply; /* the one by which the agent was just recognised, to use up; or NULL */
    const JtPolicy *policy;
    const JtDeadline *deadline;
} JtAgentPlace;

/* An agent in the target that answers at a URL. */
typedef struct {
    /* Whether a reply to any GET is such an agent's. */
    bool (*recognise)(const JtHttpReply *reply);
    /* The routes where it usually is, under a URL with this path. The list ends with NULL. */
    const char *const *(*usual_routes)(const char *path);
    /* A route of its own, under those, that answers in JSON at little cost. NULL if it is a page, and has no other. */
    const char *greeting;
    /* Once the agent belongs to another process, the source is gone. */
    JtSource *(*open)(const JtAgentPlace *place, GError **error);

    /* The rest is optional. */
    const char *advice; /* for a URL where none was found */
    /* The source of the process that has replaced one that is gone. The user then sees only that. */
    JtSource *(*take_successor)(JtSource *gone);
    double rest;         /* the pause after a look, as a multiple of the time that the look took */
    const char *refusal; /* why it takes no change at all, and the way out */
} JtAgent;

/* A program that runs a source file. Its texts are the caller's. */
typedef struct {
    char *program;
    char *description;
    bool allows_stop; /* of a compile, without force */
} JtLauncher;

/* How the runtime's programs are launched. This needs no target. Lists of limits hold JtLimits of jittop's. */
typedef struct {
    /* The flags, of char *, that repeat the limits. Where a flag cannot say exactly the same, a note says so.
     * The version may be NULL. */
    GPtrArray *(*flags_for)(const char *version, const GArray *limits, JtOutcome *outcome);
    /* The flags that load the limits from a file at `path`, whose *text says exactly what they do. */
    GPtrArray *(*file_for)(const GArray *limits, const char *path, char **text, GError **error);
    /* The one flag that caps a pattern's nodes on that version, which may be NULL. */
    char *(*node_flag)(const char *version, const char *pattern, double nodes);
    /* Whether a compile is stopped without force on that version. */
    bool (*allows_stop)(const char *version);
    /* False if this host has none. */
    bool (*find_launcher)(JtLauncher *launcher);
} JtLaunching;

/* What a line of a file has meant to the reader of one kind of report. */
typedef struct {
    bool taken;      /* it is part of such a report, so it is no event and the file is understood */
    bool wants_next; /* the reader is to see the next line, marked or not */
} JtLineFate;

/* Finds one kind of report, such as a crash log, among any other lines. Lines may have any prefix. */
typedef struct {
    const char *const *markers; /* it sees each line that holds one. They suit markers.h, and end with NULL */
    JtLineFate (*read)(void *state, const JtLine *line);
} JtReportReading;

typedef struct JtRuntime {
    const char *name;

    /* Its state for one target, or NULL if it has nothing to do with that. It only reads /proc. */
    void *(*open)(JtContext *context);
    void (*close)(void *state);
    /* Whether a process on this host is one of its own. The first runtime that says so sets the identity's `runtime`,
     * and its name and version where it knows them. A process that none takes is no target. */
    bool (*identify)(void *state);
    /* Starts a look, after the source has. */
    bool (*refresh)(void *state, GError **error);

    /* Each sample of a running target that is open: puts in the merger what has come by itself. */
    void (*read_events)(void *state);
    /* Runtimes of the same name, which each read one kind of report in a file and answer from it. They are opened only
     * for files, see lines before all others, and are asked after this one. The list ends with NULL. */
    const struct JtRuntime *const *reports;
    JtReportReading report; /* of one of those */
    /* Each other line of a file. True if it is a line of events, which no other runtime then sees. A guest runtime
     * follows its host in the list, and sees a line before it. */
    bool (*read_event_line)(void *state, const JtLine *line);
    /* Each line that no runtime has taken in that way. True if it means something, and so tells whose the file is. */
    bool (*read_line)(void *state, const JtLine *line);
    unsigned lines_answer; /* the JtQuestions that those lines serve. They are read only if one may be asked */
    /* Each event after merging, from any runtime, before the plugins see it. */
    void (*on_event)(void *state, JtJitEvent *event);
    /* The next process found in a file that deserves a target of its own, or NULL. It may borrow from the state. */
    JtSource *(*take_process)(void *state);

    JtRuntimeAnswers answers;
    JtRuntimeChanges changes;

    /* Ways in that only this runtime knows. */
    const char *scheme; /* a kind of TARGET, such as "adb:" */
    JtSource *(*open_scheme)(const char *rest, const JtPolicy *policy, GError **error);
    const JtFileFormats *file_formats;
    const JtAgent *agent;
    const JtLaunching *launching;
} JtRuntime;

/* Those that are built in, in the order of the list in this folder's meson.build. It ends with NULL. */
extern const JtRuntime *const jt_runtimes[];

/* That of the first runtime that has one. HotSpot is built in, and has. */
const JtLaunching *jt_launching_find(const JtRuntime *const *runtimes);
/* The formats that a file with these first bytes is one of, or NULL. */
const JtFileFormats *jt_file_formats_find(const JtRuntime *const *runtimes, const char *start, size_t length);
