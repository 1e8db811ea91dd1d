/* One thing that a JIT did, in the same shape whichever log, ring or recording told of it. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

typedef enum {
    JT_JIT_COMPILED,
    JT_JIT_FAILED,      /* a compile gave up */
    JT_JIT_INVALIDATED, /* compiled code was thrown away */
    JT_JIT_TRAPPED,     /* compiled code fell back to the interpreter */
    JT_JIT_BARRED,      /* the runtime will not compile the method again */
    JT_JIT_SPLIT,       /* `id` is the runtime's count of splits before it */
    JT_JIT_SPLIT_REFUSED,
    JT_JIT_CALL, /* the compiler decided whether to inline `method` into `caller` */
    /* `weight` samples of a running thread. `reason` is what they count, or NULL for CPU time. `compiler` is set
     * for a compiler's own thread. */
    JT_JIT_SAMPLE,
    JT_JIT_ALLOCATION, /* `weight` bytes of `class` */
    JT_JIT_TOTAL,      /* `weight` compiles so far */
    JT_JIT_LAUNCH,     /* `method` is the program, `reason` its JVM's options, `action` its version, and `id` its pid */
    JT_JIT_NEW_RECORDING, /* jittop has begun a flight recording after a pause, so earlier samples are of another time
                           */
    JT_JIT_OWN_INVALIDATIONS, /* the runtime's own count of the method's invalidations has risen by `weight` */
    /* A cheaper sample, whose one frame has a method only if that is interpreted and known. With a `weight` of 0,
     * the method has only been found to run often. */
    JT_JIT_SPOT,
    /* A sample that does not show how running code is run: it is `waiting` or `untyped`, or does not count time.
     * It comes to those who want JT_JIT_SAMPLE as well. */
    JT_JIT_STACK,
    JT_JIT_CODE_HEAP,   /* `heap` tells of the code cache */
    JT_JIT_TOTAL_TIME,  /* the compiles so far have taken `seconds`. It stands in where nothing counts them */
    JT_JIT_POLYMORPHIC, /* a node of `class` has met several types, so the call target is to be split from now on */
    /* The splits since the last event of this kind have no times of their own, but lie in the `seconds` before its. */
    JT_JIT_SPLIT_SPAN,
    JT_JIT_GUEST_RUNS, /* a guest's engine is there, and this origin would tell of its compiles */
    JT_JIT_KINDS,
} JtJitKind;

#define JT_JIT(kind) (1U << JT_JIT_##kind)
#define JT_ENDED_COMPILES (JT_JIT(COMPILED) | JT_JIT(FAILED))
#define JT_STACKS (JT_JIT(SAMPLE) | JT_JIT(STACK))
/* What happens to a method that is compiled again and again. */
#define JT_DEOPT_KINDS                                                                                                 \
    (JT_ENDED_COMPILES | JT_JIT(INVALIDATED) | JT_JIT(OWN_INVALIDATIONS) | JT_JIT(TRAPPED) | JT_JIT(BARRED))

/* The `compiler` of a guest language's call target. */
#define JT_GUEST_COMPILER "truffle"
/* The default of engine.MaximumCompilations, in the versions that have it. */
#define JT_GUEST_USUAL_CAP 100

/* The `reason` of a sample that was taken whether or not its thread ran. */
#define JT_BY_WALL_CLOCK "wall-clock time"

/* What the `time` of an origin's events is. */
typedef enum {
    JT_TIMED_BY_EPOCH,  /* seconds since 1970 */
    JT_TIMED_BY_UPTIME, /* of the process */
    JT_TIMED_BY_LINE,   /* whatever the line says: no time, or that of any clock, which a new run may set back */
    JT_TIMED_BY_LOOK,   /* any number if it happened since the last look, and NAN if before the first */
} JtTiming;

/* Why a compiler inlined a call or did not, in plain words. */
typedef struct {
    const char *words; /* part of what the runtime says */
    const char *flag;  /* what governs it, or NULL */
    const char *meaning;
} JtInliningReason;

/* One route that events come by. A runtime declares each of its own as a constant. */
typedef struct {
    const char *route;
    const char *runtime; /* names a file that holds such events */
    JtTiming timing;
    int rank;           /* where several origins tell of one running target, the highest is the most complete */
    bool sampled;       /* it tells of some events only, so counts of them are lower bounds */
    bool shallow;       /* its samples have the running method, and no callers */
    bool guest;         /* it tells of the call targets of a guest language. Its rank is among such origins */
    bool merges_copies; /* it cannot tell the split copies of one call target apart, nor its tiers */
    unsigned vouches;   /* kinds of which it would have told, so that none heard means none */
    /* Optional. NULL for a reason that is not known, or NULL. */
    const JtInliningReason *(*explain_call)(const char *reason, const char *compiler);
} JtOrigin;

