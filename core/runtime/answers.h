/* What a runtime answers. A number that it does not know is NAN, and a text NULL. */
#pragma once

#include "core/model/table.h"
#include "core/runtime/memory_ledger.h"

/* Why a target gives no answer, or takes no change. */
#define JT_NEEDS_JVM "this needs a running JVM"
#define JT_ON_ITS_HOST "run jittop, or `jittop serve`, on its host"
#define JT_NEEDS_PROBE "this needs a running program that links libjittop-probe"

/* Every answer begins with how it is known. */
typedef struct {
    const char *route;  /* the way in that gave it, such as "attach", "counters" or "probe" */
    bool exact;         /* no figure of it is sampled or estimated */
    const char *caveat; /* what it leaves out, for the user; or NULL */
    const char *none;   /* for an answer that lists nothing: why, or what would fill it; or NULL */
} JtBasis;

/* How a target is doing, and how far it can be read. */
typedef struct {
    JtBasis basis;      /* its route is the best that is open, and its caveat why no better one is */
    double uptime, rss; /* of a process that is not on this host */
    double cpu;         /* the seconds that such a process has used so far */
    double compiles, failed_compiles;
    double classes;     /* loaded so far */
    double armed;       /* 1 if it keeps the statistics that a memory ceiling needs, and 0 if not */
    double memory;      /* 1 if jittop reads its memory, and 0 if it has not been let or able to */
    const char *damage; /* why it has understood only a part of a file or a page, or NULL */
    bool answers;       /* its running compiles and code heaps are worth asking for */
} JtVitals;

static inline JtVitals jt_vitals(const char *route)
{
    return (JtVitals){
        .basis = {.route = route, .exact = true},
        .uptime = NAN,
        .rss = NAN,
        .cpu = NAN,
        .compiles = NAN,
        .failed_compiles = NAN,
        .classes = NAN,
        .armed = NAN,
        .memory = NAN,
    };
}

typedef struct {
    JtBasis basis;
    double compilers;    /* how many threads compile now */
    double compiler_cpu; /* seconds that such threads have used so far */
    /* Where that is unknown: how long its finished compiles have taken by the clock, waits for a CPU included. */
    double compile_seconds;
} JtThreads;

typedef enum {
    JT_THREAD_APPLICATION,
    JT_THREAD_COMPILER,
    JT_THREAD_GC,
    JT_THREAD_VM,
    JT_THREAD_UNKNOWN,
    JT_THREAD_KINDS,
} JtThreadKind;

/* One thread's CPU, or its part of one kind. With no id, that of all the threads of a kind that are not listed. */
typedef struct {
    const char *name; /* any bytes */
    JtThreadKind kind;
    double id;        /* on its host */
    char dump_id[16]; /* as the runtime's own thread dumps print it; empty if unknown */
    bool ended;
    double lately, total; /* seconds */
} JtThreadUse;

/* Where the CPU goes. */
typedef struct {
    JtBasis basis;
    guint64 version; /* the same for as long as the list is */
    double seconds;  /* how long "lately" is; NAN at the first look */
    GArray *list;    /* of JtThreadUse, which add up to the process */
} JtCpuUse;

typedef enum {
    JT_AREA_HEAP,
    JT_AREA_COMPILER,
    JT_AREA_CODE,
    JT_AREA_METASPACE,
    JT_AREA_STACKS,
    JT_AREA_OTHER, /* it includes each area whose RSS is unknown */
    JT_AREAS,
} JtMemoryArea;

typedef struct {
    double rss; /* bytes */
    bool estimated;
    double committed; /* by the runtime's own account */
} JtAreaUse;

/* An item of that account. */
typedef struct {
    char name[48];
    const char *holds; /* static; NULL where the name says enough */
    JtMemoryArea area;
    double reserved, committed; /* bytes */
    double change;              /* of what is committed, where the account gives that */
} JtMemoryCategory;

/* What a file's account of committed memory has besides its areas, in bytes. */
typedef struct {
    double committed;        /* its total */
    double change[JT_AREAS]; /* of what each has committed */
    double compiler_peak;
    double pooled; /* freed by arenas, which are mostly the compiler's, and not yet given back. It is in `other` */
} JtSavedMemory;

/* Where the RSS is. */
typedef struct {
    JtBasis basis;
    JtAreaUse areas[JT_AREAS];
    const GArray *categories;    /* of JtMemoryCategory; NULL where the runtime keeps no account */
    double heap_used, heap_size; /* the bytes in its objects, dead or alive, and the most that it may grow to */
    const JtSavedMemory *saved;  /* NULL unless the areas are of such an account */
} JtMemoryUse;

typedef struct {
    double key; /* unique among the target's compiles */
    double id;  /* the runtime's own number for it */
    double tier, bytecodes;
    double osr; /* 1 or 0 */
    bool running;
    double thread; /* the id on its host of the thread that runs it */
    double age;    /* seconds, at least */
    double growth; /* bytes, at least */
    double cpu;    /* seconds, at least */
    const char *method, *compiler;
} JtCompile;

/* The compiles that are running or waiting. */
typedef struct {
    JtBasis basis;
    guint64 version; /* the same for as long as a busy target is spared the question */
    GArray *list;    /* of JtCompile */
    bool has_queue;  /* the list has those that wait */

    /* Since the last look, where a runtime watches between looks. */
    double most_growth;  /* of all running compiles together */
    double thread_peaks; /* the growth of each thread's largest compile, summed */
} JtCompiles;

