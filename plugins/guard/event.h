/* One thing that the guard has done or seen. */
#pragma once

#include "core/model/json.h"
#include "plugins/guard/levels.h"

/* Bytes of each text that are passed on. A target chooses its own names, and must not fill a queue with one event. */
#define JT_GUARD_LONGEST_TEXT 4096

typedef enum {
    JT_GUARD_GUARDING,   /* it has taken up a JVM */
    JT_GUARD_STOPPED,    /* a compile has heeded a stop */
    JT_GUARD_WOULD_STOP, /* in a dry run */
    JT_GUARD_UNHEEDED,   /* a compile goes on although it was told to stop */
    JT_GUARD_FINISHED,   /* a compile finished by itself before it heeded a stop */
    JT_GUARD_REFUSED,    /* it may not or cannot stop a compile, set a ceiling, or watch a JVM */
    JT_GUARD_CEILING,    /* it has set one */
    JT_GUARD_WOULD_SET,  /* in a dry run */
    JT_GUARD_ENDED,      /* the JVM has */
    JT_GUARD_EVENT_KINDS,
} JtGuardEventKind;

/* It borrows all its text. */
typedef struct {
    JtGuardEventKind kind;
    gint64 time; /* microseconds since 1970 */
    const JtIdentity *target;
    const char *method; /* or a ceiling's pattern; NULL if none is concerned */
    JtGuardCause cause;
    double growth, cpu, headroom; /* when the compile passed the level; NAN if unknown */
    const char *message;          /* for people: it does not name the target, and may have several lines */
} JtGuardEvent;

/* Takes events from any thread, and returns at once. */
typedef struct {
    void (*take)(const JtGuardEvent *event, void *data);
    void *data;
} JtGuardSink;

/* One of this moment, with no method and no figures. */
static inline JtGuardEvent jt_guard_event(JtGuardEventKind kind, const JtIdentity *target, const char *message)
{
    return (JtGuardEvent){
        .kind = kind,
        .time = g_get_real_time(),
        .target = target,
        .growth = NAN,
        .cpu = NAN,
        .headroom = NAN,
        .message = message,
    };
}

/* Its word in the log, the pane and the metrics, such as "would-stop". */
const char *jt_guard_event_name(JtGuardEventKind kind);
/* The name of the option that sets that level. NULL for no cause. */
const char *jt_guard_cause_name(JtGuardCause cause);
/* In the shape that docs/guard-events.md fixes. */
json_t *jt_guard_event_json(const JtGuardEvent *event);
/* For people, and safe for a terminal. Only its first line starts at the margin. */
char *jt_guard_event_describe(const JtGuardEvent *event);