/* What an event's `reason` comes to, whatever the runtime's words for it. */
typedef enum {
    JT_CAUSE_OTHER,
    JT_CAUSE_PROMOTION,    /* code gave way to that of a higher tier */
    JT_CAUSE_TRAP,         /* code was thrown away after a trap */
    JT_CAUSE_DISCARD,      /* a trap throws its code away, so that code cannot go on trapping */
    JT_CAUSE_BUDGET,       /* a split was refused since the budget for them is spent */
    JT_CAUSE_CYCLE,        /* a method was barred since it was deoptimised too often */
    JT_CAUSE_TOO_LARGE,    /* a thread was in the interpreter since its method is too large to compile */
    JT_CAUSE_PERMANENT,    /* a guest's compile failed for good. A JT_JIT_BARRED follows, with the reason */
    JT_CAUSE_FORCED,       /* the language asked for a split, so no budget bounds it */
    JT_CAUSE_POLYMORPHISM, /* the engine chose to split, within its budget */
} JtCause;

typedef enum { JT_FRAME_INTERPRETED, JT_FRAME_COMPILED, JT_FRAME_INLINED, JT_FRAME_OTHER } JtFrameType;

typedef struct {
    const char *method;
    guint64 hash;     /* jt_text_hash of that */
    JtFrameType type; /* told only up to the innermost frame that is not inlined */
    int line;
    int bci; /* of an innermost frame, where the origin tells; otherwise 0 */
} JtFrame;

typedef enum {
    JT_HEAP_MEASURED,
    JT_HEAP_FILLED,    /* there was no room for new code, which stops the compiler */
    JT_CACHE_RESERVED, /* only `size` is told, of all heaps together */
    JT_CACHE_REOPENED, /* it has room again, and the compiler goes on */
} JtHeapNews;

typedef struct {
    JtHeapNews news;
    const char *name;  /* in the runtime's words */
    double size, free; /* bytes */
    double times_full;
} JtHeapReading;

/* Unknown is NAN or NULL. The text lasts only for the call that hands the event over. */
typedef struct {
    JtJitKind kind;
    JtCause cause;
    const JtOrigin *origin;
    double time;          /* seconds */
    const char *method;   /* in jittop's spelling, with or without a signature; or a Truffle call target */
    const char *instance; /* tells Truffle call targets of one name apart */
    guint64 identity;     /* tells methods of one name apart, or 0 where the origin cannot */
    bool newcomer;        /* it is the first event of a method whose class is known to differ from all earlier ones */
    guint run;            /* how many earlier processes have written to the same log */
    const char *compiler;
    double id, tier, bci, bytecodes, code_size, memory;
    double seconds; /* that a compile took, by the clock on the wall */
    double weight;  /* only for the kinds that say what it is */
    double calls;   /* that the call site's profile has counted */
    double cap;     /* the compiles after which a guest's engine gives up on a call target */
    bool osr, inlined;
    bool waiting;   /* its thread was not running */
    bool untyped;   /* its frames' types mean nothing */
    bool truncated; /* its stack lacks the outer frames */
    bool repeated;  /* another origin has already told of this compile */
    bool after_gap; /* its sample is known to have missed events of this kind since the last look */
    bool backlog;   /* it was written before jittop looked. A running target's is then timed from 1970, if at all */
    bool nameless;  /* it is of a Java method that stands for all of a guest's call targets */
    const char *reason, *action, *site, *caller, *class;
    const char *source;   /* the file and line where a call target is defined */
    const char *profiler; /* static: the tool that has recorded it, if the runtime has not */
    const JtHeapReading *heap;
    const JtFrame *frames; /* innermost first */
    int depth;
} JtJitEvent;

typedef struct {
    void (*take)(JtJitEvent *event, void *data);
    void *data;
    unsigned kinds; /* those that anyone wants; a reader may leave out the rest */
} JtJitSink;

static inline JtJitEvent jt_jit_event(JtJitKind kind, const JtOrigin *origin, double time)
{
    return (JtJitEvent){
        .kind = kind,
        .origin = origin,
        .time = time,
        .id = NAN,
        .tier = NAN,
        .bci = NAN,
        .bytecodes = NAN,
        .code_size = NAN,
        .memory = NAN,
        .seconds = NAN,
        .weight = 1,
        .calls = NAN,
        .cap = NAN,
    };
}

/* Without tiers, the compiler is C2. */
static inline const char *jt_compiler_of_tier(double tier)
{
    return tier < 4 ? "c1" : "c2";
}

static inline void jt_jit_emit(const JtJitSink *sink, JtJitEvent *event)
{
    sink->take(event, sink->data);
}