/* The one heap of a cache that is not divided. */
#define JT_WHOLE_CODE_CACHE "code cache"
#define JT_OPENJ9_CODE_CACHE "JIT code cache"

typedef struct {
    char *name;
    double size, used, most_used, free; /* bytes */
} JtCodeHeap;

typedef enum {
    JT_COMPILER_ENABLED,
    JT_COMPILER_STOPPED,   /* for lack of space */
    JT_COMPILER_OFF,       /* by a flag */
    JT_COMPILER_RESTARTED, /* a file tells of a stop, and then of compiling again */
    JT_COMPILER_UNKNOWN,
} JtCompilerState;

typedef struct {
    JtBasis basis;
    GArray *list; /* of JtCodeHeap, each name once */
    JtCompilerState compiler;
    double times_full, times_stopped;
    double made; /* bytes of code since it started, including what has been thrown away */
} JtCodeHeaps;

/* Machine code that is in use. */
typedef struct {
    const char *method; /* with its signature */
    double id, tier, size;
} JtCode;

/* A method that does not get the best compiler. */
typedef struct {
    const char *method; /* with its signature */
    const char *reason; /* static */
    double bytecodes;
    bool too_large; /* it gets none */
    bool warm;      /* it has run often enough to deserve one */
} JtUncompiled;

/* The compiled methods. There can be very many, so they are handed over one by one. */
typedef struct JtMethods {
    JtBasis basis;
    double good_for;    /* the list is costly to the target, and is not to be asked for again for so many seconds */
    GArray *uncompiled; /* of JtUncompiled; NULL where the route cannot tell */
    /* False at the end. The code's text lasts until the next call. */
    bool (*next)(struct JtMethods *methods, JtCode *code);
} JtMethods;

typedef struct {
    JtBasis basis;
    JtLedger *ledger;
} JtCompileMemory;

/* A program's own account of one job's memory, or of all the finished jobs of one name. */
typedef struct {
    const char *name;
    const char *result; /* "running", "ok", "err" or "oom" */
    double bytes, peak;
    double count, hits;
    double ceiling;
    const char *knob; /* which holds that */
    JtTable *arenas;  /* at the peak, of jt_arena_schema; or NULL */
} JtJob;

typedef struct {
    JtBasis basis;
    GArray *list; /* of JtJob, the finished ones first */
} JtJobs;

/* What a pane wants events for. That decides which routes are worth reading, and what to say when there is none. */
typedef enum {
    JT_TOPIC_COMPILES,
    JT_TOPIC_DEOPTS,
    JT_TOPIC_SPLITS,
    JT_TOPIC_INLINING,
    JT_TOPIC_SAMPLES,
    JT_TOPIC_INTERPRETER,
    JT_TOPIC_STACKS,
    JT_TOPIC_ALLOCATIONS,
    JT_TOPIC_COUNT,
} JtTopic;

/* The events themselves reach a plugin's `read_event`. This says how well they cover a topic. */
typedef struct {
    JtBasis basis;
    bool followed;        /* a log is followed that will tell of it, even if it has not yet */
    bool counts_compiles; /* the compile memory's counts of each method's compiles are complete */
    const char *ended;    /* why no more will come from a target that still runs, or NULL */
    const char *advice;   /* how samples in compiled code could be placed better, or NULL */
} JtCoverage;

/* Streams of events that jittop can switch on in a running target, at some cost to it. */
typedef enum { JT_TRACE_COMPILES, JT_TRACE_INLINING, JT_TRACE_RECORDING, JT_TRACE_COUNT } JtTrace;

static inline const char *jt_trace_name(JtTrace trace)
{
    static const char *const names[JT_TRACE_COUNT] = {
        [JT_TRACE_COMPILES] = "the trace of compiles",
        [JT_TRACE_INLINING] = "the trace of inlining",
        [JT_TRACE_RECORDING] = "a flight recording",
    };
    return names[trace];
}

/* A value that a program lets the user change. Times are in seconds. */
typedef struct {
    const char *name;
    char *help;
    JtUnit unit;
    double value; /* what the program has acknowledged */
    double requested;
    double minimum, maximum;
    bool pending;
} JtKnob;

typedef struct {
    JtBasis basis;
    GArray *list; /* of JtKnob. A knob keeps its place */
} JtKnobs;

typedef enum {
    JT_FLAG_OTHER,
    JT_FLAG_EXCLUDES,
    JT_FLAG_EXCLUDES_FROM_C1,
    JT_FLAG_EXCLUDES_FROM_C2,
    JT_FLAG_EXCLUDES_FROM_SOME,
    JT_FLAG_FORBIDS_INLINING,
    JT_FLAG_FORCES_INLINING,
    JT_FLAG_SWITCHES_OFF_C2, /* for all methods, so it has no pattern */
} JtFlagEffect;

/* A launch option that bears on the JIT or the collector. It holds no path, command or secret. */
typedef struct {
    char *option; /* as on a command line */
    char *name, *value;
    bool adds_up; /* it can be given with several values at once */
    JtFlagEffect effect;
    char *methods; /* the pattern of those on which it has that effect; or NULL */
} JtFlag;

typedef struct {
    JtBasis basis;
    GArray *list; /* of JtFlag */
} JtFlags;
