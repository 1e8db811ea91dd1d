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
    JT_JIT_CALL,       /* the compiler decided whether to inline `method` into `caller` */
    JT_JIT_SAMPLE,     /* of a running thread */
    JT_JIT_ALLOCATION, /* `weight` bytes of `class` */
    JT_JIT_TOTAL,      /* `weight` compiles so far */
    JT_JIT_LAUNCH,     /* `method` is the program, `reason` its JVM's options, `action` its version, and `id` its pid */
    JT_JIT_KINDS,
} JtJitKind;

#define JT_JIT(kind) (1U << JT_JIT_##kind)

/* From the least complete to the most. The first two are samples. */
typedef enum { JT_FROM_COUNTERS, JT_FROM_RINGS, JT_FROM_JFR, JT_FROM_XML, JT_FROM_LOG, JT_FROM_TRUFFLE } JtOrigin;

typedef enum { JT_FRAME_INTERPRETED, JT_FRAME_COMPILED, JT_FRAME_INLINED, JT_FRAME_OTHER } JtFrameType;

typedef struct {
    const char *method;
    guint64 hash;     /* jt_text_hash of that */
    JtFrameType type; /* of the innermost frame only */
    int line;
} JtFrame;

/* Unknown is NAN or NULL. The text lasts only for the call that hands the event over. */
typedef struct {
    JtJitKind kind;
    JtOrigin origin;
    double time;          /* seconds */
    const char *method;   /* in jittop's spelling, with or without a signature; or a Truffle call target */
    const char *instance; /* tells Truffle call targets of one name apart */
    const char *compiler;
    double id, tier, bci, bytecodes, code_size, memory;
    double weight; /* how many such events it stands for */
    double calls;  /* that the call site's profile has counted */
    bool osr, inlined;
    bool truncated; /* its stack lacks the outer frames */
    bool repeated;  /* another origin has already told of this compile */
    const char *reason, *action, *site, *caller, *class;
    const JtFrame *frames; /* innermost first */
    int depth;
} JtJitEvent;

typedef struct {
    void (*take)(JtJitEvent *event, void *data);
    void *data;
    unsigned kinds; /* those that anyone wants; a reader may leave out the rest */
} JtJitSink;

static inline JtJitEvent jt_jit_event(JtJitKind kind, JtOrigin origin, double time)
{
    return (JtJitEvent){
        kind,          origin,      time,        .id = NAN, .tier = NAN, .bci = NAN, .bytecodes = NAN, .code_size = NAN,
        .memory = NAN, .weight = 1, .calls = NAN};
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
